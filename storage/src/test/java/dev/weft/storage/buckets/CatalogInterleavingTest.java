package dev.weft.storage.buckets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.catalog.store.EmbeddedZooKeeper;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.storage.simulation.Schedules;
import dev.weft.storage.simulation.SimulatedEngine;
import dev.weft.storage.simulation.Simulation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Queries and inserts run while their table is altered, truncated and moved, under seeded
 * schedules. A query sees exactly the rows committed up to its time, so no bucket is dropped under
 * it, and in the end no bucket or copy is left over.
 */
class CatalogInterleavingTest {
  @TempDir Path folder;
  private EmbeddedZooKeeper zooKeeper;
  private ZooKeeperCluster cluster;
  private int reads;

  @BeforeEach
  void start() {
    zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"), "127.0.0.1", 0);
    cluster = ZooKeeperCluster.connect(zooKeeper.connectString());
    cluster.store().update(draft -> draft.addNode(SimulatedNode.NAME, SimulatedNode.NAME));
  }

  @AfterEach
  void stop() {
    cluster.close();
    zooKeeper.close();
  }

  @Test
  void onAModelOfTheEngine() {
    int seeds = Integer.getInteger("schedules", 60);
    Schedules.sample(
        seeds,
        (simulation, random) -> run(simulation, SimulatedEngine.modelled(simulation), random));
    assertThat(reads).as("most queries are not refused").isGreaterThan(seeds * 12);
  }

  /** Shows that the model leaves out nothing on which the scenario depends. */
  @Test
  void onClickHouse() {
    try (EmbeddedEngine engine = EmbeddedEngine.open(folder.resolve("engine"), 2L << 30, 2)) {
      Schedules.sample(
          2,
          (simulation, random) ->
              run(simulation, SimulatedEngine.over(engine, simulation), random));
    }
  }

  private void run(Simulation simulation, SimulatedEngine engine, Random random) {
    try (SimulatedNode node = new SimulatedNode(simulation, engine, cluster)) {
      List<Runnable> changes = List.of(node::truncate, node::alter, node::move, node::move);
      List<CompletableFuture<?>> clients = new ArrayList<>();
      clients.add(
          client(
              simulation,
              random,
              "master",
              _ -> changes.get(random.nextInt(changes.size())).run()));
      for (int index = 0; index < 3; index++) {
        clients.add(client(simulation, random, "i" + index, node::insert));
        clients.add(
            client(
                simulation,
                random,
                "q" + index,
                id -> node.query(id, random.nextBoolean(), random.nextInt(4) == 0)));
      }
      clients.forEach(simulation::join);
      reads += node.check();
    }
  }

  /** Sends four statements, each after up to two seconds of the simulation's time. */
  private static CompletableFuture<?> client(
      Simulation simulation, Random random, String name, Consumer<String> statement) {
    return simulation.spawn(
        name,
        () -> {
          for (int number = 0; number < 4; number++) {
            simulation.sleep(Duration.ofSeconds(random.nextInt(3)));
            statement.accept(name + "-" + number);
          }
        });
  }
}
