package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import java.util.concurrent.CompletableFuture;

/** Where a pipeline's rows go. It belongs to one driver, and never blocks. */
public interface Sink {
  CompletableFuture<?> NOW = CompletableFuture.completedFuture(null);

  /** For a pipeline that works, and gives no rows. */
  static Sink none() {
    return new Sink() {
      @Override
      public void add(Block block) {
        throw new IllegalStateException("The pipeline gave rows");
      }

      @Override
      public void finish() {}

      @Override
      public CompletableFuture<?> unwanted() {
        return new CompletableFuture<>();
      }
    };
  }

  /** Back-pressure: completes when the sink has room for another block. */
  default CompletableFuture<?> ready() {
    return NOW;
  }

  void add(Block block);

  /** All rows have been added. It is not called if the pipeline fails or is stopped. */
  void finish();

  /** Completes once the consumer wants no more rows. */
  CompletableFuture<?> unwanted();

  /** Frees what the sink holds. It is called exactly once. */
  default void close() {}
}
