package dev.weft.initiator.dispatch;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.ClusterView;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Blocks a statement's thread. */
public final class Waiting {
  private Waiting() {}

  public static <T> T on(CompletableFuture<T> future) {
    try {
      return future.get();
    } catch (ExecutionException failure) {
      throw WeftException.from(failure);
    } catch (InterruptedException interrupted) {
      throw cancelled(interrupted);
    }
  }

  /** Waits for a future, and returns whether it succeeded or failed in time. */
  static boolean endsWithin(CompletableFuture<?> future, Duration time) {
    try {
      future.get(time.toNanos(), TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException | TimeoutException _) {
      return future.isDone();
    } catch (InterruptedException interrupted) {
      throw cancelled(interrupted);
    }
  }

  /** Waits until a change of the cluster makes a condition true, but no longer than a time. */
  static void until(ClusterView cluster, Duration time, BooleanSupplier condition) {
    try {
      var _ = cluster.changes().await(time, condition);
    } catch (WeftException failure) {
      throw failure.getCause() instanceof InterruptedException interrupted
          ? cancelled(interrupted)
          : failure;
    }
  }

  private static WeftException cancelled(InterruptedException interrupted) {
    Thread.currentThread().interrupt();
    return new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The query was cancelled", interrupted);
  }
}
