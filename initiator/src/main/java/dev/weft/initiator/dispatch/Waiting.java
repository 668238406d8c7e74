package dev.weft.initiator.dispatch;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Blocks a statement's thread. */
final class Waiting {
  private Waiting() {}

  static <T> T on(CompletableFuture<T> future) {
    try {
      return future.get();
    } catch (ExecutionException failure) {
      throw WeftException.from(failure);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new WeftException(
          ErrorCode.QUERY_WAS_CANCELLED, "The query was cancelled", interrupted);
    }
  }
}
