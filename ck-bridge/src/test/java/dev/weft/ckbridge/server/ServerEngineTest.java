package dev.weft.ckbridge.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineContract;
import dev.weft.plan.trust.Login;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerEngineTest extends EngineContract {
  @TempDir static Path folder;
  private static List<ListeningServer> servers;
  private static ServerEngine engine;

  @BeforeAll
  static void start() {
    servers = ListeningServer.startShards(folder, 3);
    engine = servers.getFirst().connect();
  }

  @AfterAll
  static void stop() {
    engine.close();
    servers.forEach(ListeningServer::close);
  }

  @AfterEach
  void nothingIsLeftOpen() {
    assertThat(engine.openStreams()).isZero();
  }

  @Override
  protected Engine engine() {
    return engine;
  }

  @Test
  void theShardsKnowEachOther() {
    assertThat(one(CALL, "SELECT uniqExact(tcpPort()) FROM cluster(shards, system.one)"))
        .isEqualTo(Value.of(3));
  }

  @Test
  void aCallRunsAsItsUser() {
    assertFails(
        ErrorCode.AUTHENTICATION_FAILED,
        () -> engine.rows(EngineCall.as(new Login("stranger", "")), "SELECT 1"));
    assertFails(
        ErrorCode.REQUIRED_PASSWORD,
        () -> engine.rows(EngineCall.as(new Login("default", "x")), "SELECT 1"));
  }
}
