package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.servers.ObjectServer;
import dev.weft.ittests.tables.Library;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Three nodes that keep their buckets in SeaweedFS. */
@Tag("full")
@Tag("storage")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@TestMethodOrder(MethodOrderer.MethodName.class)
class SharedStorageTest {
  private static final String PREFIX = "shared";
  private static final String NUMBERS =
      "SETTINGS use_mpp_engine = 0 SELECT number, toString(number) FROM numbers(%d)";

  private static Path folder;
  private static ObjectServer store;
  private static Fleet fleet;

  @BeforeAll
  static void start(@TempDir Path scratch) throws Exception {
    folder = scratch;
    store = new ObjectServer(folder.resolve("store"));
    fleet = startCluster();
  }

  private static Fleet startCluster() {
    return Fleet.onStore(
        folder.resolve("weft"),
        3,
        store.url(PREFIX),
        "--set",
        "storage_sweep_seconds=2",
        "--set",
        "cache_size=64m");
  }

  @AfterAll
  static void stop() throws Exception {
    try (ObjectServer _ = store;
        Fleet _ = fleet) {
      assertThat(fleet.internalErrors()).isEmpty();
    }
  }

  @Test
  void aDroppedTableFreesItsObjectsAndTheCacheIsBounded() throws Exception {
    fleet.run(0, "CREATE TABLE large (n UInt64, s String) ENGINE = MergeTree ORDER BY n");
    fleet.run(
        0,
        "INSERT INTO large SETTINGS use_mpp_engine = 0 SELECT number, randomString(200) FROM numbers(1500000)");
    assertThat(fleet.run(1, "SELECT count(*) FROM large WHERE s <> ''")).isEqualTo("1500000");
    assertThat(bytes()).isGreaterThan(300_000_000);
    try (Stream<Path> files = Files.walk(fleet.folder().resolve("node-0"))) {
      assertThat(files.mapToLong(file -> file.toFile().length()).sum()).isLessThan(75 << 20);
    }
    fleet.run(0, "DROP TABLE large SYNC");
    Eventually.until(
        "only the stamp and the marks are left", () -> store.objects(PREFIX).size() == 1 + 3);
  }

  private static long bytes() {
    return store.objects(PREFIX).values().stream().mapToLong(Long::longValue).sum();
  }

