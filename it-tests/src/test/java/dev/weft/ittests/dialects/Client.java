package dev.weft.ittests.dialects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Attached;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** An HTTP session on one of the shared clusters, with the stages on and the default dialect. */
record Client(TestCluster cluster, String database, String session) {
  /** In a new database. */
  static Client on(boolean attached, String database) {
    TestCluster cluster = attached ? Attached.get().weft() : SharedCluster.get();
    assertThat(cluster.http(0, "CREATE DATABASE " + database).body()).isEmpty();
    return new Client(cluster, database, "").inNewSession();
  }

  Client inNewSession() {
    Client client = new Client(cluster, database, UUID.randomUUID().toString());
    client.run("SET use_mpp_engine = 1");
    return client;
  }

  /** The result or the error's text, under further parameters' names and values. */
  String ask(String sql, String... parameters) {
    Map<String, String> all =
        new HashMap<>(
            Map.of("database", database, "session_id", session, "session_timeout", "600"));
    for (int name = 0; name < parameters.length; name += 2) {
      all.put(parameters[name], parameters[name + 1]);
    }
    return cluster.http(1, all, sql).body();
  }

  String onStages(String sql) {
    return ask(sql, "mpp_fallback", "0");
  }

  void run(String... statements) {
    for (String sql : statements) {
      assertThat(ask(sql)).as(sql).isEmpty();
    }
  }
}
