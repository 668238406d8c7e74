package dev.weft.storage.change;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.block.Block;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.TableChange;
import dev.weft.storage.buckets.BucketBuilder;
import dev.weft.storage.buckets.NodeStorage;
import dev.weft.storage.ingest.Ingest;
import dev.weft.storage.ingest.IngestContext;
import dev.weft.storage.ingest.StagedInsert;
import dev.weft.storage.ingest.Uncommitted;
import dev.weft.storage.parts.EngineTable;
import dev.weft.storage.parts.RowWriter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One change on one node, from its snapshot until it is published or discarded. Its steps run one
 * at a time.
 */
final class RunningChange implements Uncommitted {
  /** A cancellation that overtakes a statement or a mutation finds nothing, so it is repeated. */
  private static final Duration CANCEL_INTERVAL = Duration.ofMillis(100);

  private static final long PAGE_BYTES = 4 << 20;

  private final String id;
  private final Table table;
  private final Ingest ingest;
  private final IngestContext context;
  private final NodeStorage storage;
  private final StagedInsert staged;
  private final ReentrantLock stepping = new ReentrantLock();
  private volatile boolean ended;
  private volatile @Nullable Baseline baseline;
  private @Nullable Drafts drafts;
  private @Nullable EngineTable lookup;
  private LocalEngine.@Nullable EncodedBlocks fetching;

  RunningChange(String id, Table table, Ingest ingest, NodeStorage storage) {
    this.id = id;
    this.table = table;
    this.ingest = ingest;
    this.context = ingest.context();
    this.storage = storage;
    staged = new StagedInsert(context, id, table.id());
  }

  /** Takes a snapshot, in place of any earlier one, and gives its time. */
  long begin(long time) {
    return step(
        () -> {
          Baseline earlier = baseline;
          Baseline taken =
              Baseline.take(
                  context,
                  storage,
                  table,
                  earlier == null ? Math.max(time, context.timeline().lastCommit()) : time);
          baseline = taken;
          if (earlier != null) {
            earlier.close();
          }
          return taken.reader().time;
        });
  }

  Reply.Done lookUp(ChangeRequest.Lookup request) {
    return step(
        () -> {
          if (lookup == null) {
            lookup = EngineTable.named(context.engine(), BucketTables.lookup(id));
            context
                .engine()
                .execute(
                    EngineTable.CALL,
                    "CREATE TABLE %s (%s) ENGINE = Join(ANY, LEFT, %s) SETTINGS persistent = 0"
                        .formatted(lookup, request.structure(), ChangeRequest.Lookup.KEY));
          }
          new RowWriter(context.engine()).write(lookup, List.of(request.rows()));
          return Reply.DONE;
        });
  }

  IngestReply.Found fetch(ChangeRequest.Fetch request) {
    return step(
        () -> {
          if (fetching == null) {
            fetching =
                requireNonNull(baseline)
                    .opening(
                        request.bucket(),
                        source ->
                            context
                                .engine()
                                .blocks(
                                    EngineTable.call(id),
                                    "SELECT "
                                        + request.columns()
                                        + " FROM "
                                        + source
                                        + " WHERE "
                                        + request.condition()));
          }
          IngestReply.Found page = KeySearches.read(fetching, PAGE_BYTES);
          if (page.whole()) {
            fetching.close();
            fetching = null;
          }
          return page;
        });
  }

  IngestReply.Copied copy(TableChange what) {
    return step(
        () -> {
          Baseline found = requireNonNull(baseline);
          BucketBuilder builder = new BucketBuilder(context.engine(), EngineTable.call(id));
          drafts =
              switch (what) {
                case TableChange.Mutation mutation ->
                    new MutatedDrafts(found, mutation, staged, builder);
                case TableChange.Rewrite rewrite ->
                    new RewrittenDrafts(id, found, rewrite, builder, storage.prepared());
              };
          IngestReply.Copied copied = drafts.copy();
          found.release();
          return copied;
        });
  }

  Reply.Done alter(int bucket) {
    return step(
        () -> {
          requireNonNull(drafts).alter(bucket);
          return Reply.DONE;
        });
  }

