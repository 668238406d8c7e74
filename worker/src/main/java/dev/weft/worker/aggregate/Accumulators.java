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
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The accumulators of some aggregate calls. A group's states lie side by side, and end at its
 * address.
 *
 * <p>A {@link ChosenValue} keeps its values outside the states. Where groups move, these
 * <em>outside values</em> go with them as a block, with a column for each such call.
 */
final class Accumulators {
  private final List<AggregateCall> calls;
  private final List<Accumulator> accumulators = new ArrayList<>();
  private final List<ChosenValue> chosen = new ArrayList<>();
  private final int words;

  Accumulators(List<AggregateCall> calls, List<Type> inputTypes, Reservation memory) {
    this.calls = calls;
    int taken = 0;
    for (AggregateCall call : calls) {
      Type type =
          call.arguments().isEmpty() ? Types.NOTHING : inputTypes.get(call.arguments().getFirst());
      // The offset depends on the state's size, which only an accumulator knows.
      taken += accumulator(call, type, 0, memory).words();
      Accumulator accumulator = accumulator(call, type, -taken, memory);
      accumulators.add(accumulator);
      if (accumulator instanceof ChosenValue value) {
        chosen.add(value);
      } else if (accumulator instanceof TextExtreme extreme) {
        chosen.add(extreme.longer());
      }
    }
    words = taken;
  }

  private static Accumulator accumulator(
      AggregateCall call, Type type, int offset, Reservation memory) {
    boolean narrow = OrderedLongs.supports(type);
    return switch (call.function()) {
      case COUNT -> new Count(offset, false);
      case SUM_OF_COUNTS -> new Count(offset, true);
      case SUM -> {
        if (type.bare() instanceof Type.Floating) {
          yield new FloatSum(offset);
        }
        yield narrow
            ? new NarrowSum(offset, type, call.type())
            : new WideSum(offset, type, call.type());
      }
      case MIN, MAX -> {
        boolean greatest = call.function() == AggregateCall.Function.MAX;
        if (narrow) {
          yield new NarrowExtreme(offset, type, greatest);
        }
        Ordering ascending = Ordering.of(type);
        Ordering ordering = greatest ? (a, i, b, j) -> ascending.compare(b, j, a, i) : ascending;
        yield type.bare() instanceof Type.Text
            ? new TextExtreme(
                offset,
                greatest,
                new ChosenValue(offset + TextExtreme.WORDS, type, ordering, memory))
            : new ChosenValue(offset, type, ordering, memory);
      }
      case ANY_VALUE ->
          narrow
              ? new NarrowFirst(offset, type)
              : new ChosenValue(offset, type, (_, _, _, _) -> 0, memory);
      case MOMENTS, MERGED_MOMENTS -> new Moments(offset);
    };
  }

  /** The longs that a group's states take together. */
  int words() {
    return words;
  }

  /**
   * Accumulates each row into the group at its address, for every call that does not skip the row.
   */
  void add(long[] states, int[] groups, Block block) {
    for (int index = 0; index < calls.size(); index++) {
      AggregateCall call = calls.get(index);
      Block arguments = block.select(call.arguments());
      int[] kept = keptRows(arguments, call.filter() == null ? null : block.column(call.filter()));
      boolean counts = call.function() == AggregateCall.Function.COUNT;
      addRows(
          accumulators.get(index),
          states,
          groups,
          counts ? arguments.select(List.of()) : arguments,
          kept);
    }
  }

  /** Merges the states at some source addresses into those of groups, in order. */
  void merge(long[] states, int[] groups, long[] others, int[] sources, int count) {
    for (Accumulator accumulator : accumulators) {
      if (accumulator instanceof Accumulator.Inline inline) {
        inline.merge(states, groups, others, sources, count);
      }
    }
  }

  List<Column> results(long[] states, int[] groups, int count) {
    return accumulators.stream().map(each -> each.result(states, groups, count)).toList();
  }

  List<Type> outsideTypes() {
    return chosen.stream().map(each -> each.type().nullable()).toList();
  }

  Block outsideValues(long[] states, int[] groups, int count) {
    return new Block(
        chosen.stream().map(each -> each.result(states, groups, count)).toList(), count);
  }

  void mergeOutsideValues(long[] states, int[] groups, Block values) {
    for (int index = 0; index < chosen.size(); index++) {
      Block argument = values.select(List.of(index));
      addRows(chosen.get(index), states, groups, argument, keptRows(argument, null));
    }
  }

  long outsideBytes() {
    long bytes = 0;
    for (ChosenValue value : chosen) {
      bytes += value.bytes();
    }
    return bytes;
  }

  /** Forgets the outside values, since the states have been zeroed. */
  void clear() {
    chosen.forEach(ChosenValue::clear);
  }

  /** The rows that pass the filter and have no NULL argument; or null for all. */
  private static int @Nullable [] keptRows(Block arguments, @Nullable Column filter) {
    byte[] skipped = null;
    for (Column argument : arguments.columns()) {
      skipped = NullMasks.union(skipped, argument.nulls());
    }
    if (filter != null) {
      return Positions.where(
          Positions.truth(filter.withNulls(NullMasks.union(filter.nulls(), skipped))), true);
    }
    return skipped == null || !NullMasks.any(skipped) ? null : Positions.where(skipped, false);
  }

  private static void addRows(
      Accumulator accumulator,
      long[] states,
      int[] groups,
      Block arguments,
      int @Nullable [] kept) {
    if (kept == null || kept.length == arguments.rows()) {
      accumulator.add(states, groups, arguments);
    } else {
      accumulator.add(states, Positions.take(groups, kept), arguments.take(kept, kept.length));
    }
  }
}
