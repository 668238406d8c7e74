package dev.weft.initiator.change;

import dev.weft.block.Block;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.insert.InsertContext;
import dev.weft.initiator.insert.NodeRows;
import dev.weft.initiator.insert.Stagings;
import dev.weft.initiator.insert.Transactions;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.settings.Settings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Answers {@link ChangeRequest.Resend}: reads one of this node's buckets, and stages its rows where
 * another layout has them.
 */
public record Resender(Transactions transactions, BucketRows buckets) {
  /** Reads the rows of a change that has begun on this node. Discarding the change stops it. */
  @FunctionalInterface
  public interface BucketRows {
    void read(ChangeRequest.Resend request, String columns, Consumer<Block> sink);
  }

  void serve() {
    transactions
        .messenger()
        .handle(
            ChangeRequest.Resend.class,
            request ->
                CompletableFuture.completedFuture(request)
                    .thenApplyAsync(this::resend, Pools.BLOCKING));
  }

  private IngestReply.Written resend(ChangeRequest.Resend request) {
    Catalog catalog = transactions.cluster().catalogSince(request.catalogVersion());
    Table target =
        catalog
            .storedTable(request.targetId())
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.ABORTED,
                        "The table was dropped or truncated while the statement ran"));
    String columns = NodeRows.selected(InsertContext.stored(target));
    try (Stagings stagings =
        transactions.stagings(
            request.transaction(),
            Settings.DEFAULTS.with("max_partitions_per_insert_block", "0"),
            new Cancellation(),
            () -> catalog)) {
      Consumer<Block> router = stagings.router(target);
      AtomicLong rows = new AtomicLong();
      buckets.read(request, columns, router.andThen(block -> rows.addAndGet(block.rows())));
      return new IngestReply.Written(rows.get(), stagings.drain(), List.of());
    }
  }
}
