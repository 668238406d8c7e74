package dev.weft.initiator.watch;

import com.google.common.base.Suppliers;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.plan.message.WatchRequest;
import dev.weft.shuffle.Messenger;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** One node's figures for Prometheus. The counters are of its own clients' statements. */
public final class Metrics {

  private final Messenger messenger;
  private final ZooKeeperCluster cluster;
  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Counter queries =
      Counter.builder()
          .name("weft_queries_total")
          .help("Statements that have ended")
          .labelNames("engine", "state")
          .withoutExemplars()
          .register(registry);
  private final Histogram seconds =
      Histogram.builder()
          .name("weft_query_seconds")
          .help("From a statement's arrival to its last byte")
          .labelNames("engine")
          .classicOnly()
          .classicExponentialUpperBounds(0.002, 4, 10)
          .withoutExemplars()
          .register(registry);
  private final Map<Counter, ToLongFunction<QueryProfile.Totals>> totals =
      Map.of(
          counter("weft_scanned_rows_total", "Rows that ClickHouse read from tables"),
          QueryProfile.Totals::scannedRows,
          counter("weft_scanned_bytes_total", "Their bytes, uncompressed"),
          QueryProfile.Totals::scannedBytes,
          counter("weft_written_rows_total", "Rows that were inserted"),
          QueryProfile.Totals::writtenRows,
          counter("weft_shuffled_bytes_total", "Bytes that stages sent to other nodes"),
          QueryProfile.Totals::shuffledBytes,
          counter("weft_spilled_bytes_total", "Bytes that operators put on disk"),
          QueryProfile.Totals::spilledBytes);

  /** A node that nobody watches never loads the JVM's management classes. */
  private final Supplier<ProcessGauges> whole = Suppliers.memoize(this::addGauges);

  public Metrics(Messenger messenger, ZooKeeperCluster cluster) {
    this.messenger = messenger;
    this.cluster = cluster;
  }

  public void count(QueryProfile query) {
    String engine = query.onClickHouse() ? "clickhouse" : "weft";
    queries.labelValues(engine, query.state().name().toLowerCase(Locale.ROOT)).inc();
    seconds.labelValues(engine).observe(query.nanos() / 1e9);
    totals.forEach(
        (counter, figure) -> counter.inc(Math.max(0, figure.applyAsLong(query.totals()))));
  }

  public byte[] scrape() throws IOException {
    return whole.get().scrape();
  }

  private ProcessGauges addGauges() {
    ProcessGauges gauges = new ProcessGauges(registry, cluster);
    gauges.add(
        "weft_connections",
        "Open client connections",
        () -> own(new WatchRequest.Clients()).connections());
    gauges.add(
        "weft_running_queries",
        "Statements that run",
        () -> own(new WatchRequest.Clients()).running());
    gauges.add(
        "weft_queued_queries",
        "Statements that wait in a resource group",
        () -> own(new WatchRequest.Clients()).queued());
    gauges.add("weft_slots", "Threads for operators", () -> own(new WatchRequest.Load()).slots());
    gauges.add(
        "weft_busy_slots",
        "Those that compute now",
        () -> own(new WatchRequest.Load()).busySlots());
    gauges.add(
        "weft_query_memory_bytes",
        "What operators hold",
        () -> own(new WatchRequest.Load()).queryBytes());
    gauges.add(
        "weft_query_memory_limit_bytes",
        "What they may hold",
        () -> own(new WatchRequest.Load()).queryLimit());
    return gauges;
  }

  private <R extends Reply> R own(Request<R> request) {
    return messenger.send(messenger.address(), request).join();
  }

  private Counter counter(String name, String help) {
    return Counter.builder().name(name).help(help).withoutExemplars().register(registry);
  }
}
