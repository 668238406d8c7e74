package dev.weft.ittests.attached;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.Attached;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestServers;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Stale replicas, and changes that ClickHouse repeats by itself. The embedded library cannot
 * replicate, so the servers hold plain tables, and the test writes what their {@code
 * system.replicas} and {@code system.databases} say. Servers 0 and 1 are the first shard.
 */
@Tag("full")
@Tag("attached")
class ReplicatedTablesTest {
  private static Attached attached;
  private static TestServers servers;

  @BeforeAll
  static void attach() {
    attached = Attached.start(TestClusterLayout.CLUSTER, false, _ -> "UTC");
    servers = attached.servers();
    servers.runOnAll("CREATE DATABASE copies", "CREATE DATABASE repeated");
    for (String table : List.of("replicas", "databases")) {
      servers.runOnAll(
          "CREATE OR REPLACE TABLE copies.told ENGINE = Memory AS SELECT * FROM system." + table,
          "DROP TABLE system." + table,
          "CREATE TABLE system." + table + " AS copies.told",
          "INSERT INTO system." + table + " SELECT * FROM copies.told");
    }
    servers.runOnAll(
        "ALTER TABLE system.databases UPDATE engine = 'Replicated', engine_full = 'Replicated(''/repeated'', ''{shard}'', ''{replica}'')' WHERE name = 'repeated'");
  }

  @AfterAll
  static void stop() {
    attached.close();
  }

  private static String ask(String user, String sql) {
    return attached
        .weft()
        .http(
            0,
            Map.of(
                "use_mpp_engine",
                "1",
                "sql_dialect",
                "standard",
                "user",
                user,
                "database",
                "copies"),
            sql)
        .body();
  }

  private static String ask(String sql) {
    return ask("default", sql);
  }

  /** A Distributed table whose local one has a row with the server's number. */
  private static void create(String database, String table, String... paths) {
    for (int server = 0; server < paths.length; server++) {
      servers.run(
          server,
          "INSERT INTO system.replicas (database, table, zookeeper_path, replica_name, replica_is_active) VALUES ('%s', '%s_local', '%s', 'r%d', {%s})"
              .formatted(database, table, paths[server], server, sharing(paths, paths[server])));
    }
    servers.runOnAll(
        "CREATE TABLE %s.%s_local (id Int32, n Int32) ENGINE = MergeTree ORDER BY id"
            .formatted(database, table),
        "CREATE TABLE %1$s.%2$s AS %1$s.%2$s_local ENGINE = Distributed(shards, %1$s, %2$s_local, id) COMMENT 'weft:sharded'"
            .formatted(database, table));
    for (int server = 0; server < 4; server++) {
      servers.run(
          server, "INSERT INTO %s.%s_local VALUES (%d, 0)".formatted(database, table, server));
    }
  }

  private static String sharing(String[] paths, String path) {
    return IntStream.range(0, paths.length)
        .filter(server -> paths[server].equals(path))
        .mapToObj(server -> "'r" + server + "': 1")
        .collect(Collectors.joining(", "));
  }

  private static void report(int server, String table, String state) {
    servers.run(
        server,
        "ALTER TABLE system.replicas UPDATE " + state + " WHERE table = '" + table + "_local'");
  }

  /** A replica that has lost a race on a busy machine is tried last for a while. */
  private static void awaitReplica(String table, int server) throws Exception {
    Eventually.until(
        "server " + server + " is read",
        () -> ask("SELECT id FROM " + table + " WHERE id < 2").equals(server + "\n"));
  }

  private static List<Integer> onEach(String query) {
    return IntStream.range(0, 4)
        .mapToObj(server -> Integer.parseInt(servers.run(server, query).strip()))
        .toList();
  }

  @Test
  void aLaggingOrReadOnlyReplicaIsReadOnlyForWantOfAFreshOne() throws Exception {
    create("copies", "lag", "/1", "/1", "/2", "/3");
    String first = "SELECT id FROM lag WHERE id < 2";
    report(0, "lag", "absolute_delay = 299");
    awaitReplica("lag", 0);
    assertThat(ask("strict", first)).isEqualTo("1\n");
    assertThat(ask(first + " SETTINGS max_replica_delay_for_distributed_queries = 299"))
        .isEqualTo("1\n");

    report(0, "lag", "absolute_delay = 0, is_readonly = 1");
    awaitReplica("lag", 1);

    report(0, "lag", "absolute_delay = 400, is_readonly = 0");
    report(1, "lag", "absolute_delay = 500");
    awaitReplica("lag", 0);
    Eventually.until(
        "both are known to lag",
        () -> ask("strict", first).contains(servers.name(0) + " is 400 s behind"));
    assertThat(ask(first + " SETTINGS fallback_to_stale_replicas_for_distributed_queries = 0"))
        .contains("(ALL_REPLICAS_ARE_STALE)");
  }