  Reply.Done catchUp(boolean last) {
    return step(
        () -> {
          Baseline found = requireNonNull(baseline);
          Drafts copies = requireNonNull(drafts);
          if (last) {
            ingest.seal(id);
          } else {
            ingest.flush(table.id());
          }
          for (int bucket : found.buckets()) {
            found
                .delta()
                .take(bucket)
                .ifPresent(
                    later -> {
                      try {
                        copies.add(bucket, later);
                      } finally {
                        later.drop();
                      }
                    });
          }
          if (last) {
            copies.finish();
          }
          return Reply.DONE;
        });
  }

  /** See {@link NodeChanges#read}. */
  void read(ChangeRequest.Resend request, String columns, Consumer<Block> sink) {
    int bucket = request.bucket();
    // One thread reads the parts in their order, on which the engines that merge rows depend.
    Function<EngineTable, BlockStream> query =
        source ->
            context.engine().stream(
                EngineTable.call(id),
                "SELECT "
                    + columns
                    + " FROM "
                    + source
                    + " WHERE "
                    + request.condition()
                    + " SETTINGS max_threads = 1");
    var _ =
        step(
            () -> {
              Baseline found = requireNonNull(baseline);
              if (request.share() != ChangeRequest.Resend.Share.LATER) {
                BlockStream rows = found.opening(bucket, query);
                if (request.share() == ChangeRequest.Resend.Share.LAST_OF_SNAPSHOT) {
                  found.release();
                }
                pump(rows, sink);
                return true;
              }
              context.timeline().obstacle(table.id()).ifPresent(IngestContext::await);
              ingest.flush(table.id());
              found
                  .delta()
                  .take(bucket)
                  .ifPresent(
                      rows -> {
                        try {
                          pump(query.apply(rows), sink);
                        } finally {
                          rows.drop();
                        }
                      });
              return true;
            });
  }

  private static void pump(BlockStream rows, Consumer<Block> sink) {
    try (rows) {
      for (Block block = rows.next(); block != null; block = rows.next()) {
        sink.accept(block);
      }
    }
  }

  private <T> T step(Supplier<T> work) {
    stepping.lock();
    try {
      if (ended) {
        throw StagedInsert.aborted();
      }
      return work.get();
    } catch (WeftException failure) {
      throw ended ? StagedInsert.aborted() : BucketTables.hideNames(failure, table.shownName());
    } finally {
      stepping.unlock();
    }
  }

  @Override
  public StagedInsert staged() {
    return staged;
  }

  @Override
  public List<Integer> shared() {
    return staged.shared();
  }

  @Override
  public CompletableFuture<?> commit(long time) {
    return staged
        .commit(time)
        .whenComplete((_, _) -> Pools.BLOCKING.schedule(Duration.ZERO, this::release));
  }

  @Override
  public void discard() {
    ended = true;
    release();
    staged.discard();
  }

  /** Stops the running step, and drops all but the staged rows. */
  private void release() {
    for (boolean idle = stepping.tryLock();
        !idle;
        idle = Uninterruptibles.tryLockUninterruptibly(stepping, CANCEL_INTERVAL)) {
      Optional.ofNullable(baseline)
          .ifPresent(found -> found.reader().ready.completeExceptionally(EngineErrors.cancelled()));
      context.engine().cancel(id);
      context
          .engine()
          .execute(
              EngineTable.CALL,
              "KILL MUTATION WHERE database IN ('%s', '%s') AND position(table, %s) > 0"
                  .formatted(BucketTables.DATABASE, BucketTables.STAGING, SqlText.string(id)));
    }
    try (Baseline _ = baseline) {
      baseline = null;
      Optional.ofNullable(fetching).ifPresent(LocalEngine.EncodedBlocks::close);
      fetching = null;
      Optional.ofNullable(drafts).ifPresent(Drafts::drop);
      Optional.ofNullable(lookup).ifPresent(EngineTable::drop);
    } finally {
      stepping.unlock();
    }
  }
}
