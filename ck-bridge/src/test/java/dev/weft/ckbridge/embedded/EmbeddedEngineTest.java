package dev.weft.ckbridge.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Columns;
import dev.weft.block.column.IntColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineContract;
import dev.weft.ckbridge.LocalEngine;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedEngineTest extends EngineContract {
  private static final long MEMORY = 1L << 30;
  private static final List<Field> FIELDS = List.of(new Field("a", Types.INT32));

  @TempDir static Path folder;
  private static EmbeddedEngine engine;

  @BeforeAll
  static void open() {
    engine = EmbeddedEngine.open(folder.resolve("first"), MEMORY, 2);
  }

  @AfterAll
  static void close() {
    engine.close();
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
  void queriesAFeed() throws Exception {
    try (LocalEngine.Feed feed = engine.feed("CSV", FIELDS)) {
      Future<?> writer =
          inThread(
              () -> {
                assertThat(feed.write(bytes("7\n".repeat(2_000_000)))).isTrue();
                feed.finish();
              });
      assertThat(one(CALL, "SELECT sum(a) FROM " + feed.table())).isEqualTo(Value.of(14_000_000));
      writer.get();
    }
  }

  @Test
  void takesAFeedsColumnsFromItsData() {
    try (LocalEngine.Feed feed = engine.feed("JSONEachRow", List.of())) {
      feed.write(bytes("{\"b\": \"x\"}"));
      feed.finish();
      assertThat(one(CALL, "SELECT b FROM " + feed.table())).isEqualTo(Value.of("x"));
    }
  }

  @Test
  void aFeedsBlockComesThroughBeforeTheNextIsWritten() {
    Block block = new Block(List.of(new IntColumn(new int[] {1}, null)), 1);
    try (LocalEngine.Feed feed = engine.feed("Native", FIELDS);
        BlockStream stream = engine.stream(CALL, "SELECT a + 1 FROM " + feed.table())) {
      for (int round = 0; round < 3; round++) {
        feed.write(NativeWriter.encode(FIELDS, block));
        assertThat(Columns.valueAt(Types.INT64, stream.next().column(0), 0)).isEqualTo(Value.of(2));
      }
    }
  }

  @Test
  void cancelsAQueryThatWaitsForItsFeed() throws Exception {
    try (LocalEngine.Feed feed = engine.feed("CSV", FIELDS)) {
      Future<?> query =
          inThread(() -> engine.rows(call("fed"), "SELECT sum(a) AS silent FROM " + feed.table()));
      awaitRunning("silent", 1);
      engine.cancel("fed");
      assertCancelled(query);
      assertThat(feed.write(bytes("1\n"))).isFalse();
    }
  }

  @Test
  void closingAFeedWakesItsWriter() throws Exception {
    LocalEngine.Feed feed = engine.feed("CSV", FIELDS);
    Future<?> writer =
        inThread(() -> assertThat(feed.write(ByteBuffer.allocate(1 << 23))).isFalse());
    Thread.sleep(50);
    feed.close();
    writer.get(10, TimeUnit.SECONDS);
    assertFails(ErrorCode.UNKNOWN_TABLE, () -> engine.rows(CALL, "SELECT * FROM " + feed.table()));
  }

  @Test
  void closingAnUnreadStreamStopsItsQuery() throws Exception {
    for (int round = 0; round < 20; round++) {
      BlockStream stream = engine.stream(CALL, "SELECT sum(number) AS unread FROM system.numbers");
      inThread(stream::close).get(30, TimeUnit.SECONDS);
    }
    awaitRunning("AS unread", 0);
  }

  @Test
  void theMemoryCapHolds() {
    assertFails(
        ErrorCode.MEMORY_LIMIT_EXCEEDED,
        () ->
            engine.rows(
                CALL,
                "SELECT length(groupArray(repeat('x', 1000 + number % 2))) FROM numbers(2000000)"));
  }

  @Test
  void aQueryTooDeepForTheThreadsStackIsAnError() {
    assertThat(one(CALL, "SELECT 0" + " + 1".repeat(100))).isEqualTo(Value.of(100));
    for (String sql :
        List.of(
            "SELECT " + "(SELECT ".repeat(900) + "1" + ")".repeat(900),
            "SELECT 0" + " + 1".repeat(5000))) {
      assertThatThrownBy(() -> engine.rows(CALL, sql)).isInstanceOf(WeftException.class);
    }
  }

  @Test
  void closingCancelsQueriesAndKeepsData() throws Exception {
    engine.execute(CALL, "CREATE TABLE kept ENGINE = MergeTree ORDER BY a AS SELECT 7 AS a");
    Future<?> query =
        inThread(() -> engine.rows(CALL, "SELECT sum(number) AS last FROM system.numbers"));
    awaitRunning("AS last", 1);
    engine.close();
    assertCancelled(query);
    try (EmbeddedEngine other = EmbeddedEngine.open(folder.resolve("second"), MEMORY, 1)) {
      assertFails(ErrorCode.UNKNOWN_TABLE, () -> other.rows(CALL, "SELECT a FROM kept"));
    }
    engine = EmbeddedEngine.open(folder.resolve("first"), MEMORY, 2);
    assertThat(one(CALL, "SELECT a FROM kept")).isEqualTo(Value.of(7));
  }
}
