package dev.weft.worker.scan.objectstore;

import com.google.common.collect.Comparators;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.PrefetchedStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a second attempt at a statement overtake the first, until that has given a row. */
final class HedgedRequest {
  private static final Logger LOG = LoggerFactory.getLogger(HedgedRequest.class);

  /** The other node begins with a cold cache, so it is asked only once the first is far behind. */
  private static final Duration LEAST_WAIT = Duration.ofSeconds(1);

  private static final int TIMES_LATE = 2;

  private HedgedRequest() {}

  /**
   * Gives the rows of the attempt that is the first to have enough of them. If the second fails,
   * the first goes on.
   *
   * @param stop fails the first
   * @param lagging done when the first has fallen behind its peers
   * @param second is given what is done when it is no longer wanted
   */
  static BlockStream run(
      BlockStream first,
      Runnable stop,
      CompletableFuture<Void> lagging,
      Function<CompletableFuture<?>, BlockStream> second) {
    long start = System.nanoTime();
    CompletableFuture<BlockStream> chosen = new CompletableFuture<>();
    CompletableFuture<Void> beaten = new CompletableFuture<>();
    var _ =
        lagging.thenRun(
            () -> {
              Duration wait =
                  Comparators.max(
                      LEAST_WAIT,
                      Duration.ofNanos(System.nanoTime() - start).multipliedBy(TIMES_LATE));
              var _ =
                  CompletableFuture.runAsync(
                          () -> overtake(chosen, stop, () -> second.apply(beaten)),
                          job -> Pools.BLOCKING.schedule(wait, job))
                      .exceptionally(
                          failure -> {
                            if (!beaten.isDone()) {
                              LOG.warn(
                                  "No other node could read for this one: {}",
                                  WeftException.from(failure).getMessage());
                            }
                            return null;
                          });
            });
    try {
      BlockStream held = new PrefetchedStream(first, PrefetchedStream.RACE_BYTES);
      if (chosen.complete(held)) {
        beaten.complete(null);
      } else {
        held.close();
      }
    } catch (RuntimeException | Error failure) {
      if (chosen.completeExceptionally(failure)) {
        beaten.complete(null);
        throw failure;
      }
    } finally {
      lagging.cancel(false);
    }
    return chosen.join();
  }

  private static void overtake(
      CompletableFuture<BlockStream> chosen, Runnable stop, Supplier<BlockStream> attempt) {
    if (!chosen.isDone()) {
      BlockStream held = new PrefetchedStream(attempt.get(), PrefetchedStream.RACE_BYTES);
      if (chosen.complete(held)) {
        stop.run();
      } else {
        held.close();
      }
    }
  }
}
