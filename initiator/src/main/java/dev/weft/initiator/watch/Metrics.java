package dev.weft.initiator.watch;

import com.google.common.base.Suppliers;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.plan.message.WatchRequest;
import dev.weft.shuffle.Messenger;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmThreadsMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** One node's figures for Prometheus. The counters are of its own clients' statements. */
public final class Metrics {
  private static final PrometheusTextFormatWriter FORMAT = PrometheusTextFormatWriter.create();

  private final Messenger messenger;
  private final ClusterView cluster;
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
          counter("weft_scanned_rows_total", "Rows that scans gave to stages"),
              QueryProfile.Totals::scannedRows,
          counter("weft_written_rows_total", "Rows that were inserted"),
              QueryProfile.Totals::writtenRows,
          counter("weft_shuffled_bytes_total", "Bytes that stages sent to other nodes"),
              QueryProfile.Totals::shuffledBytes,
          counter("weft_spilled_bytes_total", "Bytes that operators put on disk"),
              QueryProfile.Totals::spilledBytes);

  /** A node that nobody watches never loads the JVM's management classes. */
  private final Supplier<PrometheusRegistry> whole = Suppliers.memoize(this::addGauges);

  public Metrics(Messenger messenger, ClusterView cluster) {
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

  public String contentType() {
    return FORMAT.getContentType();
  }

  public byte[] scrape() throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    FORMAT.write(text, whole.get().scrape());
    return text.toByteArray();
  }

  private PrometheusRegistry addGauges() {
    gauge(
        "weft_connections",
        "Open client connections",
        () -> own(new WatchRequest.Clients()).connections());
    gauge(
        "weft_running_queries",
        "Statements that run",
        () -> own(new WatchRequest.Clients()).running());
    gauge(
        "weft_queued_queries",
        "Statements that wait in a resource group",
        () -> own(new WatchRequest.Clients()).queued());
    gauge("weft_slots", "Threads for operators", () -> own(new WatchRequest.Load()).slots());
    gauge(
        "weft_busy_slots",
        "Those that compute now",
        () -> own(new WatchRequest.Load()).busySlots());
    gauge(
        "weft_query_memory_bytes",
        "What operators hold",
        () -> own(new WatchRequest.Load()).queryBytes());
    gauge(
        "weft_query_memory_limit_bytes",
        "What they may hold",
        () -> own(new WatchRequest.Load()).queryLimit());
    gauge(
        "weft_nodes", "Nodes of the cluster, live or not", () -> cluster.catalog().nodes().size());
    gauge("weft_live_nodes", "Nodes that hold a lease", () -> cluster.liveNodes().size());
    gauge("weft_live_masters", "Masters that hold a lease", () -> cluster.liveMasters().size());
    gauge(
        "weft_moving_buckets",
        "Moves that are under way",
        () -> cluster.catalog().layout().moves().size());
    gauge(
        "weft_catalog_version",
        "The newest catalog version that this node has seen",
        () -> cluster.catalog().version());
    JvmMemoryMetrics.builder().register(registry);
    JvmGarbageCollectorMetrics.builder().register(registry);
    JvmThreadsMetrics.builder().register(registry);
    ProcessMetrics.builder().register(registry);
    return registry;
  }

  private <R extends Reply> R own(Request<R> request) {
    return messenger.send(messenger.address(), request).join();
  }

  private Counter counter(String name, String help) {
    return Counter.builder().name(name).help(help).withoutExemplars().register(registry);
  }

  private void gauge(String name, String help, LongSupplier value) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .callback(report -> report.call((double) value.getAsLong()))
        .register(registry);
  }
}
