package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.servers.ObjectServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Files and folders that are lost, cut short or put back never cost a row in silence. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class DamageTest {
  private static final String WHOLE = "1000\t499500";
  private static final String OLDER = "catalog is older";

  @TempDir Path folder;
  private Fleet fleet;
  private Folders folders;

  private void start(Fleet started) {
    fleet = started;
    folders = new Folders(fleet);
  }

  private void start(int nodes) {
    start(Fleet.embedded(folder, nodes, Map.of(), Stream.of()));
  }

  @AfterEach
  void stop() throws Exception {
    try (Fleet _ = fleet) {
      assertThat(fleet.internalErrors()).isEmpty();
    }
  }

  @Tag("full")
  @Tag("damage")
  @Test
  void aDamagedTableFailsAloneUntilItIsRestoredOrTheLossIsAccepted() throws Exception {
    start(2);
    List<String> mended =
        List.of("no_definition", "halved_definition", "halved_file", "no_part", "no_ledger");
    List<String> accepted = List.of("no_folder", "unopened", "halved_for_good");
    Stream.of(mended, accepted, List.of("sound")).flatMap(List::stream).forEach(this::create);
    create("copied", "distribution = 'broadcast'");
    String onOther =
        fleet.run(
            0,
            "SELECT sum(row_count) FROM system.weft_buckets WHERE table_name = 'sound' AND node = 'node-0'");
    fleet.kill("node-1");

    Map<Path, byte[]> originals = new HashMap<>();
    for (Path file :
        List.of(
            folders.definition("node-1", "halved_definition"),
            folders.part("node-1", "halved_file").resolve("data.bin"))) {
      originals.put(file, Files.readAllBytes(file));
      Folders.halve(file);
    }
    Map<Path, Path> moved = new HashMap<>();
    for (Path path :
        List.of(
            folders.definition("node-1", "no_definition"),
            folders.part("node-1", "no_part"),
            folders.ledger("node-1", "no_ledger"))) {
      moved.put(path, Files.move(path, folder.resolve("moved-" + moved.size())));
    }
    Folders.delete(folders.data("node-1", "no_folder"));
    Files.writeString(folders.data("node-1", "unopened").resolve("format_version.txt"), "");
    Folders.halve(folders.part("node-1", "halved_for_good").resolve("data.bin"));
    Folders.halve(folders.part("node-1", "copied").resolve("data.bin"));
    fleet.revive("node-1");

    Stream.concat(mended.stream(), accepted.stream())
        .forEach(table -> assertFails(table, "is damaged on node-1"));
    assertThat(
            fleet.run(
                0,
                "SELECT count(DISTINCT table_name) FROM system.weft_buckets WHERE problem <> ''"))
        .isEqualTo("8");
    assertThat(sum(1, "sound")).isEqualTo(WHOLE);
    assertThat(sum(1, "copied")).isEqualTo(WHOLE);
    for (String table : accepted) {
      fleet.run(0, "ALTER TABLE " + table + " ACCEPT LOSS");
      assertThat(fleet.run(0, "SELECT count(*) FROM " + table)).isEqualTo(onOther);
      fleet.run(0, "DELETE FROM " + table);
      fill(table);
    }

    fleet.stop("node-1");
    for (Path file : originals.keySet()) {
      Files.write(file, originals.get(file));
    }
    for (Path path : moved.keySet()) {
      Files.move(moved.get(path), path, StandardCopyOption.REPLACE_EXISTING);
    }
    fleet.revive("node-1");
    assertThat(Stream.concat(mended.stream(), accepted.stream()))
        .allSatisfy(table -> assertThat(sum(1, table)).as(table).isEqualTo(WHOLE));
  }

  @Tag("full")
  @Tag("damage")
  @Test
  void aNodeRefusesAnOlderCatalogAndKeepsItsRows() throws Exception {
    start(1);
    create("altered");
    fleet.kill("master");
    Path old = folders.copy("master");
    fleet.revive("master");
    Eventually.until(
        "the master is back", () -> fleet.ask(0, "SELECT count(*) FROM altered").isGood());
    Eventually.until(
        "it leads", () -> fleet.ask(0, "ALTER TABLE altered ADD COLUMN v Int8").isGood());
    create("later");
    long node = fleet.pid("node-0");

    fleet.kill("master");
    Path newest = folders.copy("master");
    folders.putBack("master", old);
    fleet.revive("master");
    Eventually.until("the node stops", () -> !Command.running(node));
    assertThat(Files.readString(folder.resolve("node-0.log"))).contains(OLDER);
    // The old catalog's version overtakes the node's, on another line of history.
    try (ZooKeeperCluster view = fleet.view()) {
      for (int change = 0; change < 10; change++) {
        String database = "other" + change;
        view.store().update(draft -> draft.addDatabase(database));
      }
    }
    assertThat(fleet.refusal("node-0")).contains(OLDER);

    fleet.kill("master");
    folders.putBack("master", newest);
    fleet.revive("master");
    fleet.revive("node-0");
    assertThat(sum(0, "altered")).isEqualTo(WHOLE);
    assertThat(sum(0, "later")).isEqualTo(WHOLE);
  }

  @Tag("full")
  @Tag("damage")
  @Test
  void anOldFolderOfANodeFailsTheTablesThatItLacksRowsOf() throws Exception {
    start(2);
    Stream.of("idle", "grown", "altered", "updated").forEach(this::create);
    create("copied", "distribution = 'broadcast'");
    fleet.stop("node-1");
    Path old = folders.copy("node-1");
    fleet.revive("node-1");
    fill("grown");
    fill("copied");
    create("later");
    // A node applies an ALTER from the catalog. A DELETE commits rows, as an INSERT does.
    fleet.run(0, "ALTER TABLE altered ADD COLUMN twice Int64 DEFAULT 2 * k");
    fleet.run(0, "DELETE FROM updated WHERE k > 9");

    fleet.stop("node-1");
    Path newest = folders.copy("node-1");
    folders.putBack("node-1", old);
    fleet.revive("node-1");
    Stream.of("grown", "later", "updated")
        .forEach(table -> assertFails(table, "lacks rows that were committed"));
    assertThat(sum(1, "idle")).isEqualTo(WHOLE);
    assertThat(fleet.run(1, "SELECT count(*), sum(twice) FROM altered")).isEqualTo("1000\t999000");
    assertThat(sum(1, "copied")).isEqualTo("2000\t999000");
    assertThat(fleet.ask(0, "SYSTEM DRAIN NODE 'node-1'").text())
        .contains("cannot be emptied yet", "is damaged");
    fleet.run(0, "SYSTEM UNDRAIN NODE 'node-1'");

    fleet.stop("node-1");
    folders.putBack("node-1", newest);
    fleet.revive("node-1");
    assertThat(sum(1, "grown")).isEqualTo("2000\t999000");
    assertThat(sum(1, "later")).isEqualTo(WHOLE);
    assertThat(sum(1, "updated")).isEqualTo("10\t45");
    assertThat(sum(1, "copied")).isEqualTo("2000\t999000");
  }

  @Tag("full")
  @Tag("damage")
  @Test
  void whenEveryCopyIsDamagedOneIsAcceptedForAll() throws Exception {
    start(2);
    create("copied", "distribution = 'broadcast'");
    // A query has each node publish the first rows, so that the next one gets a part of its own.
    assertThat(List.of(sum(0, "copied"), sum(1, "copied"))).containsOnly(WHOLE);
    fleet.run(0, "INSERT INTO copied VALUES (5000)");
    fleet.stop("node-0");
    fleet.stop("node-1");
    Folders.delete(folders.part("node-0", "copied"));
    Files.delete(folders.definition("node-1", "copied"));
    fleet.revive("node-0");
    fleet.revive("node-1");

    assertFails("copied", "is damaged");
    fleet.run(1, "ALTER TABLE copied ACCEPT LOSS");
    assertThat(List.of(sum(0, "copied"), sum(1, "copied"))).containsOnly("1\t5000");
  }

  @Tag("full")
  @Tag("damage")
  @Test
  void rowsThatMergesRemoveAreNoDamage() throws Exception {
    start(1);
    fleet.run(0, "CREATE TABLE cancelled (k Int64, v Int64) ENGINE = SummingMergeTree ORDER BY k");
    fleet.run(
        0,
        "CREATE TABLE expired (k Int64, at DateTime DEFAULT now()) ORDER BY k TTL at + INTERVAL 2 SECOND");
    fleet.run(0, "INSERT INTO expired (k) VALUES (1), (2)");
    fleet.run(0, "INSERT INTO cancelled VALUES (1, 1)");
    fleet.run(0, "INSERT INTO cancelled VALUES (1, -1)");
    Eventually.until(
        "the rows are gone",
        () -> {
          fleet.run(0, "OPTIMIZE TABLE expired FINAL");
          fleet.run(0, "OPTIMIZE TABLE cancelled FINAL");
          return fleet.run(0, "SELECT count(*) FROM expired").equals("0");
        });
    for (int start = 0; start < 2; start++) {
      fleet.kill("node-0");
      fleet.revive("node-0");
      assertThat(fleet.run(0, "SELECT count(*) FROM expired, cancelled")).isEqualTo("0");
    }
  }

  @Tag("full")
  @Tag("damage")
  @Test
  void aLostNodeIsRemovedAndItsTablesAreRestored() throws Exception {
    start(3);
    Path lost = loseNode("node-1");

    assertThat(fleet.ask(0, "SYSTEM REMOVE NODE 'node-2'").text()).contains("is running");
    assertThat(fleet.ask(0, "SYSTEM REMOVE NODE 'node-1'").text())
        .contains("these tables lose rows: default.accepted, default.restored.", "FORCE");
    fleet.run(0, "SYSTEM REMOVE NODE 'node-1' FORCE");
    create("meanwhile");

    folders.putBack("node-1", lost);
    assertThat(fleet.refusal("node-1")).contains("was given up as lost");
    Folders.delete(folder.resolve("node-1"));
    fleet.revive("node-1");
    Eventually.until(
        "the new node has buckets",
        () ->
            fleet
                .ask(
                    0,
                    "SELECT count(*) FROM system.weft_buckets WHERE node = 'node-1' AND table_name = 'restored'")
                .text()
                .equals("1"));
    assertThat(sum(1, "meanwhile")).isEqualTo(WHOLE);
    recover();
  }

  @Tag("full")
  @Tag("damage")
  @Test
  void aLostNodeIsReplacedInItsPlace() throws Exception {
    start(3);
    loseNode("node-1");

    assertThat(fleet.refusal("node-1"))
        .contains(
            "file named replace", "these tables lose rows: default.accepted, default.restored");
    Files.createFile(folder.resolve("node-1/replace"));
    fleet.revive("node-1");
    assertThat(folder.resolve("node-1/replace")).doesNotExist();
    recover();
  }

  /** Gives a copy of the folder that it deletes. */
  private Path loseNode(String name) throws Exception {
    create("restored", "buckets = 3");
    create("accepted", "buckets = 3");
    create("elsewhere", "buckets = 1");
    create("copied", "distribution = 'broadcast'");
    fleet.run(0, "CREATE TABLE empty AS restored");
    fleet.run(0, "BACKUP DATABASE default TO File('all')");
    fleet.stop(name);
    Path copy = folders.copy(name);
    Folders.delete(folder.resolve(name));
    return copy;
  }

  private void recover() {
    Stream.of("restored", "accepted")
        .forEach(table -> assertFails(table, "lost rows with the data folder of node-1"));
    fleet.run(0, "DROP TABLE restored");
    fleet.run(0, "RESTORE TABLE restored FROM File('all')");
    fleet.run(0, "RESTORE TABLE default.accepted AS earlier FROM File('all')");
    fleet.run(0, "ALTER TABLE accepted ACCEPT LOSS");
    assertThat(sum(1, "accepted")).isNotEqualTo(WHOLE);
    fleet.run(0, "INSERT INTO accepted SELECT * FROM earlier EXCEPT SELECT * FROM accepted");
    fill("empty");
    fill("copied");
    assertThat(List.of("restored", "accepted", "elsewhere", "empty"))
        .allSatisfy(table -> assertThat(sum(1, table)).isEqualTo(WHOLE));
    assertThat(sum(1, "copied")).isEqualTo("2000\t999000");
  }

  @Tag("full")
  @Tag("damage")
  @Test
  void theTrashMovesWithTheBucketsUnlessItIsDamaged() throws Exception {
    start(2);
    create("sound");
    create("broken");
    fleet.stop("node-1");
    Folders.delete(folders.part("node-1", "broken"));
    fleet.revive("node-1");
    fleet.run(0, "DROP TABLE sound, broken");

    fleet.run(0, "SYSTEM DRAIN NODE 'node-1'");
    fleet.stop("node-1");
    assertThat(fleet.run(0, "SELECT table_name FROM system.weft_trash")).isEqualTo("sound");
    fleet.run(0, "UNDROP TABLE sound");
    assertThat(sum(0, "sound")).isEqualTo(WHOLE);
  }

  /** There an INSERT is enough to outdate a master's folder, and the node's own tells nothing. */
  @Tag("full")
  @Tag("storage")
  @Test
  void anOlderCatalogSweepsNothingFromAnObjectStore() throws Exception {
    try (ObjectServer store = new ObjectServer(folder.resolve("store"))) {
      start(
          Fleet.onStore(
              folder.resolve("weft"), 1, store.url("old"), "--set", "storage_sweep_seconds=1"));
      create("grown");
      create("dropped");
      fleet.run(0, "DROP TABLE dropped");
      fleet.kill("master");
      Path old = folders.copy("master");
      fleet.revive("master");
      Eventually.until(
          "the master is back", () -> fleet.ask(0, "SELECT count(*) FROM grown").isGood());
      fill("grown");
      // Some sweeps.
      Thread.sleep(4_000);

      fleet.kill("node-0");
      fleet.kill("master");
      Path newest = folders.copy("master");
      folders.putBack("master", old);
      Folders.delete(fleet.folder().resolve("node-0"));
      fleet.revive("master");
      assertThat(fleet.refusal("node-0")).contains(OLDER);

      fleet.kill("master");
      folders.putBack("master", newest);
      fleet.revive("master");
      fleet.revive("node-0");
      fleet.run(0, "UNDROP TABLE dropped");
      assertThat(sum(0, "grown")).isEqualTo("2000\t999000");
      assertThat(sum(0, "dropped")).isEqualTo(WHOLE);
      fleet.stop("node-0");
    }
  }

  private void create(String table) {
    create(table, "buckets = 2");
  }

  private void create(String table, String settings) {
    fleet.run(0, "CREATE TABLE " + table + " (k Int64) ORDER BY k SETTINGS " + settings);
    fill(table);
  }

  private void fill(String table) {
    fleet.run(0, insert(table));
  }

  private static String insert(String table) {
    return IntStream.range(0, 1000)
        .mapToObj(Integer::toString)
        .collect(Collectors.joining("\n", "INSERT INTO " + table + " (k) FORMAT CSV\n", ""));
  }

  /** Both engines must agree. */
  private String sum(int node, String table) {
    String sql = "SELECT count(*), sum(k) FROM " + table;
    String sum = fleet.run(node, sql);
    assertThat(fleet.ask(node, "use_mpp_engine=0", sql).text()).isEqualTo(sum);
    return sum;
  }

  private void assertFails(String table, String reason) {
    assertThat(
            List.of(
                fleet.ask(0, "SELECT count(*) FROM " + table),
                fleet.ask(0, "use_mpp_engine=0", "SELECT count() FROM " + table),
                fleet.ask(0, insert(table)),
                fleet.ask(0, "DELETE FROM " + table + " WHERE k = 1")))
        .allSatisfy(
            answer ->
                assertThat(answer.text())
                    .contains("The table default." + table + " ", reason, "ACCEPT LOSS"));
  }
}
