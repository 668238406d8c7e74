package dev.weft.ittests.insert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** INSERT across node processes, through real clients. */
@Tag("full")
@Tag("failover")
class ClusterInsertTest {
  @Test
  void everyNodeTakesEverySource() throws SQLException {
    TestCluster cluster = SharedCluster.get();
    cluster.execute(
        "CREATE DATABASE inserts",
        "CREATE TABLE inserts.hashed (a Int32, s String) ENGINE = MergeTree ORDER BY a",
        "CREATE TABLE inserts.copied (a UInt8, r UInt64 DEFAULT rand64()) ENGINE = MergeTree ORDER BY a SETTINGS distribution = 'broadcast'",
        "INSERT INTO inserts.hashed VALUES (1, 'a'), (2, 'b')");
    assertThat(cluster.http(1, "INSERT INTO inserts.hashed FORMAT CSV\n3,c\n4,d\n").statusCode())
        .isEqualTo(200);
    assertThat(cluster.http(2, "INSERT INTO inserts.hashed VALUES (300, 'e')").statusCode())
        .isEqualTo(200);
    assertThat(cluster.http(2, "INSERT INTO inserts.hashed FORMAT CSV\n5,e\nx,f\n").body())
        .contains("row 2, column a");
    assertThat(cluster.rows("SELECT count(*), sum(a) FROM inserts.hashed"))
        .containsExactly("5\t310");

    assertThatThrownBy(
            () ->
                cluster.execute(
                    "INSERT INTO inserts.copied (a) SELECT a FROM inserts.hashed ORDER BY a"))
        .hasMessageContainingAll("row 5, column a", "300");
    cluster.execute("INSERT INTO inserts.copied (a) SELECT a FROM inserts.hashed WHERE a < 9");
    List<String> copies =
        IntStream.range(0, 3)
            .mapToObj(
                node -> cluster.http(node, "SELECT a, r FROM inserts.copied ORDER BY a").body())
            .toList();
    assertThat(copies.getFirst()).hasLineCount(4);
    assertThat(copies).containsOnly(copies.getFirst());
    cluster.execute(
        "CREATE TABLE inserts.made ENGINE = MergeTree ORDER BY a AS SELECT a, s FROM inserts.hashed");
    cluster.execute(
        "CREATE OR REPLACE TABLE inserts.made ENGINE = MergeTree ORDER BY a AS SELECT a FROM inserts.made WHERE a > 3");
    assertThat(cluster.rows("SELECT * FROM inserts.made ORDER BY a")).containsExactly("4", "300");
    assertThatThrownBy(
            () ->
                cluster.execute(
                    "CREATE TABLE inserts.failed (a UInt8) ENGINE = MergeTree ORDER BY a AS SELECT a FROM inserts.hashed"))
        .hasMessageContaining("300");
    assertThat(cluster.rows("SHOW TABLES FROM inserts"))
        .containsExactly("copied", "hashed", "made");
    cluster.execute("DROP DATABASE inserts");
  }

  @Test
  void acknowledgedRowsSurviveTheDeathOfEveryProcess(@TempDir Path folder) throws SQLException {
    LocalCluster processes;
    try (TestCluster cluster = TestCluster.start(folder, 2, "256m")) {
      processes = cluster.processes();
      cluster.execute(
          "CREATE TABLE t (a Int32) ENGINE = MergeTree ORDER BY a",
          IntStream.rangeClosed(1, 100)
              .mapToObj(number -> "(" + number + ")")
              .collect(Collectors.joining(",", "INSERT INTO t VALUES ", "")));
      for (String name : List.of("node-0", "node-1", "master")) {
        ProcessHandle.of(processes.pid(name)).orElseThrow().destroyForcibly();
      }
    }
    try (TestCluster cluster = new TestCluster(processes.reopen())) {
      assertThat(cluster.rows("SELECT count(*), sum(a) FROM t")).containsExactly("100\t5050");
    }
  }
}
