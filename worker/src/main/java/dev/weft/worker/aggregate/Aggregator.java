package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Positions;
import java.util.List;

/** Computes one aggregate call for groups that are numbered from 0, and so need no hash table. */
public final class Aggregator {
  private final Accumulators accumulator;
  private final Reservation memory;
  private long[] states = {};

  public Aggregator(AggregateCall call, List<Type> inputTypes, Reservation memory) {
    this.accumulator = new Accumulators(List.of(call), inputTypes, memory);
    this.memory = memory;
  }

  /** Accumulates each row into its group. There are now {@code groupCount} groups. */
  public void add(int[] groups, int groupCount, Block block) {
    ensure(groupCount);
    accumulator.add(states, addresses(groups, groups.length), block);
  }

  /** Whether the call's groups can be merged. */
  public boolean merges() {
    return accumulator.outsideTypes().isEmpty();
  }

  /** Merges each source into its group, in order, so that a group may be the next one's source. */
  public void merge(int[] groups, int[] sources, int count) {
    accumulator.merge(states, addresses(groups, count), states, addresses(sources, count), count);
  }

  /** The results of the first {@code count} groups. */
  public Column result(int count) {
    ensure(count);
    return result(Positions.all(count));
  }

  public Column result(int[] groups) {
    return accumulator.results(states, addresses(groups, groups.length), groups.length).getFirst();
  }

  private void ensure(int groupCount) {
    states = memory.ensure(states, (long) groupCount * accumulator.words());
  }

  private int[] addresses(int[] groups, int count) {
    int words = accumulator.words();
    int[] addresses = new int[count];
    for (int index = 0; index < count; index++) {
      addresses[index] = (groups[index] + 1) * words;
    }
    return addresses;
  }
}
