package dev.weft.initiator.dispatch;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.settings.Settings;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** Enforces {@code max_execution_time}. */
public final class TimeLimit {
  private TimeLimit() {}

  /** Starts the timer, which calls {@code cancel} unless {@code end} completes first. */
  public static void start(
      Settings settings, CompletableFuture<?> end, Consumer<WeftException> cancel) {
    Duration limit = settings.get(Settings.MAX_EXECUTION_TIME);
    if (limit.isZero()) {
      return;
    }
    String message =
        "The query ran longer than max_execution_time, "
            + settings.text(Settings.MAX_EXECUTION_TIME)
            + " s";
    // Completing the copy, as the end does, removes the timer.
    var _ =
        end.copy()
            .orTimeout(limit.toNanos(), TimeUnit.NANOSECONDS)
            .whenComplete(
                (_, late) -> {
                  if (late instanceof TimeoutException) {
                    cancel.accept(new WeftException(ErrorCode.TIMEOUT_EXCEEDED, message));
                  }
                });
  }
}
