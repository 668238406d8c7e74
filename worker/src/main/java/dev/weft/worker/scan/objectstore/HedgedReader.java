package dev.weft.worker.scan.objectstore;

import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.storage.objectstore.HedgedScanClient;
import dev.weft.worker.scan.ScanCall;
import dev.weft.worker.scan.TableReader;
import dev.weft.worker.scan.buckets.BucketReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Reads the node's buckets, and has another node read them too if this one falls far behind. */
public record HedgedReader(BucketReader own, HedgedScanClient other) implements TableReader {
  @Override
  public BlockStream open(ScanCall call) {
    BlockStream here = own.open(call);
    if (call.bindings().splits().isEmpty()) {
      return here;
    }
    return HedgedRequest.run(
        here,
        () -> cancel(call.id()),
        call.bindings().lag().get(),
        beaten -> openElsewhere(call, beaten));
  }

  private BlockStream openElsewhere(ScanCall call, CompletableFuture<?> beaten) {
    Map<Long, List<Integer>> buckets = new HashMap<>();
    call.template()
        .tables(SqlTemplate.Table.class)
        .forEach(table -> buckets.put(table.tableId(), BucketReader.buckets(call, table)));
    return other.open(
        call.snapshot(),
        buckets,
        sources -> {
          List<EngineCall.TemporaryTable> keySets = new ArrayList<>();
          String sql =
              call.sql(
                  SqlTemplate.Table.class,
                  table -> sources.apply(table.tableId(), BucketReader.buckets(call, table)),
                  keySets);
          return new HedgedScanClient.Call(call.onOwnEngine(keySets), sql);
        },
        CompletableFuture.anyOf(beaten, call.unwanted()));
  }

  @Override
  public void cancel(String id) {
    own.cancel(id);
  }

  @Override
  public WeftException explain(WeftException failure, SqlTemplate template) {
    return own.explain(failure, template);
  }
}
