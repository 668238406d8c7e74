package dev.weft.planner.views;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Scalar;
import java.util.List;
import java.util.stream.Stream;

/**
 * Writes an aggregate as a call that nothing can compute. To Calcite a grouping view is then a join
 * whose columns are such calls, and two aggregates match only if those are equal. Its own rule for
 * aggregates knows a function only by its SqlKind, which all of ClickHouse's would share.
 */
final class Measures {
  private static final String MARK = "measure ";

  private Measures() {}

  /** The arguments are the call's, and then any filter, over the block's tables. */
  static Scalar of(Aggregation call, JoinBlock block) {
    boolean counts = call.is(AggregateCall.Function.COUNT) && !call.distinct();
    List<Scalar> arguments =
        Stream.concat(
                call.arguments().stream()
                    .map(block::inlined)
                    .filter(argument -> !counts || block.isNullable(argument)),
                Stream.ofNullable(call.filter()).map(block::inlined))
            .toList();
    String method =
        switch (call.method()) {
          case Aggregation.InWorker worker -> worker.function().name();
          case Aggregation.InEngine engine ->
              engine.name() + engine.parameters() + " " + engine.phase();
        };
    return new Scalar.EngineCall(
        MARK
            + method
            + (call.distinct() ? " distinct" : "")
            + (call.filter() == null ? "" : " filtered"),
        null,
        arguments,
        List.of(),
        Types.STRING,
        true);
  }
}
