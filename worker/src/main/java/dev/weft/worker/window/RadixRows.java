package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Chain;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Resize;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Partitions;
import dev.weft.worker.spill.Workspace;
import dev.weft.worker.vector.Positions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of all lanes of a window, radix-partitioned by a hash of its partition keys. Each
 * <em>part</em> holds whole window partitions, so any lane can take it, and is small enough to be
 * sorted within the cache. Once memory is short, all rows go to parts on disk. Safe for many
 * threads.
 */
final class RadixRows implements AutoCloseable {
  private static final int BITS = 8;
  private static final int COUNT = 1 << BITS;

  /** Smaller parts are handed out together, since each sort and window has a cost of its own. */
  private static final int LEAST_ROWS = 1 << 14;

  private final List<Type> types;
  private final List<Integer> keys;
  private final List<Type> keyTypes;
  private final Workspace space;
  private final Reservation memory;
  private final List<Deque<Block>> parts =
      Stream.<Deque<Block>>generate(() -> new ArrayDeque<>(0)).limit(COUNT).toList();
  private volatile @Nullable Partitions disk;
  private int claimed;

  RadixRows(PlanNode.Window plan, Workspace space) {
    this.space = space;
    types = plan.input().types();
    keys = plan.partitionKeys();
    keyTypes = keys.stream().map(types::get).toList();
    memory = space.reservation("a window function");
  }

  /**
   * Takes a block without dictionaries. It should be large, since it is cut into a piece for each
   * part.
   */
  void add(Block block) {
    Partitions spilled = disk;
    if (spilled == null) {
      spilled = hold(split(block));
    }
    if (spilled != null) {
      spilled.add(block, block.select(keys));
    }
  }

  /** Takes all the rows that there are as one part. */
  void addOnly(Block block) {
    Partitions spilled = hold(Map.of(0, block));
    if (spilled != null) {
      spilled.add(block, block.select(keys));
    }
  }

  /**
   * The rows of some parts that no other lane gets, or null after the last. Nothing may be added
   * any more.
   */
  synchronized @Nullable Operator claim() {
    memory.settle();
    Partitions spilled = disk;
    Deque<Supplier<Operator>> readers = new ArrayDeque<>();
    for (long rows = 0;
        rows < LEAST_ROWS && claimed < (spilled == null ? COUNT : Partitions.COUNT);
        claimed++) {
      int part = claimed;
      long more =
          spilled == null
              ? parts.get(part).stream().mapToLong(Block::rows).sum()
              : spilled.part(part).rows();
      if (more > 0) {
        readers.add(() -> spilled == null ? reader(parts.get(part)) : spilled.reader(part));
      }
      rows += more;
    }
    return readers.isEmpty()
        ? null
        : new Chain(
            readers.remove().get(),
            () -> readers.isEmpty() ? null : readers.remove().get(),
            () -> {});
  }

  @Override
  public synchronized void close() {
    parts.forEach(Deque::clear);
    memory.clear();
    Partitions spilled = disk;
    if (spilled != null) {
      spilled.close();
    }
  }

  private Map<Integer, Block> split(Block block) {
    long[] hashes = BucketFunction.hash(keyTypes, block.select(keys).columns(), block.rows());
    int[] partOfRow = new int[hashes.length];
    for (int row = 0; row < hashes.length; row++) {
      // The shuffle has used up some of the hash's bits, and the multiplication brings in all.
      partOfRow[row] = (int) ((hashes[row] * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - BITS));
    }
    int[][] positions = Positions.byGroup(partOfRow, COUNT);
    Map<Integer, Block> pieces = new HashMap<>();
    for (int part = 0; part < COUNT; part++) {
      if (positions[part].length > 0) {
        pieces.put(part, Positions.keep(block, positions[part]));
      }
    }
    return pieces;
  }

  /**
   * Keeps the pieces in memory and returns null, or else returns where their rows must be spilled.
   */
  private synchronized @Nullable Partitions hold(Map<Integer, Block> pieces) {
    if (disk != null) {
      return disk;
    }
    long bytes = pieces.values().stream().mapToLong(Block::bytes).sum();
    long total = memory.bytes() + bytes;
    // A quarter more is set aside for the sorts that follow.
    if (space.admits(memory, total + total / 4)) {
      memory.grow(bytes);
      pieces.forEach((part, piece) -> parts.get(part).add(piece));
      return null;
    }
    Partitions spilled = new Partitions(space, types, keyTypes, 0);
    disk = spilled;
    for (Deque<Block> part : parts) {
      Operator held = new Resize(reader(part), space.blockRows(), space.memory());
      try {
        for (Step step = held.next(); !(step instanceof Step.End); step = held.next()) {
          if (step instanceof Step.Rows(Block block)) {
            spilled.add(block, block.select(keys));
          }
        }
      } finally {
        held.close();
      }
    }
    memory.clear();
    return spilled;
  }

  /** Frees each piece as it is read. */
  private Operator reader(Deque<Block> pieces) {
    return new Operator() {
      @Override
      public Step next() {
        Block piece = pieces.poll();
        if (piece == null) {
          return Step.END;
        }
        memory.shrink(piece.bytes());
        return Step.of(piece);
      }

      @Override
      public void close() {}
    };
  }
}
