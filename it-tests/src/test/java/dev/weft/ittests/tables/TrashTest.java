package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.catalog.BucketTables;
import dev.weft.catalog.store.Tombstones;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ittests.Eventually;
import dev.weft.plan.settings.Settings;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrashTest extends OneProcessTest {
  private void create(String name, int row) {
    weft.define("CREATE OR REPLACE TABLE " + name + " (k Int64) ORDER BY k SETTINGS buckets = 1");
    weft.fill(name, 0, "VALUES (" + row + ")");
  }

  @Test
  void whatIsDroppedTruncatedOrReplacedComesBackNewestFirst() throws Exception {
    create("t", 1);
    create("t", 2);
    weft.define("TRUNCATE TABLE t");
    weft.fill("t", 0, "VALUES (3)");
    weft.define("CREATE DATABASE d", "RENAME TABLE t TO d.t", "DROP DATABASE d");
    weft.stopNode();
    weft.startNode("node");

    weft.define("UNDROP TABLE d.t AS third", "UNDROP TABLE t");
    refuses("UNDROP TABLE t", "already exists; add AS");
    weft.define("UNDROP TABLE t AS first");
    assertThatThrownBy(() -> weft.define("UNDROP TABLE t AS none"))
        .hasMessageContaining("The trash has no table default.t");
    assertThat(Stream.of("first", "t", "third").map(weft::rows))
        .containsExactly(List.of("1"), List.of("2"), List.of("3"));
  }

  @Test
  void rowsGoWhenTheirTimeIsUpOrAtOnceIfThatIsAskedFor() throws Exception {
    List<String> names = List.of("brief", "sync", "emptied");
    names.forEach(name -> create(name, 1));
    List<Long> ids = names.stream().map(name -> weft.table(name).id()).toList();

    weft.define("DROP TABLE emptied", "DROP TABLE sync SYNC");
    weft.define(OneProcessCluster.CLICKHOUSE.with(Settings.TRASH_SECONDS, "1"), "DROP TABLE brief");
    Eventually.until("two tables go", () -> !isStored(ids.get(0)) && !isStored(ids.get(1)));
    assertThat(isStored(ids.get(2))).isTrue();

    weft.define("SYSTEM EMPTY TRASH");
    Eventually.until("the third goes", () -> !isStored(ids.get(2)));
    Eventually.until(
        "no record is left",
        () -> new Tombstones(weft.cluster.curator()).read(-1, Long.MAX_VALUE).isEmpty());
  }

  @Test
  void aBucketThatTheCatalogMerelyDoesNotMentionStays() throws Exception {
    create("witness", 1);
    long witness = weft.table("witness").id();
    weft.stopNode();
    weft.engine.execute(
        EngineCall.internal(),
        "CREATE TABLE " + BucketTables.qualifiedName(1, 0) + " ORDER BY k AS SELECT 1 AS k");
    weft.define("DROP TABLE witness SYNC");
    weft.startNode("node");

    Eventually.until("the dropped table goes", () -> !isStored(witness));
    weft.define("CREATE DATABASE later");
    assertThat(isStored(1)).isTrue();
  }

  private boolean isStored(long id) {
    return weft.query("EXISTS TABLE " + BucketTables.qualifiedName(id, 0)).equals(List.of("1"));
  }
}
