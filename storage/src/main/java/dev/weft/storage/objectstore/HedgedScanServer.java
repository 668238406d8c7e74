package dev.weft.storage.objectstore;

import com.google.common.collect.Maps;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.StoreReply;
import dev.weft.plan.message.StoreRequest;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.parts.Part;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs statements for a {@link HedgedScanClient}, on tables that last as long as the statement. */
public final class HedgedScanServer {
  private static final Logger LOG = LoggerFactory.getLogger(HedgedScanServer.class);

  private record Loan(StoreRequest.Lend request, LocalEngine.EncodedBlocks blocks) {}

  private final LocalEngine engine;
  private final Map<String, Loan> loans = new ConcurrentHashMap<>();

  public HedgedScanServer(Messenger messenger, LocalEngine engine) {
    this.engine = engine;
    messenger.handle(
        StoreRequest.Lend.class,
        request -> CompletableFuture.supplyAsync(() -> begin(request), Pools.BLOCKING));
    messenger.handle(
        StoreRequest.Next.class,
        request -> CompletableFuture.supplyAsync(() -> next(request.id()), Pools.BLOCKING));
    messenger.handle(
        StoreRequest.End.class,
        request -> {
          end(request.id());
          return CompletableFuture.completedFuture(Reply.DONE);
        });
  }

  /** What the tables of a statement have before their buckets' names. */
  static String prefix(String id) {
    return "lent" + id + "_";
  }

  public void nodeLost(NodeAddress node) {
    Maps.filterValues(loans, loan -> loan.request().borrower().equals(node))
        .keySet()
        .forEach(this::end);
  }

  private Reply.Done begin(StoreRequest.Lend request) {
    LOG.info(
        "Reading {} buckets for {}, which lags",
        request.buckets().size(),
        request.borrower().name());
    try {
      for (StoreRequest.LentBucket bucket : request.buckets()) {
        String table = BucketTables.STAGING + "." + bucket.name();
        engine.execute(EngineCall.internal(), "CREATE TABLE " + table + " " + bucket.definition());
        engine.execute(EngineCall.internal(), "SYSTEM STOP MERGES " + table);
        Part.attach(engine, table, Manifest.decode(bucket.manifest()).parts());
      }
      List<EngineCall.TemporaryTable> tables =
          request.keySets().stream()
              .map(
                  set ->
                      new EngineCall.TemporaryTable(
                          set.name(),
                          set.fields(),
                          set.blocks().stream()
                              .map(bytes -> NativeReader.read(ByteBuffer.wrap(bytes)).block())
                              .toList()))
              .toList();
      loans.put(
          request.id(),
          new Loan(
              request,
              engine.blocks(
                  new EngineCall(request.id(), request.login(), request.settings(), tables),
                  request.sql())));
      return Reply.DONE;
    } catch (RuntimeException failure) {
      drop(request);
      throw failure;
    }
  }

  private StoreReply.Rows next(String id) {
    Loan loan = loans.get(id);
    if (loan == null) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR, "A node that read for another lost contact with it");
    }
    return new StoreReply.Rows(
        Objects.requireNonNullElse(loan.blocks().nextEncoded(), new byte[0]));
  }

  private void end(String id) {
    Loan loan = loans.remove(id);
    if (loan != null) {
      engine.cancel(id);
      Pools.BLOCKING.schedule(
          Duration.ZERO,
          () -> {
            loan.blocks().close();
            drop(loan.request());
          });
    }
  }

  private void drop(StoreRequest.Lend request) {
    try {
      request
          .buckets()
          .forEach(
              bucket ->
                  engine.execute(
                      EngineCall.internal(),
                      "DROP TABLE IF EXISTS "
                          + BucketTables.STAGING
                          + "."
                          + bucket.name()
                          + " SYNC"));
    } catch (WeftException failure) {
      LOG.warn(
          "A table that was read for another node stays until this one restarts: {}",
          failure.getMessage());
    }
  }
}
