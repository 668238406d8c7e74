package dev.weft.initiator.insert;

import dev.weft.ckbridge.input.Cancellation;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.DoubleConsumer;

/** Has nodes work through their steps, each one at a time and all side by side. */
public final class NodeSteps {
  private NodeSteps() {}

  /**
   * Returns when all have ended, or throws the first failure. No step begins after that.
   *
   * @param progress is told the share of the steps that have ended, on any thread
   */
  public static <N, S> void run(
      Map<N, ? extends List<S>> steps,
      BiFunction<N, S, CompletableFuture<?>> start,
      Cancellation cancellation,
      DoubleConsumer progress) {
    int all = steps.values().stream().mapToInt(List::size).sum();
    AtomicInteger ended = new AtomicInteger();
    CompletableFuture<Void> outcome = new CompletableFuture<>();
    progress.accept(0);
    steps.forEach(
        (node, own) -> {
          CompletableFuture<?> done = CompletableFuture.completedFuture(true);
          for (S step : own) {
            done =
                done.thenCompose(
                    _ ->
                        outcome.isDone()
                            ? outcome
                            : start
                                .apply(node, step)
                                .thenRun(
                                    () -> {
                                      progress.accept((double) ended.incrementAndGet() / all);
                                      if (ended.get() == all) {
                                        outcome.complete(null);
                                      }
                                    }));
          }
          var _ =
              done.whenComplete(
                  (_, failure) -> {
                    if (failure != null) {
                      outcome.completeExceptionally(failure);
                    }
                  });
        });
    try {
      if (all > 0) {
        cancellation.await(outcome);
      }
    } finally {
      outcome.cancel(false);
    }
  }
}
