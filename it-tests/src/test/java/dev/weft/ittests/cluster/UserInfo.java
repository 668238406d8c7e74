package dev.weft.ittests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.TestCluster;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table that is distributed by neither {@code uid} nor {@code age}, and queries over it. */
final class UserInfo {
  static final int ROWS = 200_000;
  static final String COUNT = "SELECT count(*) FROM people.user_info";

  /** Runs for minutes in the workers of every node, and has nothing to send until then. */
  static final String ENDLESS =
      """
      SELECT count(*) FROM people.user_info a JOIN people.user_info b ON a.age = b.age
      JOIN people.user_info c ON b.age = c.age WHERE a.uid + b.uid < c.uid + c.id
      SETTINGS mpp_pushdown = 'scan'""";

  private UserInfo() {}

  static int uid(int id) {
    return (int) (id * 7919L % 30_011);
  }

  static int age(int id) {
    return 18 + id % 61;
  }

  static void load(TestCluster cluster) throws SQLException {
    cluster.execute(
        "DROP DATABASE IF EXISTS people",
        "CREATE DATABASE people",
        "CREATE TABLE people.user_info (id Int64, uid Int64, age Int32) ENGINE = MergeTree ORDER BY id");
    String rows =
        IntStream.range(0, ROWS)
            .mapToObj(id -> id + "," + uid(id) + "," + age(id) + "\n")
            .collect(Collectors.joining());
    HttpResponse<String> response =
        cluster.http(1, "INSERT INTO people.user_info FORMAT CSV\n" + rows);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
  }

  /** Starts {@link #ENDLESS}, and gives the error that ends it. */
  static CompletableFuture<SQLException> runEndless(Connection connection) {
    return runEndless(connection, ENDLESS);
  }

  static CompletableFuture<SQLException> runEndless(Connection connection, String sql) {
    return CompletableFuture.supplyAsync(
            () -> {
              try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
                throw new AssertionError("It ended: " + sql);
              } catch (SQLException expected) {
                return expected;
              }
            },
            task -> Thread.ofPlatform().daemon().start(task))
        .orTimeout(90, TimeUnit.SECONDS);
  }
}
