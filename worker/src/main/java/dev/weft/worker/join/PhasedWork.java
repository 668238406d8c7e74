package dev.weft.worker.join;

import dev.weft.worker.pipeline.Step;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Jobs that any number of threads share, in phases. A phase's jobs are made once all earlier ones
 * have ended. After a job fails, no later phase starts, and the other threads wait until the query
 * stops them.
 */
final class PhasedWork {
  private final Iterator<Supplier<List<Runnable>>> phases;
  private final Deque<Runnable> unclaimed = new ArrayDeque<>();
  private CompletableFuture<Void> phaseEnded = new CompletableFuture<>();
  private int running;

  PhasedWork(List<Supplier<List<Runnable>>> phases) {
    this.phases = phases.iterator();
  }

  /**
   * Runs one job, if one is free. Returns the end once all have ended, and their effects are then
   * visible.
   */
  Step work() {
    Runnable job;
    synchronized (this) {
      while (unclaimed.isEmpty() && running == 0 && phases.hasNext()) {
        // Making the jobs counts as one, which never ends if it fails.
        running++;
        unclaimed.addAll(phases.next().get());
        running--;
      }
      job = unclaimed.poll();
      if (job == null) {
        return running == 0 ? Step.END : new Step.Wait(phaseEnded);
      }
      running++;
    }
    job.run();
    CompletableFuture<Void> waiting;
    synchronized (this) {
      if (--running > 0 || !unclaimed.isEmpty()) {
        return Step.AGAIN;
      }
      waiting = phaseEnded;
      phaseEnded = new CompletableFuture<>();
    }
    waiting.complete(null);
    return Step.AGAIN;
  }
}