  @Test
  void aFailingStoreGivesAnErrorThatNamesIt() {
    fleet.run(0, "CREATE TABLE stalled (n UInt64, s String) ENGINE = MergeTree ORDER BY n");
    SystemCalls.freeze(store.pid(), true);
    try {
      assertThat(fleet.ask(0, "INSERT INTO stalled VALUES (1, 'lost')").text())
          .contains("The object store at " + store.url(PREFIX))
          .doesNotContain(ObjectServer.SECRET);
    } finally {
      SystemCalls.freeze(store.pid(), false);
    }
    CompletableFuture<String> patient;
    SystemCalls.freeze(store.pid(), true);
    try {
      patient =
          CompletableFuture.supplyAsync(
              () -> fleet.run(0, "INSERT INTO stalled VALUES (2, 'late')"));
      Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(3));
    } finally {
      SystemCalls.freeze(store.pid(), false);
    }
    patient.join();
    assertThat(fleet.run(1, "SELECT * FROM stalled")).isEqualTo("2\tlate");
  }

  @Test
  void anotherNodeReadsForOneThatLags() throws Exception {
    fleet.run(
        0,
        "CREATE TABLE lagging (n UInt64, s String) ENGINE = MergeTree ORDER BY n SETTINGS buckets = 3");
    fleet.run(0, "INSERT INTO lagging " + NUMBERS.formatted(3_000_000));
    String heavy = "SELECT count(*), max(n) FROM lagging WHERE sipHash64(repeat(s, 100)) <> 0";
    assertThat(fleet.run(0, "EXPLAIN " + heavy))
        .as("The scan does the work, and so gives no row early")
        .containsPattern("count\\(\\).*WHERE.*sipHash64");
    fleet.run(0, heavy);
    // No checkpoint has this row yet.
    fleet.run(
        0,
        "INSERT INTO lagging SETTINGS use_mpp_engine = 0 SELECT 5000000 + number, '' FROM numbers(30)");
    long pid = fleet.pid("node-1");
    AtomicBoolean slow = new AtomicBoolean(true);
    Thread brake = Thread.ofPlatform().start(() -> SystemCalls.brake(pid, slow));
    try {
      assertThat(fleet.run(0, heavy)).isEqualTo("3000030\t5000029");
    } finally {
      slow.set(false);
      brake.join();
    }
    assertThat(Files.readString(fleet.folder().resolve("node-2.log")))
        .contains("Reading 1 buckets for node-1");
  }

  @Test
  void changesOutliveEveryDisk() throws Exception {
    fleet.run(
        0,
        "CREATE TABLE changed (n UInt64, s String) ENGINE = MergeTree PARTITION BY n % 2 ORDER BY n");
    fleet.run(0, "INSERT INTO changed " + NUMBERS.formatted(1000));
    fleet.run(0, "DELETE FROM changed WHERE n >= 900");
    fleet.run(0, "UPDATE changed SET s = 'x' WHERE n < 10");
    fleet.run(0, "ALTER TABLE changed DROP PARTITION 1");
    fleet.run(0, "OPTIMIZE TABLE changed FINAL");
    // Its buckets are altered by the nodes that take them over.
    fleet.kill("node-2");
    fleet.run(0, "ALTER TABLE changed ADD COLUMN more Int32 DEFAULT 2");
    String figures = "SELECT count(*), sum(n), sum(s = 'x'), sum(more) FROM changed";
    assertThat(fleet.run(1, figures)).isEqualTo("450\t202050\t5\t900");
    fleet.run(0, "INSERT INTO changed VALUES (1, 'x', 100)");
    fleet.close();
    for (int node = 0; node < 3; node++) {
      MoreFiles.deleteRecursively(fleet.folder().resolve("node-" + node));
    }
    fleet = startCluster();
    assertThat(fleet.run(2, figures)).isEqualTo("451\t202051\t6\t1000");
  }

  @Test
  void lostNodesAreServedAgainWithinFifteenSeconds() throws Exception {
    try (ZooKeeperCluster view = fleet.view();
        Traffic traffic = new Traffic(fleet, true, 3, 2)) {
      Callable<Boolean> spread =
          () -> Set.copyOf(view.latestCatalog().placement(6).owners()).size() == 3;
      Eventually.until("all nodes have buckets", spread);
      traffic.awaitInserts(20);
      Stopwatch lost = Stopwatch.createStarted();
      fleet.kill("node-2");
      MoreFiles.deleteRecursively(fleet.folder().resolve("node-2"));
      awaitService(traffic, lost, "killed");
      fleet.revive("node-2");
      Eventually.until("the new node has buckets", spread);

      traffic.awaitInserts(10);
      lost.reset().start();
      fleet.freeze("node-1");
      awaitService(traffic, lost, "frozen");
      for (int batch = 1; batch <= 20; batch++) {
        fleet.run(0, "INSERT INTO chaos.fixed VALUES (-" + batch + ", -1000)");
      }
      fleet.run(0, "OPTIMIZE TABLE chaos.facts FINAL");
      fleet.thaw("node-1");
      assertThat(fleet.run(1, "SELECT count(*) FROM chaos.fixed WHERE n < 0")).isEqualTo("20");
      Eventually.until("the woken node has buckets", spread);
      traffic.awaitInserts(20);
      System.out.println("Around the losses: " + traffic.finish());
    }
  }

  private static void awaitService(Traffic traffic, Stopwatch lost, String how) throws Exception {
    Eventually.until("all rows are served", () -> traffic.isServedBy(0));
    System.out.printf("A node was %s, and all rows were served after %s%n", how, lost);
    assertThat(lost.elapsed()).isLessThan(Duration.ofSeconds(15));
  }

  @Test
  void restoresOnAClusterOfAnotherSizeAndKind() throws Exception {
    Library.create(fleet.cluster, "library");
    String place = "S3(" + store.arguments("backups/library") + ")";
    fleet.run(1, "BACKUP DATABASE library TO " + place);
    assertThat(fleet.ask(1, "BACKUP DATABASE library TO " + place).text())
        .contains("already")
        .doesNotContain(ObjectServer.SECRET);
    fleet.run(2, "RESTORE DATABASE library AS again FROM " + place);
    Library.check(fleet.cluster, "again");
    try (Fleet other = Fleet.embedded(folder.resolve("other"), 2, Map.of(), Stream.of())) {
      other.run(1, "RESTORE DATABASE library FROM " + place);
      Library.check(other.cluster, "library");
    }
  }

  @Test
  void theHistoryOfStatementsStaysOnTheNodeOverARestart() throws Exception {
    fleet.run(0, "SELECT 'before the restart'");
    fleet.close();
    fleet = startCluster();
    assertThat(
            fleet.run(
                1,
                "SELECT node FROM system.weft_history WHERE query = 'SELECT ''before the restart'''"))
        .isEqualTo("node-0");
  }
}
