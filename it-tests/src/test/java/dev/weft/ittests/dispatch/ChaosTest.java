package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.collect.Multiset;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestServers;
import dev.weft.ittests.servers.ObjectServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills, freezes and cuts off nodes and masters under {@link Traffic}, a node and a master at a
 * time, or harms their folders. {@code -Dchaos.seed} picks other faults, and {@code -Dchaos.faults}
 * sets their number in each long run.
 */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class ChaosTest {
  private static final long SEED = Long.getLong("chaos.seed", 1);
  private static final int LONG_RUN = Integer.getInteger("chaos.faults", 100);

  private static final List<String> ROLES = List.of("node-", "master-");

  /** So many must succeed after every second fault. */
  private static final int INSERTS = 40;

  /** Fewer, since there they go on while a node is away. */
  private static final int INSERTS_ON_STORE = 10;

  @TempDir Path folder;

  @Tag("full")
  @Tag("failover")
  @Test
  void briefly() throws Exception {
    run(Fleet.embedded(folder), true, List.of("node-"), 3, INSERTS);
  }

  @Tag("full")
  @Tag("chaos")
  @Test
  void embedded() throws Exception {
    run(Fleet.embedded(folder, "--masters", "3"), true, ROLES, LONG_RUN, INSERTS);
  }

  @Tag("full")
  @Tag("chaos-attached")
  @Test
  void attached() throws Exception {
    try (TestServers servers = new TestServers(folder.resolve("servers"))) {
      run(
          new Fleet(
              LocalCluster.attach(
                  folder.resolve("weft"),
                  servers.url(2),
                  TestClusterLayout.CLUSTER,
                  3,
                  "--node-heap",
                  "512m",
                  "--masters",
                  "3")),
          false,
          ROLES,
          LONG_RUN,
          INSERTS);
    }
  }

  @Tag("full")
  @Tag("chaos-storage")
  @Test
  void onSharedStorage() throws Exception {
    try (ObjectServer store = new ObjectServer(folder.resolve("store"))) {
      run(
          Fleet.onStore(
              folder.resolve("weft"),
              3,
              store.url("chaos"),
              "--masters",
              "3",
              "--set",
              "storage_sweep_seconds=10"),
          true,
          ROLES,
          LONG_RUN,
          INSERTS_ON_STORE);
    }
  }

  /**
   * Any answer must be right or an error. What fails is mended with the files that the process had,
   * so in the end no row may be missing.
   */
  @Tag("full")
  @Tag("damage")
  @Test
  void withDamagedAndOldFolders() throws Exception {
    try (Fleet fleet = Fleet.embedded(folder);
        Traffic traffic = new Traffic(fleet, true, 3, SEED)) {
      Random random = new Random(SEED);
      Map<String, Path> old = new HashMap<>();
      for (int fault = 0; fault < LONG_RUN / 4; fault++) {
        traffic.awaitInserts(8);
        if (fault % 6 == 0) {
          outdateMaster(fleet, old);
        } else {
          damageNode(fleet, traffic, "node-" + random.nextInt(3), old, random);
        }
      }
      assertThat(traffic.failures()).anyMatch(failure -> failure.contains("CORRUPTED_DATA"));
      System.out.println("Under damage: " + traffic.finish());
      assertThat(fleet.internalErrors()).isEmpty();
    }
  }

  /** The map has the folder that each process had at its last fault. */
  private static void damageNode(
      Fleet fleet, Traffic traffic, String node, Map<String, Path> old, Random random)
      throws Exception {
    Folders folders = new Folders(fleet);
    fleet.kill(node);
    Path sound = folders.copy(node);
    Path earlier = old.put(node, sound);
    Path damaged = earlier == null || random.nextInt(3) > 0 ? folders.damage(node, random) : null;
    if (damaged == null) {
      folders.putBack(node, earlier);
    }
    fleet.revive(node);
    Thread.sleep(2_000);

    if (!IntStream.range(0, 3).allMatch(traffic::isAllServedBy)) {
      fleet.kill(node);
      if (damaged == null) {
        folders.putBack(node, sound);
      } else {
        folders.mend(node, damaged, sound);
      }
      fleet.revive(node);
    }
    Eventually.until(
        "all is served after " + damaged,
        () -> IntStream.range(0, 3).allMatch(traffic::isAllServedBy));
  }

  private static void outdateMaster(Fleet fleet, Map<String, Path> old) throws Exception {
    Folders folders = new Folders(fleet);
    fleet.run(0, "CREATE DATABASE `" + UUID.randomUUID() + "`");
    fleet.kill("master");
    Path sound = folders.copy("master");
    Path earlier = old.put("master", sound);
    if (earlier == null) {
      fleet.revive("master");
      return;
    }

    List<String> nodes = List.of("node-0", "node-1", "node-2");
    for (String node : nodes) {
      fleet.kill(node);
    }
    folders.putBack("master", earlier);
    fleet.revive("master");
    for (String node : nodes) {
      assertThat(fleet.refusal(node)).contains("catalog is older");
    }
    fleet.kill("master");
    folders.putBack("master", sound);
    fleet.revive("master");
    for (String node : nodes) {
      fleet.revive(node);
    }
  }

  private static void run(
      Fleet fleet, boolean atomic, List<String> roles, int faults, int insertsBetween)
      throws Exception {
    try (fleet;
        Traffic traffic = new Traffic(fleet, atomic, 3, SEED)) {
      if (atomic) {
        traffic.changeTables(SEED);
      }
      List<CompletableFuture<Void>> harming = new ArrayList<>();
      for (String role : roles) {
        Random random = new Random(SEED + role.length());
        harming.add(
            CompletableFuture.runAsync(
                () ->
                    assertThatCode(
                            () -> {
                              for (int fault = 0; fault < faults / roles.size(); fault++) {
                                traffic.check();
                                if (fault % 2 == 0) {
                                  // With one copy of each bucket, faults without a pause would let
                                  // little succeed.
                                  traffic.awaitInserts(insertsBetween);
                                }
                                Thread.sleep(500 + random.nextInt(1500));
                                harm(fleet, role + random.nextInt(3), fault % 3, random);
                              }
                            })
                        .doesNotThrowAnyException(),
                work -> Thread.ofPlatform().start(work)));
      }
      CompletableFuture.allOf(harming.toArray(CompletableFuture<?>[]::new)).join();
      Multiset<String> outcomes = traffic.finish();
      System.out.println("Under " + faults + " faults: " + outcomes);
      if (atomic && faults >= 20) {
        assertThat(outcomes)
            .contains("DELETE succeeded", "redistribution succeeded", "ALTER succeeded");
      }
      assertThat(fleet.internalErrors()).isEmpty();
    }
  }

  /** One freeze in four outlasts a lease. */
  private static void harm(Fleet fleet, String name, int kind, Random random) throws Exception {
    switch (kind) {
      case 0 -> {
        fleet.kill(name);
        fleet.revive(name);
      }
      case 1 -> {
        fleet.freeze(name);
        Thread.sleep(random.nextInt(4) == 0 ? 8_000 : random.nextInt(3_000));
        fleet.thaw(name);
      }
      default -> Eventually.until("a connection of " + name + " is cut", () -> fleet.cut(name) > 0);
    }
  }
}
