package dev.weft.ittests.derived;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Mode;
import dev.weft.ittests.TestCluster;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An HTTP session in one database, whose queries never fall back. */
record Session(TestCluster cluster, int node, Map<String, String> parameters) {
  /** In a new database, in the dialect {@code clickhouse}. */
  static Session in(TestCluster cluster, String database) {
    assertThat(cluster.http(0, "CREATE DATABASE " + database).body()).isEmpty();
    return new Session(
        cluster, 0, Mode.CLICKHOUSE.parameters("database", database, "mpp_fallback", "0"));
  }

  /** With further parameters' names and values. */
  Session with(String... more) {
    Map<String, String> all = new HashMap<>(parameters);
    for (int name = 0; name < more.length; name += 2) {
      all.put(more[name], more[name + 1]);
    }
    return new Session(cluster, node, all);
  }

  Session on(int other) {
    return new Session(cluster, other, parameters);
  }

  /** That of a new user. */
  Session ofUser(String name, String... grants) {
    run("CREATE USER " + name);
    Stream.of(grants).forEach(grant -> run("GRANT " + grant + " TO " + name));
    return with("user", name);
  }

  /** The same in each dialect, and on ClickHouse's own engine. */
  List<Session> inEveryMode() {
    return List.of(
        this,
        with("sql_dialect", "standard"),
        with("sql_dialect", "mysql"),
        with("use_mpp_engine", "0"));
  }

  /** The result or the error's text. */
  String ask(String sql) {
    return cluster.http(node, parameters, sql).body();
  }

  /** The rows, with bars between their values. */
  List<String> rows(String sql) {
    HttpResponse<String> response = cluster.http(node, parameters, sql);
    assertThat(response.statusCode())
        .as("%s%n%s%n%s", sql, parameters, response.body())
        .isEqualTo(200);
    return response.body().replace('\t', '|').lines().toList();
  }

  void run(String... statements) {
    Stream.of(statements).forEach(sql -> assertThat(ask(sql)).as(sql).isEmpty());
  }

  void refuses(String sql, String reason) {
    assertThat(ask(sql)).as(sql).startsWith("Code: ").contains(reason);
  }

  boolean usesView(String sql) {
    return rows("EXPLAIN " + sql).getFirst().startsWith("Answered from the materialized view");
  }
}
