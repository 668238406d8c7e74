package dev.weft.storage.snapshot;

import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Has another node run a statement on this node's buckets, if this one falls far behind. */
@FunctionalInterface
public interface ScanHedge {
  /**
   * Starts the statement there. It blocks.
   *
   * @param buckets those that it reads, by table id
   * @param statement completes it, given how a table's buckets are named there
   * @param unwanted ends it
   */
  BlockStream open(
      Snapshot snapshot,
      Map<Long, List<Integer>> buckets,
      Function<BiFunction<Long, List<Integer>, String>, Call> statement,
      CompletableFuture<?> unwanted);

  record Call(EngineCall call, String sql) {}
}
