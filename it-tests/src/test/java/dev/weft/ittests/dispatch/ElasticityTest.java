package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.servers.ObjectServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A cluster grows from two nodes to four and back, under {@link Traffic}. */
@Tag("full")
@Tag("storage")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class ElasticityTest {
  /** Larger than any object that the traffic makes. */
  private static final long LARGE_BYTES = 200_000;

  private static final String LATEST = "SELECT count(*), sum(version) FROM latest FINAL";

  @TempDir Path folder;

  @Test
  void onLocalDisks() throws Exception {
    try (Fleet fleet = Fleet.embedded(folder, 2, Map.of(), Stream.of())) {
      fill(fleet);
      growAndShrink(fleet);
    }
  }

  @Test
  void onSharedStorageNoTableDataIsCopied() throws Exception {
    try (ObjectServer store = new ObjectServer(folder.resolve("store"));
        Fleet fleet = Fleet.onStore(folder.resolve("weft"), 2, store.url("elastic"))) {
      fill(fleet);
      Set<String> before =
          Maps.filterValues(store.objects("elastic"), size -> size > LARGE_BYTES).keySet();
      growAndShrink(fleet);
      assertThat(Maps.filterValues(store.objects("elastic"), size -> size > LARGE_BYTES).keySet())
          .isNotEmpty()
          .isEqualTo(before);
    }
  }

  @Test
  void aMoveOutlivesTheDeathOfEitherEnd() throws Exception {
    try (Fleet fleet = Fleet.embedded(folder, 3, Map.of(), Stream.of());
        ZooKeeperCluster view = fleet.view();
        Traffic traffic = new Traffic(fleet, true, 1, 3)) {
      for (String victim : List.of("node-2", "node-1")) {
        boolean draining = victim.equals("node-2");
        var _ =
            CompletableFuture.runAsync(
                () ->
                    fleet.ask(0, "SYSTEM " + (draining ? "DRAIN" : "UNDRAIN") + " NODE 'node-2'"));
        // Within the move, which a slower look could miss.
        while (view.latestCatalog().layout().isSettled()) {
          Thread.onSpinWait();
        }
        fleet.kill(victim);
        fleet.revive(victim);
        Eventually.until(
            "the move has been made", () -> counts(view).count("node-2") == (draining ? 0 : 2));
        traffic.awaitInserts(5);
      }
      traffic.finish();
      assertThat(fleet.internalErrors()).isEmpty();
    }
  }

  /** One table is large, and the other's rows depend on the order of its parts. */
  private static void fill(Fleet fleet) {
    fleet.run(
        0,
        "CREATE TABLE large (n UInt64, noise UInt64) ENGINE = MergeTree ORDER BY n SETTINGS buckets = 6");
    fleet.run(
        0,
        "INSERT INTO large SETTINGS use_mpp_engine = 0 SELECT number, sipHash64(number) FROM numbers(1000000)");
    fleet.run(
        0,
        "CREATE TABLE latest (n UInt64, version UInt64) ENGINE = ReplacingMergeTree ORDER BY n SETTINGS buckets = 6");
    for (int version = 12; version > 0; version--) {
      fleet.run(
          0,
          "INSERT INTO latest SETTINGS use_mpp_engine = 0 SELECT number, "
              + version
              + " FROM numbers(100)");
    }
  }

  private void growAndShrink(Fleet fleet) throws Exception {
    try (ZooKeeperCluster view = fleet.view();
        Traffic traffic = new Traffic(fleet, true, 2, 1)) {
      traffic.awaitInserts(10);
      fleet.add(2);
      fleet.add(3);
      Eventually.until(
          "four nodes share the buckets",
          () ->
              counts(view).elementSet().size() == 4
                  && counts(view).entrySet().stream().allMatch(node -> node.getCount() <= 2));
      traffic.awaitInserts(10);
      for (int node = 0; node < 4; node++) {
        assertThat(traffic.isServedBy(node)).isTrue();
        assertThat(fleet.run(node, LATEST)).isEqualTo("100\t100");
      }
      for (String node : List.of("node-3", "node-2")) {
        try (Command drain =
            new Command(
                folder, "drain", node, "--url", fleet.cluster.processes().httpUrl(0).toString())) {
          assertThat(drain.status()).as("%s", drain.lines()).isZero();
        }
        assertThat(counts(view)).doesNotContain(node);
        traffic.awaitInserts(5);
      }
      System.out.println("While growing and draining: " + traffic.finish());
      assertThat(traffic.failures()).isEmpty();
      fleet.stop("node-2");
      fleet.stop("node-3");
      Eventually.until(
          "the drained nodes have left", () -> view.latestCatalog().nodes().size() == 2);
      fleet.run(1, "INSERT INTO chaos.copies VALUES (0, 0)");
      assertThat(fleet.run(1, "SELECT count(*), sum(n) FROM large"))
          .isEqualTo("1000000\t499999500000");
      assertThat(fleet.run(1, LATEST)).isEqualTo("100\t100");
      fleet.run(0, "SYSTEM DRAIN NODE 'node-1'");
      assertThat(fleet.ask(0, "SYSTEM DRAIN NODE 'node-0'").text()).contains("last node");
      assertThat(fleet.internalErrors()).isEmpty();
    }
  }

  private static Multiset<String> counts(ZooKeeperCluster view) {
    return HashMultiset.create(view.latestCatalog().placement(6).owners());
  }
}
