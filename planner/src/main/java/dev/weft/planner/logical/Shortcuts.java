package dev.weft.planner.logical;

import dev.weft.sql.parser.Parser;
import java.util.regex.Pattern;

/**
 * Tells the statements that ClickHouse may answer without reading all their rows, as long as they
 * read one table at a time.
 */
public final class Shortcuts {
  private Shortcuts() {}

  /** Whether the parts' metadata or a projection may hold the result. */
  public static boolean mayAnswer(Relation.Aggregate aggregate) {
    if (!Relations.isPlainScan(aggregate.input())) {
      return false;
    }
    Relation.Scan scan = Relations.scans(aggregate).findFirst().orElseThrow();
    boolean ofMetadata =
        aggregate.keys().isEmpty()
            && aggregate.calls().values().stream()
                .allMatch(call -> !call.distinct() && call.name().matches("count|min|max"));
    return !scan.merged() && (ofMetadata || hasProjectionFor(aggregate, scan));
  }

  /** A projection can serve only a query that reads no column besides its own. */
  private static boolean hasProjectionFor(Relation.Aggregate aggregate, Relation.Scan scan) {
    String definition = scan.table().definition();
    if (!definition.contains("PROJECTION ")) {
      return false;
    }
    return Parser.definition(definition).elements().stream()
        .map(element -> element.span().text())
        .filter(
            text ->
                text.startsWith("PROJECTION ")
                    && (text.contains(" GROUP BY ") || aggregate.keys().isEmpty()))
        .anyMatch(
            text ->
                scan.columns().values().stream()
                    .allMatch(
                        column ->
                            Pattern.compile("(?<!\\w)" + Pattern.quote(column.name()) + "(?!\\w)")
                                .matcher(text)
                                .find()));
  }

  /**
   * Whether it is a partial result that gains by being computed for each bucket: such an aggregate,
   * or the first rows of an order, for which ClickHouse reads the other columns last.
   */
  public static boolean gainsByBucket(Relation relation) {
    return relation instanceof Relation.Aggregate aggregate
        ? aggregate.partial() && mayAnswer(aggregate)
        : relation instanceof Relation.Sort sort && Relations.isPlainScan(sort.input());
  }
}
