package dev.weft.plan.physical;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The label of a stage or an operator in EXPLAIN and the console. {@code {literal N}} in its text
 * stands for the statement's literal of that number.
 *
 * @param operator the index among the stage's operators, or {@link ExplainLine#STAGE}
 * @param depth how many of the operators above it have a caption
 * @param rows as estimated
 * @param shuffle for a stage that hashes what it scans by columns that would be a good distribution
 *     of their table; otherwise null
 * @param guess for a scan whose estimate rests on a guess; otherwise null
 */
public record Caption(
    int stage,
    int operator,
    int depth,
    String text,
    long rows,
    @Nullable Shuffle shuffle,
    @Nullable Guess guess) {
  /** A table's filter whose selectivity no statistics tell, by a digest of its conditions. */
  public record Guess(long tableId, String filter) {}

  public record Shuffle(String database, String table, List<String> columns) {}

  public static String literal(int number) {
    return "{literal " + number + "}";
  }
}
