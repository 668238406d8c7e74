package dev.weft.worker.aggregate;

import dev.weft.worker.memory.Reservation;
import dev.weft.worker.spill.Workspace;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one radix partition, in the order of their arrival: first those on disk, then those
 * in memory. Safe for many threads.
 */
final class GroupPartition {
  private final Workspace space;
  private final Reservation memory;
  private final PageFiles files;
  private final Deque<PageFiles.Stored> stored = new ArrayDeque<>(0);
  private final Deque<GroupPage> pages = new ArrayDeque<>(0);
  private long bytes;

  /** All partitions share the reservation and the files. */
  GroupPartition(Workspace space, Reservation memory, PageFiles files) {
    this.space = space;
    this.memory = memory;
    this.files = files;
  }

  /** Copies a range of a batch's records. If memory is short, the partition spills. */
  synchronized void add(GroupPartitions.Batch batch, int from, int to) {
    for (int next = from; next < to; ) {
      GroupPage page = pages.peekLast();
      long before = page == null ? 0 : page.bytes();
      int filled = page == null ? next : page.fill(batch, next, to);
      if (page == null || filled == next) {
        page = new GroupPage(capacity(batch, next, to));
        pages.add(page);
        before = 0;
        filled = page.fill(batch, next, to);
      }
      next = filled;
      if (page.bytes() > before && !reserve(page.bytes() - before)) {
        spill();
      }
    }
  }

  /** Writes the pages that are in memory to disk. */
  synchronized void spill() {
    for (GroupPage page = pages.poll(); page != null; page = pages.poll()) {
      stored.add(files.write(page));
      page.recycle();
    }
    memory.shrink(bytes);
    bytes = 0;
  }

  synchronized boolean isEmpty() {
    return stored.isEmpty() && pages.isEmpty();
  }

  /** Merges the oldest page into a lane's groups and frees it. Returns false if there is none. */
  boolean mergeNext(Groups groups) {
    GroupPage page = poll();
    if (page != null) {
      merge(page, groups);
    }
    return page != null;
  }

  /**
   * Removes the pages that are in memory. Each stays reserved until it is given to {@link #merge}.
   */
  synchronized List<GroupPage> takePages() {
    List<GroupPage> taken = List.copyOf(pages);
    pages.clear();
    bytes = 0;
    return taken;
  }

  void merge(GroupPage page, Groups groups) {
    groups.merge(page);
    page.recycle();
    memory.shrink(page.bytes());
  }

  private synchronized @Nullable GroupPage poll() {
    if (!stored.isEmpty()) {
      return files.read(stored.remove());
    }
    GroupPage page = pages.poll();
    bytes -= page == null ? 0 : page.bytes();
    return page;
  }

  /** Pages start small and double, so that few groups take little memory. */
  private int capacity(GroupPartitions.Batch batch, int from, int to) {
    long wanted = 0;
    for (int index = from; index < to && wanted + bytes / Long.BYTES < PagePool.WORDS; index++) {
      wanted += batch.lengths()[index];
    }
    wanted += bytes / Long.BYTES;
    return Math.max(
        batch.lengths()[from], wanted > PagePool.WORDS / 2 ? PagePool.WORDS : (int) wanted);
  }

  private boolean reserve(long more) {
    synchronized (memory) {
      if (!space.admits(memory, memory.bytes() + more)) {
        return false;
      }
      memory.grow(more);
      memory.settle();
    }
    bytes += more;
    return true;
  }
}
