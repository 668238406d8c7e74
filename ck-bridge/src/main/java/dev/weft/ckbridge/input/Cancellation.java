package dev.weft.ckbridge.input;

import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.WeftException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Lets another thread stop an INSERT or a reader, whatever it is waiting for. */
public final class Cancellation {
  private final CompletableFuture<WeftException> reason = new CompletableFuture<>();
  private volatile CompletableFuture<?> waiting = CompletableFuture.completedFuture(true);
  private volatile boolean tooLate;

  public void cancel(WeftException error) {
    if (!tooLate && reason.complete(error)) {
      waiting.completeExceptionally(error);
    }
  }

  // The actions only wake the statement's thread, which reports the reason.
  @SuppressWarnings("FutureReturnValueIgnored")
  public void onCancel(Consumer<WeftException> action) {
    reason.thenAccept(action);
  }

  public boolean isCancelled() {
    return reason.isDone();
  }

  public void check() {
    if (!tooLate && reason.isDone()) {
      throw reason.join();
    }
  }

  /**
   * The last cancellation point: after it, a cancel is ignored and the real outcome is reported.
   */
  public void checkFinally() {
    check();
    tooLate = true;
  }

  public void await(CompletableFuture<?> future) {
    CompletableFuture<?> wait = future.copy();
    waiting = wait;
    try {
      check();
      wait.join();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }

  /** Like {@link Signal#await(Duration, BooleanSupplier)}. */
  public boolean await(Signal changes, Duration timeout, BooleanSupplier condition) {
    onCancel(_ -> changes.signalAll());
    return changes.await(
        timeout,
        () -> {
          check();
          return condition.getAsBoolean();
        });
  }
}
