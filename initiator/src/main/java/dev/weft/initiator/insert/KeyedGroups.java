package dev.weft.initiator.insert;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
import dev.weft.block.Block;
import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.keys.KeyedRows;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.OnDuplicate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Group commit for tables with keys. Small statements of one form that wait on this node for a
 * table's turn share it, and with it their lookups and their commit. If they fail together, each
 * tries alone. Safe for many threads.
 */
final class KeyedGroups {
  private static final int MOST_IN_GROUP = 256;

  /** All that must be equal for statements to run as one. */
  record Form(
      Table table, List<TableColumn> given, OnDuplicate onDuplicate, SessionState session) {}

  /** Writes and commits some statements' rows, in their order. */
  interface Writer {
    /**
     * @param statements is to be called once the table's turn is held
     */
    List<KeyedRows.Counts> write(Supplier<List<Block>> statements);
  }

  private static final class Member {
    final Block rows;
    final CompletableFuture<KeyedRows.Counts> outcome = new CompletableFuture<>();
    boolean alone;
    boolean taken;

    Member(Block rows) {
      this.rows = rows;
    }
  }

  private final ListMultimap<Form, Member> waiting = LinkedListMultimap.create();
  private final Set<Form> led = new HashSet<>();
  private final Signal changes = new Signal();

  /** Returns once the rows are committed, by this thread with its writer or by another. */
  KeyedRows.Counts write(Form form, Block rows, Cancellation cancellation, Writer writer) {
    Member member = new Member(rows);
    synchronized (this) {
      waiting.put(form, member);
    }
    cancellation.onCancel(_ -> changes.signalAll());
    try {
      while (!member.outcome.isDone()) {
        AtomicBoolean leads = new AtomicBoolean();
        var _ =
            changes.await(
                ChronoUnit.FOREVER.getDuration(), () -> isFree(form, member, cancellation, leads));
        if (leads.get()) {
          lead(form, member, writer);
        }
      }
      return member.outcome.join();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    } finally {
      synchronized (this) {
        waiting.remove(form, member);
      }
    }
  }

  /**
   * Whether a member has its outcome, or now leads. One that another has taken is past cancelling.
   */
  private synchronized boolean isFree(
      Form form, Member member, Cancellation cancellation, AtomicBoolean leads) {
    if (member.outcome.isDone() || leads.get()) {
      return true;
    }
    if (!member.taken && cancellation.isCancelled()) {
      member.alone = true;
      cancellation.check();
    }
    leads.set(!member.taken && led.add(form));
    return leads.get();
  }

  private void lead(Form form, Member leader, Writer writer) {
    List<Member> group = new ArrayList<>(List.of(leader));
    try {
      List<KeyedRows.Counts> counts = writer.write(() -> take(form, group));
      Streams.forEachPair(
          group.stream(), counts.stream(), (member, own) -> member.outcome.complete(own));
    } catch (RuntimeException | Error failure) {
      if (group.size() == 1) {
        throw failure;
      }
      if (!(failure instanceof WeftException known)
          || known.code() == ErrorCode.UNKNOWN_STATUS_OF_INSERT) {
        group.forEach(member -> member.outcome.completeExceptionally(failure));
      }
    } finally {
      synchronized (this) {
        group.forEach(
            member -> {
              member.taken = false;
              member.alone = true;
            });
        led.remove(form);
      }
      changes.signalAll();
    }
  }

  private synchronized List<Block> take(Form form, List<Member> group) {
    Member leader = group.getFirst();
    if (!leader.alone) {
      waiting.get(form).stream()
          .filter(member -> !member.equals(leader) && !member.alone)
          .limit(MOST_IN_GROUP - 1)
          .forEach(group::add);
    }
    group.forEach(member -> member.taken = true);
    return group.stream().map(member -> member.rows).toList();
  }
}
