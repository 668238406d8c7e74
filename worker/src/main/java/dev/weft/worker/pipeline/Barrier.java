package dev.weft.worker.pipeline;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs an operator in two phases, where no lane starts the second before all have ended the first.
 */
public final class Barrier {
  private final Supplier<Operator> second;
  private final Runnable onClose;
  private final AtomicInteger inFirstPhase;
  private final AtomicInteger open;

  /**
   * False if a lane was closed in the first phase. The rows are then unwanted or the query has
   * failed, and a second phase would give wrong ones.
   */
  private final CompletableFuture<Boolean> passed = new CompletableFuture<>();

  private Barrier(int lanes, Supplier<Operator> second, Runnable onClose) {
    this.second = second;
    this.onClose = onClose;
    inFirstPhase = new AtomicInteger(lanes);
    open = new AtomicInteger(lanes);
  }

  /**
   * Returns lanes that each give the rows of both of their phases. Each needs a driver of its own.
   *
   * @param onClose frees what the lanes share, once all have closed
   */
  public static List<Operator> between(
      List<Operator> first, Supplier<Operator> second, Runnable onClose) {
    Barrier barrier = new Barrier(first.size(), second, onClose);
    return first.stream().<Operator>map(lane -> barrier.new Lane(lane)).toList();
  }

  private final class Lane implements Operator {
    /** Null between the phases. */
    private @Nullable Operator phase;

    private boolean arrived;

    Lane(Operator first) {
      phase = first;
    }

    @Override
    public Step next() {
      Operator running = phase;
      if (running == null) {
        if (!passed.isDone()) {
          return new Step.Wait(passed);
        }
        if (!passed.join()) {
          return Step.END;
        }
        phase = second.get();
        return Step.AGAIN;
      }
      Step step = running.next();
      if (arrived || !(step instanceof Step.End)) {
        return step;
      }
      phase = null;
      running.close();
      arrived = true;
      if (inFirstPhase.decrementAndGet() == 0) {
        passed.complete(true);
      }
      return Step.AGAIN;
    }

    @Override
    public void close() {
      if (!arrived) {
        passed.complete(false);
      }
      try {
        if (phase != null) {
          phase.close();
        }
      } finally {
        if (open.decrementAndGet() == 0) {
          onClose.run();
        }
      }
    }
  }
}