  @Test
  void anEmptyReplicaIsPassedOverUnlessItIsKnownToBeUpToDate() throws Exception {
    create("copies", "plain");
    servers.run(0, "TRUNCATE TABLE copies.plain_local");
    assertThat(ask("SELECT id FROM plain WHERE id < 2")).isEqualTo("1\n");

    create("copies", "joining", "/1", "/1", "/2", "/3");
    servers.run(0, "TRUNCATE TABLE copies.joining_local");
    Eventually.until(
        "the empty one is read", () -> ask("SELECT id FROM joining WHERE id < 2").isEmpty());
    report(0, "joining", "inserts_in_queue = 3");
    awaitReplica("joining", 1);
  }

  @Test
  void aSlowScanIsNotRacedByAStaleReplica() {
    create("copies", "raced", "/1", "/1", "/2", "/3");
    report(1, "raced", "absolute_delay = 900");
    servers.runOnAll(
        "ALTER TABLE copies.raced_local ADD COLUMN slow Int32 ALIAS id + sleepEachRow(0)",
        "ALTER TABLE copies.raced ADD COLUMN slow Int32 ALIAS id + sleepEachRow(0)");
    servers.run(
        0, "ALTER TABLE copies.raced_local MODIFY COLUMN slow Int32 ALIAS id + sleepEachRow(2.5)");
    assertThat(ask("SELECT slow FROM raced ORDER BY slow")).isEqualTo("0\n2\n3\n");
  }

  @Test
  void aChangeGoesToOneReplicaOfEachKeeperPath() {
    create("copies", "apart", "/1", "/1", "/2", "/3");
    assertThat(ask("UPDATE apart SET n = n + 1 WHERE id >= 0")).isEmpty();
    assertThat(onEach("SELECT n FROM copies.apart_local")).containsExactly(1, 0, 1, 1);

    create("copies", "whole", "/all", "/all", "/all", "/all");
    assertThat(ask("UPDATE whole SET n = n + 1 WHERE id >= 0")).isEmpty();
    assertThat(onEach("SELECT n FROM copies.whole_local")).containsExactlyInAnyOrder(1, 0, 0, 0);
    assertThat(ask("DELETE FROM whole_local ON CLUSTER shards WHERE id >= 0")).isEmpty();
    assertThat(onEach("SELECT count() FROM copies.whole_local"))
        .containsExactlyInAnyOrder(0, 1, 1, 1);
  }

  @Test
  void aTableWhosePathSpansShardsIsReadAndWrittenOnce() throws Exception {
    create("copies", "same", "/all", "/all", "/all", "/all");
    assertThat(ask("SELECT count(*) FROM same")).isEqualTo("1\n");
    report(0, "same", "absolute_delay = 900");
    report(1, "same", "absolute_delay = 900");
    Eventually.until("another shard is read", () -> ask("SELECT id FROM same_local").equals("2\n"));

    assertThat(ask("ALTER TABLE same_local MODIFY COMMENT 'weft:broadcast'")).isEmpty();
    assertThat(ask("INSERT INTO same_local VALUES (9, 9)")).isEmpty();
    assertThat(onEach("SELECT sum(n) FROM copies.same_local"))
        .containsExactlyInAnyOrder(9, 0, 0, 0);
  }

  @Test
  void aPathThatSpansOnlySomeShardsIsRefused() {
    create("copies", "odd", "/1", "/1", "/1", "/3");
    assertThat(List.of(ask("SELECT count(*) FROM odd"), ask("UPDATE odd SET n = 1 WHERE id >= 0")))
        .allMatch(reply -> reply.contains("has Keeper paths that follow neither"));
  }

  @Test
  void aReplicatedDatabaseGetsAMutationOnceAndADroppedPartitionOnEachShard() {
    create("repeated", "counts", "/1", "/1", "/2", "/3");
    assertThat(ask("UPDATE repeated.counts SET n = n + 1 WHERE id >= 0")).isEmpty();
    assertThat(onEach("SELECT n FROM repeated.counts_local")).containsExactlyInAnyOrder(1, 0, 0, 0);
    assertThat(ask("ALTER TABLE repeated.counts DROP PARTITION tuple()")).isEmpty();
    assertThat(onEach("SELECT count() FROM repeated.counts_local")).containsExactly(0, 1, 0, 0);
  }
}
