package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.Eventually;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Long statements are watched until they are partly done, and then killed from another node. */
@Tag("full")
@Tag("storage")
class ProgressTest {
  /** Progress moves as a bucket is done, so there are enough for it to be seen between its ends. */
  private static final int BUCKETS = 150;

  private static final int ROWS = 300_000;
  private static final String SUMS = "SELECT count(*), sum(v) FROM %s.t";
  private static final String WHOLE = ROWS + "\t" + (long) ROWS * (ROWS - 1) / 2;

  private static TestCluster cluster;

  @BeforeAll
  static void create() throws SQLException {
    cluster = SharedCluster.get();
    cluster.execute(
        "CREATE DATABASE watched",
        "CREATE TABLE watched.t (k UInt64, v UInt64) ORDER BY k SETTINGS buckets = " + BUCKETS,
        "INSERT INTO watched.t SELECT number, number FROM numbers(" + ROWS + ")");
  }

  @AfterAll
  static void drop() throws SQLException {
    cluster.execute("DROP DATABASE watched SYNC", "DROP DATABASE IF EXISTS watched_copy SYNC");
  }

  @Test
  void aKilledBackupOrRestoreLeavesNothingAndCanBeRepeated() throws Exception {
    String backUp = "BACKUP DATABASE watched TO File('watched')";
    String restore = "RESTORE DATABASE watched AS watched_copy FROM File('watched')";
    killPartway(backUp);
    assertThatThrownBy(() -> cluster.execute(restore)).hasMessageContaining("no whole backup");
    cluster.execute(backUp);

    killPartway(restore);
    assertThat(cluster.rows("SHOW DATABASES")).doesNotContain("watched_copy");
    cluster.execute(restore);
    assertThat(cluster.rows(SUMS.formatted("watched_copy"))).containsExactly(WHOLE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE watched.t SET v = v + 1 WHERE 1",
        "ALTER TABLE watched.t MODIFY COLUMN v Int64",
        "ALTER TABLE watched.t MODIFY SETTING distribution = 'hash(v)', buckets = 3"
      })
  void aKilledChangeChangesNothing(String change) throws Exception {
    List<String> definition = cluster.rows("SHOW CREATE TABLE watched.t");
    killPartway(change);
    assertThat(cluster.rows("SHOW CREATE TABLE watched.t")).isEqualTo(definition);
    assertThat(cluster.rows(SUMS.formatted("watched"))).containsExactly(WHOLE);
  }

  private static void killPartway(String sql) throws Exception {
    String id = UUID.randomUUID().toString();
    CompletableFuture<HttpResponse<String>> running =
        CompletableFuture.supplyAsync(() -> cluster.http(1, Map.of("query_id", id), sql));
    Eventually.until(
        sql + " is partly done",
        () -> {
          assertThat(running).isNotDone();
          return !cluster
              .rows(
                  "SELECT 1 FROM system.weft_queries WHERE query_id = '%s' AND progress BETWEEN 1 AND 99"
                      .formatted(id))
              .isEmpty();
        });
    assertThat(cluster.http(2, "KILL QUERY WHERE query_id = '" + id + "'").statusCode())
        .isEqualTo(200);
    assertThat(running.get(1, TimeUnit.MINUTES).body()).contains("QUERY_WAS_CANCELLED");
  }
}
