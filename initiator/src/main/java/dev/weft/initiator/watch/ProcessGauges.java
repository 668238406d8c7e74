package dev.weft.initiator.watch;

import dev.weft.catalog.store.ZooKeeperCluster;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmThreadsMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.LongSupplier;

/**
 * The metrics that masters and nodes both have: the cluster as the process sees it, and its JVM.
 */
public final class ProcessGauges {
  private static final PrometheusTextFormatWriter FORMAT = PrometheusTextFormatWriter.create();
  public static final String CONTENT_TYPE = FORMAT.getContentType();

  private final PrometheusRegistry registry;

  /** It loads the JVM's management classes, so make it only when it is first needed. */
  public ProcessGauges(PrometheusRegistry registry, ZooKeeperCluster cluster) {
    this.registry = registry;
    add("weft_nodes", "Nodes of the cluster, live or not", () -> cluster.catalog().nodes().size());
    add("weft_live_nodes", "Nodes that hold a lease", () -> cluster.liveNodes().size());
    add(
        "weft_live_masters",
        "Masters that hold a lease, or 0 without ZooKeeper",
        () -> cluster.isConnected() ? cluster.liveMasters().size() : 0);
    add(
        "weft_moving_buckets",
        "Moves that are under way",
        () -> cluster.catalog().layout().moves().size());
    add(
        "weft_catalog_version",
        "The newest catalog version that this process has seen",
        () -> cluster.catalog().version());
    JvmMemoryMetrics.builder().register(registry);
    JvmGarbageCollectorMetrics.builder().register(registry);
    JvmThreadsMetrics.builder().register(registry);
    ProcessMetrics.builder().register(registry);
  }

  /** Those of a master. */
  public static ProcessGauges ofMaster(ZooKeeperCluster cluster, String name) {
    ProcessGauges gauges = new ProcessGauges(new PrometheusRegistry(), cluster);
    gauges.add(
        "weft_master_leads",
        "1 on the master that carries out DDL",
        () ->
            cluster.isConnected()
                    && cluster.leader().filter(leader -> leader.name().equals(name)).isPresent()
                ? 1
                : 0);
    return gauges;
  }

  void add(String name, String help, LongSupplier value) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .callback(report -> report.call((double) value.getAsLong()))
        .register(registry);
  }

  /** All of the registry's metrics. */
  public byte[] scrape() throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    FORMAT.write(text, registry.scrape());
    return text.toByteArray();
  }
}
