package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.key.DictionaryKeys;
import dev.weft.worker.key.KeyCodec;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.spill.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One lane's groups: a hash table with the codec of its keys and the accumulators of its states.
 */
final class Groups implements AutoCloseable {
  /**
   * The peak memory of a resize, as a multiple: arrays double, and the old ones live until they are
   * copied.
   */
  private static final int GROWTH = 3;

  /** A block of results ends after this many words of records, however few rows it has. */
  private static final int MOST_BLOCK_WORDS = 1 << 20;

  private final List<Integer> keys;
  private final List<Type> keyTypes;
  private final int callCount;
  private final int blockRows;
  private final Reservation memory;
  private final KeyCodec codec;
  private final DictionaryKeys dictionaries;
  private final Accumulators accumulators;
  private final GroupTable table;
  private int[] found = {};
  private int[] sources = {};
  private int[] lengths = {};
  private int given;

  Groups(PlanNode.Aggregate plan, Workspace space) {
    List<Type> inputTypes = plan.input().types();
    keys = plan.keys();
    keyTypes = keys.stream().map(inputTypes::get).toList();
    callCount = plan.calls().size();
    blockRows = space.blockRows();
    memory = space.reservation("an aggregation");
    codec = new KeyCodec(keyTypes, memory);
    dictionaries = new DictionaryKeys(memory);
    List<AggregateCall> calls = new ArrayList<>(plan.calls());
    for (int key : keys) {
      if (!KeyCodec.restores(inputTypes.get(key))) {
        calls.add(
            new AggregateCall(
                AggregateCall.Function.ANY_VALUE, List.of(key), null, inputTypes.get(key)));
      }
    }
    accumulators = new Accumulators(calls, inputTypes, memory);
    table = new GroupTable(accumulators.words(), codec.isOneWord(), memory);
  }

  int size() {
    return table.size();
  }

  long bytes() {
    return table.bytes() + accumulators.outsideBytes();
  }

  /** What the groups would take in pages. */
  long recordBytes() {
    return table.recordBytes() + accumulators.outsideBytes();
  }

  /** Tries to set aside the memory for the table's next resize. */
  boolean mayGrow() {
    return memory.promise(GROWTH * bytes());
  }

  /** Accumulates each row into its group. */
  void add(Block block) {
    add(block, true);
  }

  /**
   * Adds each row as a group of its own, which is cheaper. The groups must be merged elsewhere, and
   * cleared before the next {@link #add}.
   */
  void append(Block block) {
    add(block, false);
  }

  /** Adds the one group of an aggregation without keys, if no row has. */
  void addEmptyGroup() {
    found = memory.ensure(found, 1);
    locate(new Block(List.of(), 1), true, found);
  }

  /** Merges groups that were set aside. */
  void merge(GroupPage page) {
    int most = page.mostRecords(accumulators.words());
    sources = memory.ensure(sources, most);
    found = memory.ensure(found, most);
    int count = page.addresses(accumulators.words(), sources);
    table.find(page.words(), sources, count, found, 0);
    accumulators.merge(table.records(), found, page.words(), sources, count);
    Block outside = page.outsideValues();
    if (outside != null) {
      accumulators.mergeOutsideValues(table.records(), found, outside);
    }
  }

  /** Moves all groups to their partitions. */
  void moveTo(GroupPartitions partitions) {
    int count = table.size();
    if (count > 0) {
      found = memory.ensure(found, count);
      lengths = memory.ensure(lengths, count);
      int[] bounds = partitions.sort(table, found, lengths);
      Block outside = accumulators.outsideValues(table.records(), found, count);
      partitions.add(
          new GroupPartitions.Batch(
              table.records(),
              accumulators.words(),
              found,
              lengths,
              bounds,
              outside,
              accumulators.outsideTypes()));
    }
    clear();
  }

  /** The next groups with their results, or null after the last. */
  @Nullable Block poll() {
    int[] all = table.addresses();
    int count = Math.min(blockRows, table.size() - given);
    if (count == 0) {
      return null;
    }
    while (all[given + count - 1] - all[given] > MOST_BLOCK_WORDS) {
      count /= 2;
    }
    found = memory.ensure(found, count);
    System.arraycopy(all, given, found, 0, count);
    given += count;
    List<Column> results = accumulators.results(table.records(), found, count);
    Iterator<Column> decoded = codec.decode(table.records(), found, count).iterator();
    Iterator<Column> kept = results.listIterator(callCount);
    List<Column> columns = new ArrayList<>();
    keyTypes.forEach(type -> columns.add(KeyCodec.restores(type) ? decoded.next() : kept.next()));
    columns.addAll(results.subList(0, callCount));
    return new Block(columns, count);
  }

  /** Forgets the groups, and keeps the table's memory for the next ones. */
  void clear() {
    table.clear();
    accumulators.clear();
    given = 0;
  }

  /** Forgets the groups, and frees the table. */
  void release() {
    table.release();
    clear();
    memory.shrink(Integer.BYTES * ((long) found.length + lengths.length));
    lengths = new int[0];
    found = new int[0];
    memory.settle();
  }

  /** Gives back what was set aside for growing. */
  void settle() {
    memory.settle();
  }

  @Override
  public void close() {
    release();
    memory.clear();
  }

  private void add(Block block, boolean merging) {
    int rows = block.rows();
    found = memory.ensure(found, rows);
    if (keys.isEmpty()) {
      addEmptyGroup();
      Arrays.fill(found, 0, rows, found[0]);
    } else {
      Block blockKeys = block.select(keys);
      Block distinct = dictionaries.distinct(blockKeys);
      if (distinct == null) {
        locate(blockKeys, merging, found);
      } else {
        sources = memory.ensure(sources, distinct.rows());
        locate(distinct, merging, sources);
        dictionaries.spread(sources, found, rows);
      }
    }
    accumulators.add(table.records(), found, block);
  }

  private void locate(Block rows, boolean merging, int[] addresses) {
    codec.encode(
        rows,
        (words, starts, from, count) -> {
          if (merging) {
            table.find(words, starts, count, addresses, from);
          } else {
            table.append(words, starts, count, addresses, from);
          }
        });
  }
}
