package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.spill.Workspace;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The groups that all lanes of an aggregation have set aside, radix-partitioned by their hashes. A
 * partition shares no key with another, so each can be merged by any lane, in a table that fits the
 * cache. Safe for many threads.
 *
 * <p>A key is set aside many times, so the pages would grow with the rows and not with the groups.
 * One partition is therefore merged from time to time, as a sample. If that shows that most records
 * are repeats, the lanes compact all partitions.
 */
final class GroupPartitions implements AutoCloseable {
  /**
   * A table's records, sorted by partition.
   *
   * @param lengths the words of each record, so that copying one need not wait for the header of
   *     the one before
   * @param bounds for each partition, the index of its first address; and then the number of
   *     addresses
   * @param outside the records' outside values, in the same order
   */
  record Batch(
      long[] records,
      int stateWords,
      int[] addresses,
      int[] lengths,
      int[] bounds,
      Block outside,
      List<Type> outsideTypes) {}

  /** Six million groups then make partitions of about a megabyte. */
  private static final int BITS = 8;

  private static final int COUNT = 1 << BITS;

  /** Less than this is not worth compacting. */
  private static final long FIRST_SAMPLE_BYTES = 64 << 20;

  /** Compaction merges every group again, so it must leave no more than this share. */
  private static final double MOST_LEFT = 0.4;

  private final Workspace space;
  private final int level;
  private final long multiplier;
  private final Reservation memory;
  private final PageFiles files;
  private final GroupPartition[] partitions = new GroupPartition[COUNT];
  private final AtomicInteger claimed = new AtomicInteger();
  private long nextSampleBytes = FIRST_SAMPLE_BYTES;
  private int nextToCompact = COUNT;
  private volatile long sampledBytes = Long.MAX_VALUE;

  /** Each level uses other bits of the hash, so that a partition can be partitioned again. */
  GroupPartitions(Workspace space, int level) {
    this.space = space;
    this.level = level;
    multiplier = level == 0 ? 1 : new SplittableRandom(level).nextLong() | 1;
    memory = space.reservation("an aggregation");
    files = new PageFiles(space);
    Arrays.setAll(partitions, _ -> new GroupPartition(space, memory, files));
  }

  int level() {
    return level;
  }

  /**
   * What all groups would take without repeats, by the latest sample; or {@link Long#MAX_VALUE}
   * before the first.
   */
  long sampledBytes() {
    return sampledBytes;
  }

  /** Opens the partitions for one of these that does not fit in memory. */
  GroupPartitions nextLevel() {
    return new GroupPartitions(space, level + 1);
  }

  /**
   * Sorts a table's addresses and lengths by partition, stably, and returns a {@link Batch}'s
   * bounds.
   */
  int[] sort(GroupTable table, int[] sorted, int[] lengths) {
    long[] records = table.records();
    int[] addresses = table.addresses();
    int count = table.size();
    byte[] partitionOfGroup = new byte[count];
    for (int group = 0; group < count; group++) {
      partitionOfGroup[group] = (byte) partitionOf(records[addresses[group]]);
    }
    int[] bounds = new int[COUNT + 1];
    for (byte partition : partitionOfGroup) {
      bounds[partition & 0xFF]++;
    }
    for (int partition = 1; partition <= COUNT; partition++) {
      bounds[partition] += bounds[partition - 1];
    }
    for (int group = count - 1; group >= 0; group--) {
      int index = --bounds[partitionOfGroup[group] & 0xFF];
      sorted[index] = addresses[group];
      lengths[index] = table.length(group);
    }
    return bounds;
  }

  void add(Batch batch) {
    files.expect(batch.outsideTypes());
    // Lanes that all began with one partition would queue for each lock in turn.
    int first = ThreadLocalRandom.current().nextInt(COUNT);
    for (int step = 0; step < COUNT; step++) {
      int partition = (first + step) % COUNT;
      int from = batch.bounds()[partition];
      int to = batch.bounds()[partition + 1];
      if (from < to) {
        partitions[partition].add(batch, from, to);
      }
    }
  }

  /** Compacts one partition in a lane's empty table, if one is due, and returns whether it was. */
  boolean compactNext(Groups groups) {
    int due = due();
    if (due == COUNT) {
      return false;
    }
    long before = memory.bytes();
    long bytesLeft = 0;
    for (GroupPage page : partitions[due].takePages()) {
      partitions[due].merge(page, groups);
      if (!groups.mayGrow()) {
        bytesLeft += giveBack(groups);
      }
    }
    bytesLeft += giveBack(groups);
    if (due == 0) {
      sampled(bytesLeft * COUNT, before);
    }
    return true;
  }

  /** A partition that no other lane gets, or null after the last. Nothing may be added any more. */
  @Nullable GroupPartition claim() {
    while (claimed.get() < COUNT) {
      int next = claimed.getAndIncrement();
      if (next < COUNT && !partitions[next].isEmpty()) {
        return partitions[next];
      }
    }
    return null;
  }

  /** Moves all pages to disk, to make room for the tables that merge them. */
  void spill() {
    for (GroupPartition partition : partitions) {
      partition.spill();
    }
  }

  @Override
  public void close() {
    for (GroupPartition partition : partitions) {
      partition.takePages().forEach(GroupPage::recycle);
    }
    memory.clear();
    files.close();
  }

  private int partitionOf(long header) {
    return (int) ((header * multiplier) >>> (Long.SIZE - BITS));
  }

  private long giveBack(Groups groups) {
    long bytes = groups.recordBytes();
    groups.moveTo(this);
    return bytes;
  }

  /** The partition to compact, where 0 is the sample; or {@link #COUNT} for none. */
  private synchronized int due() {
    if (nextToCompact == COUNT - 1) {
      nextSampleBytes = Math.max(FIRST_SAMPLE_BYTES, (long) ((double) memory.bytes() / MOST_LEFT));
    }
    if (nextToCompact < COUNT) {
      return nextToCompact++;
    }
    if (memory.bytes() < nextSampleBytes) {
      return COUNT;
    }
    nextSampleBytes = Long.MAX_VALUE;
    return 0;
  }

  private synchronized void sampled(long bytesIfCompacted, long bytesHeld) {
    sampledBytes = bytesIfCompacted;
    if ((double) bytesIfCompacted <= MOST_LEFT * (double) bytesHeld) {
      nextToCompact = 1;
    } else {
      nextSampleBytes = Math.max(FIRST_SAMPLE_BYTES, bytesHeld + bytesHeld / 4);
    }
  }
}
