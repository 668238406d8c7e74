package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ckbridge.server.RigLayout;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestServers;
import dev.weft.ittests.servers.ObjectServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills, freezes and cuts off nodes and masters under {@link Traffic}, a node and a master at a
 * time. {@code -Dchaos.seed} picks other faults, and {@code -Dchaos.faults} sets their number in
 * each long run.
 */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class ChaosTest {
  private static final long SEED = Long.getLong("chaos.seed", 1);
  private static final int LONG_RUN = Integer.getInteger("chaos.faults", 100);

  private static final List<String> ROLES = List.of("node-", "master-");

  @TempDir Path folder;

  @Test
  void briefly() throws Exception {
    run(Fleet.embedded(folder), true, List.of("node-"), 3);
  }

  @Tag("full")
  @Test
  void embedded() throws Exception {
    run(Fleet.embedded(folder, "--masters", "3"), true, ROLES, LONG_RUN);
  }

  @Tag("full")
  @Test
  void attached() throws Exception {
    try (TestServers servers = new TestServers(folder.resolve("servers"))) {
      run(
          new Fleet(
              LocalCluster.attach(
                  folder.resolve("weft"),
                  servers.url(2),
                  RigLayout.CLUSTER,
                  3,
                  "--node-heap",
                  "512m",
                  "--masters",
                  "3")),
          false,
          ROLES,
          LONG_RUN);
    }
  }

  @Tag("full")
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
          LONG_RUN);
    }
  }

  private static void run(Fleet fleet, boolean atomic, List<String> roles, int faults)
      throws Exception {
    try (fleet;
        Traffic traffic = new Traffic(fleet, atomic, 3, SEED)) {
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
                                Thread.sleep(500 + random.nextInt(1500));
                                harm(fleet, role + random.nextInt(3), fault % 3, random);
                              }
                            })
                        .doesNotThrowAnyException(),
                work -> Thread.ofPlatform().start(work)));
      }
      CompletableFuture.allOf(harming.toArray(CompletableFuture<?>[]::new)).join();
      System.out.println("Under " + faults + " faults: " + traffic.finish());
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
