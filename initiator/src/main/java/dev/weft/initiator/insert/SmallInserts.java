package dev.weft.initiator.insert;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;

/**
 * Group commit: lets small inserts share a commit, and so share their parts. While one commit to a
 * table runs, the inserts that arrive at this node wait, and the first of them then commits them
 * all.
 */
final class SmallInserts {
  private static final int MOST_IN_BATCH = 256;

  /** Its outcome is false if it must commit alone. */
  private record Member(Transaction transaction, long rows, CompletableFuture<Boolean> outcome) {}

  /**
   * The waiting inserts by the tables and views as they found them. The first of a queue is the
   * leader, whose thread commits.
   */
  private final Map<Feeds, Deque<Member>> queues = new HashMap<>();

  /** For each member that waits: done once it is first, or another has taken it. */
  private final Map<Member, CompletableFuture<Boolean>> turns = new HashMap<>();

  /**
   * @param fresh makes an empty transaction on the same table, which no client can cancel
   * @param committer commits a transaction, given its rows
   */
  void commit(
      Feeds feeds,
      Transaction small,
      long rows,
      Supplier<Transaction> fresh,
      ObjLongConsumer<Transaction> committer) {
    Member member = new Member(small, rows, new CompletableFuture<>());
    if (enter(feeds, member).join()) {
      List<Member> batch = take(feeds);
      try {
        commit(batch, fresh, committer);
      } finally {
        batch.forEach(each -> each.outcome().complete(false));
        passOn(feeds);
      }
    }
    if (!member.outcome().join()) {
      committer.accept(small, rows);
    }
  }

  /**
   * Commits a batch. One member's rows may be what fails it, so after a failure each tries alone.
   */
  private static void commit(
      List<Member> batch, Supplier<Transaction> fresh, ObjLongConsumer<Transaction> committer) {
    Transaction all = fresh.get();
    try (all) {
      batch.forEach(member -> all.absorb(member.transaction()));
      committer.accept(all, batch.stream().mapToLong(Member::rows).sum());
      batch.forEach(member -> member.outcome().complete(true));
    } catch (RuntimeException | Error failure) {
      boolean leftNoRow =
          failure instanceof WeftException known
              && known.code() != ErrorCode.UNKNOWN_STATUS_OF_INSERT;
      if (!all.isOutdated() && (batch.size() == 1 || !leftNoRow)) {
        batch.forEach(member -> member.outcome().completeExceptionally(failure));
      }
    }
  }

  /** Joins the queue. The future says whether the member's own thread is to commit. */
  private synchronized CompletableFuture<Boolean> enter(Feeds feeds, Member member) {
    Deque<Member> queue = queues.computeIfAbsent(feeds, _ -> new ArrayDeque<>());
    queue.add(member);
    return queue.size() == 1
        ? CompletableFuture.completedFuture(true)
        : turns.computeIfAbsent(member, _ -> new CompletableFuture<>());
  }

  private synchronized List<Member> take(Feeds feeds) {
    Deque<Member> queue = requireNonNull(queues.get(feeds));
    List<Member> batch = new ArrayList<>(List.of(queue.remove()));
    while (!queue.isEmpty() && batch.size() < MOST_IN_BATCH) {
      batch.add(queue.remove());
      requireNonNull(turns.remove(batch.getLast())).complete(false);
    }
    queue.addFirst(batch.getFirst());
    return batch;
  }

  private synchronized void passOn(Feeds feeds) {
    Deque<Member> queue = requireNonNull(queues.get(feeds));
    queue.remove();
    if (queue.isEmpty()) {
      queues.remove(feeds);
    } else {
      requireNonNull(turns.remove(queue.getFirst())).complete(true);
    }
  }
}
