package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.NullMasks;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.OrderedLongs;
import dev.weft.worker.vector.Ordering;
import dev.weft.worker.vector.Positions;
import java.util.List;

/** Computes one aggregate call for numbered groups. It filters out the rows that the call skips. */
public final class Aggregator {
  private final AggregateCall call;
  private final Accumulator accumulator;

  public Aggregator(AggregateCall call, List<Type> inputTypes, Reservation memory) {
    this.call = call;
    Type type =
        call.arguments().isEmpty() ? Types.NOTHING : inputTypes.get(call.arguments().getFirst());
    accumulator =
        switch (call.function()) {
          case COUNT -> new Count(false, memory);
          case SUM_OF_COUNTS -> new Count(true, memory);
          case SUM ->
              type.bare() instanceof Type.Floating
                  ? new FloatSum(memory)
                  : new ExactSum(type, call.type(), memory);
          case MIN, MAX -> {
            boolean greatest = call.function() == AggregateCall.Function.MAX;
            Ordering ordering = Ordering.of(type);
            yield OrderedLongs.supports(type)
                ? new NarrowExtreme(type, greatest, memory)
                : new ChosenValue(
                    type,
                    greatest ? (a, i, b, j) -> ordering.compare(b, j, a, i) : ordering,
                    memory);
          }
          case ANY_VALUE -> new ChosenValue(type, (_, _, _, _) -> 0, memory);
          case MOMENTS, MERGED_MOMENTS -> new Moments(memory);
        };
  }

  /** Accumulates each row into its group. There are now {@code groupCount} groups. */
  public void add(int[] groups, int groupCount, Block block) {
    accumulator.ensure(groupCount);
    Block arguments = block.select(call.arguments());
    byte[] skipped = null;
    for (Column argument : arguments.columns()) {
      skipped = NullMasks.union(skipped, argument.nulls());
    }
    if (call.function() == AggregateCall.Function.COUNT) {
      arguments = arguments.select(List.of());
    }
    int[] kept;
    if (call.filter() != null) {
      Column filter = block.column(call.filter());
      Column counted = filter.withNulls(NullMasks.union(filter.nulls(), skipped));
      kept = Positions.where(Positions.truth(counted), true);
    } else {
      kept = skipped == null ? null : Positions.where(skipped, false);
    }
    if (kept == null || kept.length == groups.length) {
      accumulator.add(groups, arguments);
    } else {
      accumulator.add(Positions.take(groups, kept), arguments.take(kept, kept.length));
    }
  }

  public Column result(int from, int count) {
    accumulator.ensure(from + count);
    return accumulator.result(from, count);
  }
}
