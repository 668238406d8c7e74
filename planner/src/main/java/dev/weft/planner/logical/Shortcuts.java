package dev.weft.planner.logical;

import com.google.common.base.Ascii;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TableElement;
import java.util.Set;
import java.util.stream.Collectors;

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

  /** A projection serves only a query that has no column and no aggregate besides its own. */
  private static boolean hasProjectionFor(Relation.Aggregate aggregate, Relation.Scan scan) {
    String definition = scan.table().definition();
    if (!definition.contains("PROJECTION ")) {
      return false;
    }
    return Parser.definition(definition)
        .find(TableElement.Projection.class)
        .anyMatch(
            projection -> {
              Set<String> columns =
                  projection
                      .find(Expression.Name.class)
                      .map(Expression.Name::dotted)
                      .collect(Collectors.toSet());
              Set<String> functions =
                  projection
                      .find(Expression.Call.class)
                      .map(call -> Ascii.toLowerCase(call.name()))
                      .collect(Collectors.toSet());
              return scan.columns().values().stream()
                      .allMatch(column -> columns.contains(column.name()))
                  && aggregate.calls().values().stream()
                      .allMatch(
                          call ->
                              functions.contains(
                                  call.distinct()
                                      ? "uniqexact"
                                      : call.is(AggregateCall.Function.SUM_OF_COUNTS)
                                          ? "sum"
                                          : Ascii.toLowerCase(call.name())));
            });
  }

  /**
   * Whether some aggregation could be answered by a projection, but only as a whole: ClickHouse
   * matches no {@code -State} to one.
   */
  public static boolean hasOnlyWholeAnswer(Relation relation) {
    if (relation instanceof Relation.Aggregate aggregate && mayAnswer(aggregate)) {
      return aggregate.calls().values().stream()
          .anyMatch(call -> call.distinct() || !call.name().matches("count|sum|min|max"));
    }
    return relation.inputs().stream().anyMatch(Shortcuts::hasOnlyWholeAnswer);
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
