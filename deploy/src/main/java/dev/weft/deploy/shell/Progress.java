package dev.weft.deploy.shell;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weft.bench.client.HttpSql;
import dev.weft.bench.client.ProgressBar;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;

/** Draws a statement's progress, until it is closed. */
final class Progress implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final ObjectMapper JSON = new ObjectMapper();

  /** What one drawing shows. */
  record Step(long done, long whole, String label) {}

  private final ProgressBar bar = new ProgressBar(System.err);
  private volatile boolean closed;

  Progress(Callable<Step> source) {
    if (ProgressBar.isOnTerminal()) {
      Thread.ofVirtual().name("progress").start(() -> follow(source));
    }
  }

  /** A query's progress: the share of its tasks that have ended, from the console's API. */
  static Step ofQuery(HttpSql node, String queryId) throws IOException {
    JsonNode query =
        JSON.readTree(node.text(node.request("console/api/query", Map.of("query_id", queryId))))
            .path("query");
    JsonNode totals = query.path("totals");
    long rows = totals.path("scannedRows").asLong(-1);
    return new Step(
        totals.path("endedTasks").asLong(),
        totals.path("tasks").asLong(),
        String.format(Locale.ROOT, "%.1f s, ", query.path("nanos").asLong() / 1e9)
            + (rows < 0 || query.path("state").asText().equals("QUEUED")
                ? query.path("state").asText().toLowerCase(Locale.ROOT)
                : String.format(Locale.ROOT, "%,d rows scanned", rows)));
  }

  private void follow(Callable<Step> source) {
    try {
      for (Thread.sleep(PAUSE); !closed; Thread.sleep(PAUSE)) {
        draw(source.call());
      }
    } catch (Exception _) {
      // The statement itself reports what is wrong.
      close();
    }
  }

  private synchronized void draw(Step step) {
    if (!closed) {
      bar.show(step.done(), step.whole(), step.label());
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    bar.clear();
  }
}
