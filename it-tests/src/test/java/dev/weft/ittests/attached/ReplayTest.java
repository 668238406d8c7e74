package dev.weft.ittests.attached;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.Attached;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code weft replay} on a script, against the shared attached cluster. */
class ReplayTest {
  private static final String SCRIPT =
      """
    USE replayed;
    SELECT shop, count() FROM sales GLOBAL JOIN (SELECT * FROM buyers) AS b ON sales.buyer = b.id WHERE day > 1 GROUP BY shop ORDER BY shop;
    SELECT shop, count() FROM sales GLOBAL JOIN (SELECT * FROM buyers) AS b ON sales.buyer = b.id WHERE day > 2 GROUP BY shop ORDER BY shop FORMAT JSON;
    SELECT '<script>alert(1)</script>' AS tag, avg(day / 7) FROM sales;
    SELECT count() FROM sales JOIN buyers ON sales.buyer = buyers.id SETTINGS distributed_product_mode = 'deny', mpp_join_distribution = 'shuffle';
    SELECT sum(rand()) FROM buyers;
    SELECT _shard_num, count() FROM sales GROUP BY 1;
    SELECT count() FROM sales, executable('true', TSV, 'n Int8') AS other;
    SELECT name FROM system.tables;
    INSERT INTO sales SELECT * FROM sales;
    TRUNCATE TABLE sales_local;
    """;

  @TempDir Path folder;

  @BeforeAll
  static void createTables() {
    TestServers servers = Attached.get().servers();
    servers.runOnAll("CREATE DATABASE replayed");
    Map.of(
            "sales",
            "number % 20000 AS buyer, number % 7 AS day",
            "buyers",
            "number AS id, number % 3 AS shop")
        .forEach(
            (table, columns) -> {
              servers.runOnAll(
                  "CREATE TABLE replayed.%s_local ENGINE = MergeTree ORDER BY tuple() AS SELECT %s FROM numbers(0)"
                      .formatted(table, columns),
                  "CREATE TABLE replayed.%1$s AS replayed.%1$s_local ENGINE = Distributed(shards, replayed, %1$s_local, rand())"
                      .formatted(table));
              servers.run(
                  0,
                  "INSERT INTO replayed.%s SELECT %s FROM numbers(30000)"
                      .formatted(table, columns));
            });
  }

  private List<String> replay(String script, String... options) throws Exception {
    Attached attached = Attached.get();
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "replay",
                attached.servers().url(0).toString(),
                "--cluster",
                TestClusterLayout.CLUSTER,
                "--node",
                attached.weft().processes().httpUrl(0).toString(),
                "--file",
                Files.writeString(folder.resolve("queries.sql"), script).toString(),
                "--html",
                folder.resolve("page.html").toString(),
                "--load",
                "100"));
    arguments.addAll(List.of(options));
    try (Command replay = new Command(folder, arguments.toArray(String[]::new))) {
      assertThat(replay.status()).as("%s", replay.lines()).isZero();
      return replay.lines();
    }
  }

  @Test
  void reportsEachShapeAndWritesNothing() throws Exception {
    assertThat(String.join("\n", replay("\uFEFF" + SCRIPT.replace("\n", "\r\n"))))
        .containsPattern("1 +2 +[\\d.]+ s +[\\d.]+ s +same rows +SELECT shop")
        .containsPattern("same rows +SELECT '<script>")
        .containsPattern("only on Weft +SELECT count\\(\\) FROM sales JOIN")
        .containsPattern("rows vary +SELECT sum\\(rand")
        .containsPattern("falls back +SELECT _shard_num.*\n.*_shard_num")
        .containsPattern("not run .*\n.*it calls executable")
        .contains("The costliest 6 of 6 shapes", "Sharding replayed.sales by buyer would avoid");
    assertThat(Files.readString(folder.resolve("page.html")))
        .contains("&lt;script&gt;alert(1)", "Sharding replayed.sales")
        .doesNotContain("<script");
    assertThat(Attached.get().servers().run(0, "SELECT count() FROM replayed.sales"))
        .isEqualTo("30000\n");
  }

  @Test
  @Tag("full")
  @Tag("attached")
  void keepsToItsTimes() throws Exception {
    // Not a Distributed table, since a query of one that is cut short aborts a test server.
    Attached.get()
        .servers()
        .runOnAll(
            "CREATE TABLE replayed.own ENGINE = Log AS SELECT number AS buyer, 1 AS day FROM numbers(30000)");
    String slow =
        "SELECT count() AS slow FROM replayed.own, numbers(100000000) AS n WHERE sipHash64(buyer, number) = 1";
    assertThat(
            String.join(
                "\n",
                replay(
                    slow + "; " + slow.replace("count()", "sum(day)"),
                    "--query-seconds",
                    "1",
                    "--seconds",
                    "3",
                    "--user",
                    "viewing")))
        .contains("it took longer than 1000 ms", "the time for the replay is over");
    Eventually.until(
        "the servers are idle",
        () ->
            Attached.get()
                .servers()
                .run(0, "SELECT count() FROM system.processes WHERE query LIKE '%AS sl' || 'ow%'")
                .equals("0\n"));
  }
}
