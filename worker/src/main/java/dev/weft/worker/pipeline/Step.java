package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import java.util.concurrent.CompletableFuture;

/** The result of pulling from an operator: rows, a wait or the end. */
public sealed interface Step {
  Step END = new End();

  /** Some work was done, and there is more to do at once. */
  Step AGAIN = new Wait(CompletableFuture.completedFuture(null));

  /** At least one row. */
  record Rows(Block block) implements Step {}

  /**
   * No rows yet. The caller should pull again once the future is done; pulling earlier is harmless.
   */
  record Wait(CompletableFuture<?> until) implements Step {}

  /** No more rows, now and on every later call. */
  record End() implements Step {}

  static Step of(Block block) {
    return block.rows() == 0 ? AGAIN : new Rows(block);
  }
}
