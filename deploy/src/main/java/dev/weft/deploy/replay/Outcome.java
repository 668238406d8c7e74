package dev.weft.deploy.replay;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What became of one shape.
 *
 * @param detail why, for any verdict but the first
 * @param onClickHouse the better of its runs' times there; null if none finished
 * @param onWeft the same on the stages
 */
public record Outcome(
    QueryShapes.Shape shape,
    Verdict verdict,
    String detail,
    @Nullable Duration onClickHouse,
    @Nullable Duration onWeft,
    List<Shuffle> shuffles) {
  public enum Verdict {
    SAME("same rows"),
    /** ClickHouse's own two runs differ, so the rows cannot be compared. */
    UNSTEADY("rows vary"),
    DIFFERENT("OTHER ROWS"),
    FAILED("FAILED"),
    /** ClickHouse refuses it, or runs out of time. */
    ONLY_WEFT("only on Weft"),
    FALLS_BACK("falls back"),
    NOT_RUN("not run");

    final String label;

    Verdict(String label) {
      this.label = label;
    }

    public boolean isFault() {
      return this == DIFFERENT || this == FAILED;
    }
  }

  /**
   * Rows of one table that were sent between nodes, since it is not known to be sharded by these
   * columns.
   */
  public record Shuffle(String table, List<String> columns, long bytes) {}

  static Outcome without(QueryShapes.Shape shape, Verdict verdict, String detail) {
    return new Outcome(shape, verdict, detail, null, null, List.of());
  }
}
