package dev.weft.initiator.dispatch;

import static java.util.Objects.requireNonNull;

import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.ScanId;
import dev.weft.plan.settings.Settings;
import dev.weft.shuffle.Messenger;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Decides which tasks of an optional scan contribute to a partial answer: the first ones to reach
 * {@code mpp_min_scan_percent}. Safe for many threads.
 */
final class ScanQuorum {
  /** One scan's splits. */
  private static final class Tally {
    final List<QueryRequest.Task> tasks;
    final int all;
    final Set<Integer> undecided = new HashSet<>();
    int counted;
    int lost;

    Tally(List<QueryRequest.Task> tasks) {
      this.tasks = tasks;
      all = tasks.stream().mapToInt(task -> task.splits().size()).sum();
      lost = tasks.stream().mapToInt(task -> task.absent().size()).sum();
      IntStream.range(0, tasks.size()).forEach(undecided::add);
    }

    int percent(int splits) {
      return 100 * splits / all;
    }
  }

  private final String query;
  private final long least;
  private final Messenger messenger;
  private final Map<ScanId, Tally> tallies = new HashMap<>();

  ScanQuorum(QueryRequest.Run run, Messenger messenger) {
    this.query = run.query();
    this.least = run.session().settings().get(Settings.MIN_SCAN_PERCENT);
    this.messenger = messenger;
    run.schedule()
        .optional()
        .forEach(scan -> tallies.put(scan, new Tally(run.tasks().get(scan.stage()))));
  }

  /** Records the end of a task's scan, and returns whether its rows are needed. */
  synchronized boolean ended(QueryRequest.ScanEnded news) {
    Tally tally = requireNonNull(tallies.get(news.scan()));
    if (!tally.undecided.remove(news.task())) {
      return false;
    }
    int splits = tally.tasks.get(news.task()).present().size();
    if (!news.read()) {
      tally.lost += splits;
      return tally.percent(tally.all - tally.lost) < least;
    }
    tally.counted += splits;
    if (tally.percent(tally.counted) >= least) {
      List<NodeAddress> late =
          tally.undecided.stream().map(task -> tally.tasks.get(task).node()).toList();
      tally.lost = tally.all - tally.counted;
      tally.undecided.clear();
      var _ = messenger.sendAll(late, new QueryRequest.DropScan(query, news.scan()));
    }
    return true;
  }

  /** The least share of any scan that has not been given up, rounded down. */
  synchronized int percent() {
    return tallies.values().stream()
        .mapToInt(tally -> tally.percent(tally.all - tally.lost))
        .min()
        .orElse(100);
  }
}
