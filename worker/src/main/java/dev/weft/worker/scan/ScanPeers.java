package dev.weft.worker.scan;

import dev.weft.block.concurrent.Pools;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.ScanId;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * What a query's scans on this node tell, and are told by, those on the other nodes. Safe for many
 * threads.
 */
public final class ScanPeers {
  /** A scan that has its answer by then costs no message. */
  private static final Duration FIRST_LOOK = Duration.ofMillis(150);

  /**
   * A scan lags once it has taken so many times as long as when half its peers were seen to be
   * done.
   */
  private static final double LAG = 1.25;

  private static final int MOST_ASKED = 4;

  private final QueryRequest.Run run;
  private final Messenger messenger;
  private final Set<ScanId> answered = ConcurrentHashMap.newKeySet();
  private final Map<ScanId, CompletableFuture<Boolean>> verdicts = new ConcurrentHashMap<>();

  public ScanPeers(QueryRequest.Run run, Messenger messenger) {
    this.run = run;
    this.messenger = messenger;
  }

  public boolean hasAnswer(ScanId scan) {
    return answered.contains(scan);
  }

  /** Whether the rows of an optional scan are needed. */
  public CompletableFuture<Boolean> verdict(ScanId scan) {
    return verdicts.computeIfAbsent(scan, _ -> new CompletableFuture<>());
  }

  public Member of(ScanId scan, int task) {
    return new Member(scan, task);
  }

  /** One task's scan. */
  public final class Member {
    private final ScanId scan;
    private final int task;

    private Member(ScanId scan, int task) {
      this.scan = scan;
      this.task = task;
    }

    int task() {
      return task;
    }

    int tasks() {
      return run.tasks().get(scan.stage()).size();
    }

    boolean isOptional() {
      return run.schedule().optional().contains(scan);
    }

    CompletableFuture<Boolean> verdict() {
      return ScanPeers.this.verdict(scan);
    }

    /** Asks for the verdict, and waits for it. */
    boolean isNeeded(boolean read) {
      boolean needed =
          messenger
              .send(run.initiator(), new QueryRequest.ScanEnded(run.query(), scan, task, read))
              .join()
              .value();
      if (read || !needed) {
        verdict().complete(needed);
      }
      return needed;
    }

    void markAnswered() {
      answered.add(scan);
    }

    /**
     * Done if a statement that starts now falls behind the same one on other nodes. Completing it
     * ends the watch.
     */
    CompletableFuture<Void> watch() {
      CompletableFuture<Void> lagging = new CompletableFuture<>();
      List<QueryRequest.Task> tasks = run.tasks().get(scan.stage());
      List<NodeAddress> peers =
          IntStream.range(1, Math.min(tasks.size(), MOST_ASKED + 1))
              .mapToObj(step -> tasks.get((task + step) % tasks.size()).node())
              .toList();
      long start = System.nanoTime();
      if (!peers.isEmpty()) {
        after(FIRST_LOOK.toNanos(), () -> look(peers, start, lagging));
      }
      return lagging;
    }

    private void look(List<NodeAddress> peers, long start, CompletableFuture<Void> lagging) {
      if (lagging.isDone()) {
        return;
      }
      var _ =
          messenger.sendAll(peers, new QueryRequest.Answered(run.query(), scan)).stream()
              .map(reply -> reply.handle((flag, _) -> flag != null && flag.value() ? 1 : 0))
              .reduce((some, next) -> some.thenCombine(next, Integer::sum))
              .orElseThrow()
              .thenAccept(
                  done -> {
                    long elapsed = System.nanoTime() - start;
                    if (2 * done >= peers.size()) {
                      after((long) ((LAG - 1) * (double) elapsed), () -> lagging.complete(null));
                    } else {
                      after(elapsed / 16, () -> look(peers, start, lagging));
                    }
                  });
    }

    private static void after(long nanos, Runnable step) {
      Pools.TIMER.schedule(Duration.ofNanos(nanos), step);
    }
  }
}
