package dev.weft.ittests.derived;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.ittests.SharedCluster;
import dev.weft.plan.trust.Login;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs each statement on Weft and on one ClickHouse, which gives the right answers. */
final class Twins implements AutoCloseable {
  final Session weft;
  private final Engine oracle;
  private final EngineCall call;

  Twins(String database, Path folder) {
    weft = Session.in(SharedCluster.get(), database);
    oracle = EmbeddedEngine.open(folder, 1L << 30, 1);
    oracle.execute(EngineCall.internal(), "CREATE DATABASE " + database);
    call =
        new EngineCall(
            database,
            Login.DEFAULT,
            database,
            Map.of("mutations_sync", "2", "async_insert", "0"),
            List.of());
  }

  /** What follows a bar is for Weft alone. The nodes take turns. */
  void run(String... statements) {
    for (int index = 0; index < statements.length; index++) {
      weft.on(index % 3).run(statements[index].replace(" | ", " "));
      oracle.execute(call, statements[index].replaceFirst(" \\| .*", ""));
    }
  }

  void agreeOn(String... queries) {
    for (String sql : queries) {
      ByteArrayOutputStream expected = new ByteArrayOutputStream();
      oracle.format(call, sql, "TSVWithNamesAndTypes", expected);
      assertThat(weft.ask(sql + " FORMAT TSVWithNamesAndTypes"))
          .as(sql)
          .isEqualTo(expected.toString(UTF_8));
    }
  }

  @Override
  public void close() {
    oracle.close();
  }
}
