package dev.weft.ckbridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.LongColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.trust.Login;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What every {@link Engine} must do. */
public abstract class EngineContract {
  protected static final EngineCall CALL = EngineCall.internal();
  private static final String ENDLESS = "SELECT sum(cityHash64(number)) FROM system.numbers";

  protected abstract Engine engine();

  protected static EngineCall call(String queryId) {
    return new EngineCall(queryId, Login.DEFAULT, Map.of(), List.of());
  }

  protected static ByteBuffer bytes(String text) {
    return ByteBuffer.wrap(text.getBytes(UTF_8));
  }

  protected static void assertFails(ErrorCode code, Runnable action) {
    assertThatThrownBy(action::run)
        .isInstanceOfSatisfying(
            WeftException.class,
            error -> assertThat(error.code()).as(error.getMessage()).isEqualTo(code));
  }

  protected static void assertCancelled(Future<?> running) {
    assertThatThrownBy(() -> running.get(10, TimeUnit.SECONDS))
        .cause()
        .isInstanceOfSatisfying(
            WeftException.class,
            error -> assertThat(error.code()).isEqualTo(ErrorCode.QUERY_WAS_CANCELLED));
  }

  protected static CompletableFuture<Void> inThread(Runnable action) {
    return CompletableFuture.runAsync(action, task -> Thread.ofPlatform().start(task));
  }

  protected Value one(EngineCall call, String sql) {
    return engine().rows(call, sql).getFirst().getFirst();
  }

  protected void awaitRunning(String marker, int count) throws InterruptedException {
    String sql =
        "SELECT count() FROM system.processes WHERE query LIKE '%"
            + marker
            + "%'"
            + " AND query NOT LIKE '%system.processes%'";
    for (int attempt = 0; attempt < 500 && !one(CALL, sql).equals(Value.of(count)); attempt++) {
      Thread.sleep(20);
    }
    assertThat(one(CALL, sql)).isEqualTo(Value.of(count));
  }

  @Test
  void streamsBlocks() {
    long sum = 0;
    int blocks = 0;
    try (BlockStream stream = engine().stream(CALL, "SELECT number AS n FROM numbers(200000)")) {
      for (Block block = stream.next(); block != null; block = stream.next()) {
        sum += LongStream.of(((LongColumn) block.column(0)).values()).sum();
        blocks++;
      }
      assertThat(stream.fields()).containsExactly(new Field("n", Types.UINT64));
      assertThat(stream.next()).isNull();
    }
    assertThat(sum).isEqualTo(200_000L * 199_999 / 2);
    assertThat(blocks).isGreaterThan(1);
    assertThat(engine().rows(CALL, "SELECT 1 WHERE 0")).isEmpty();
    assertThat(one(CALL, "DESCRIBE system.one")).isEqualTo(Value.of("dummy"));
    assertThat(one(CALL, "SELECT '{a:String} é'")).isEqualTo(Value.of("{a:String} é"));
  }

  @Test
  void blocksWithoutRowsDoNotEndAStream() {
    String sql =
        "SELECT number FROM numbers(1000000) WHERE cityHash64(number) = cityHash64(toUInt64(999999))";
    assertThat(one(CALL, sql)).isEqualTo(Value.of(999_999));
  }

  @Test
  void closingAStreamStopsItsQuery() throws InterruptedException {
    try (BlockStream stream = engine().stream(CALL, "SELECT number AS early FROM system.numbers")) {
      assertThat(stream.next()).isNotNull();
    }
    awaitRunning("early", 0);
  }

  @Test
  void formatsOneDocumentFromManyBlocks() {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    String sql = "SELECT number FROM numbers(3) SETTINGS max_block_size = 1 -- a comment";
    engine().format(CALL, sql, "CSVWithNames", output);
    assertThat(output.toString(UTF_8)).isEqualTo("\"number\"\n0\n1\n2\n");
    output.reset();
    engine().format(CALL, "SELECT 1 AS a", "Parquet", output);
    assertThat(output.toString(UTF_8)).startsWith("PAR1").endsWith("PAR1");
    assertFails(ErrorCode.UNKNOWN_FORMAT, () -> engine().format(CALL, sql, "Nope", output));
  }

  @Test
  void aBrokenOutputStopsTheQuery() throws Exception {
    OutputStream broken = OutputStream.nullOutputStream();
    broken.close();
    assertFails(
        ErrorCode.NETWORK_ERROR,
        () -> engine().format(CALL, "SELECT number AS unread FROM system.numbers", "CSV", broken));
    awaitRunning("unread", 0);
  }

  @Test
  void insertsDataCutAnywhere() {
    engine().execute(CALL, "CREATE TABLE cut (a Int32, b String) ENGINE = MergeTree ORDER BY a");
    try (InsertStream insert = engine().insert(CALL, "INSERT INTO cut (b, a)", "CSV")) {
      insert.write(bytes("x,1"));
      insert.write(bytes(""));
      insert.write(bytes("0\ny,2\n"));
      insert.finish();
    }
    try (InsertStream abandoned =
        engine()
            .insert(
                new EngineCall("q", Login.DEFAULT, Map.of("async_insert", "0"), List.of()),
                "INSERT INTO cut",
                "CSV")) {
      abandoned.write(bytes("3,z\n"));
    }
    assertFails(
        ErrorCode.QUERY_WAS_CANCELLED,
        () -> {
          try (InsertStream insert = engine().insert(call("cut"), "INSERT INTO cut", "CSV")) {
            insert.write(bytes("4,z\n"));
            engine().cancel("cut");
            insert.finish();
          }
        });
    assertThatThrownBy(
            () -> {
              try (InsertStream insert = engine().insert(CALL, "INSERT INTO cut", "CSV")) {
                insert.write(bytes("five,z\n"));
                insert.finish();
              }
            })
        .isInstanceOf(WeftException.class)
        .hasMessageContaining("five");
    assertThat(engine().rows(CALL, "SELECT * FROM cut ORDER BY a"))
        .containsExactly(List.of(Value.of(2), Value.of("y")), List.of(Value.of(10), Value.of("x")));
  }

  @Test
  void cancelsEveryCallOfAQueryAndNoOther() throws Exception {
    Future<?> fetch = inThread(() -> engine().rows(call("doomed"), ENDLESS + " AS doomed"));
    Future<?> statement = inThread(() -> engine().execute(call("doomed"), ENDLESS + " AS doomed"));
    try (BlockStream spared = engine().stream(call("spared"), "SELECT * FROM system.numbers")) {
      awaitRunning("doomed", 2);
      engine().cancel("doomed");
      assertCancelled(fetch);
      assertCancelled(statement);
      awaitRunning("doomed", 0);
      assertThat(spared.next()).isNotNull();
    }
    assertThat(one(call("doomed"), "SELECT 1")).isEqualTo(Value.of(1));
  }

  @Test
  void errorsKeepTheirCode() {
    assertThatThrownBy(() -> engine().rows(CALL, "SELECT * FROM missing"))
        .isInstanceOfSatisfying(
            WeftException.class,
            error -> assertThat(error.clickHouseName()).isEqualTo("UNKNOWN_TABLE"))
        .hasMessageContaining("missing")
        .hasMessageNotContainingAny("DB::", "version", "UNKNOWN_TABLE");
    assertFails(ErrorCode.SYNTAX_ERROR, () -> engine().execute(CALL, "CREATE TABLE ("));
    assertFails(ErrorCode.NOT_IMPLEMENTED, () -> engine().rows(CALL, "SELECT '{}'::JSON"));
    assertFails(
        ErrorCode.UNKNOWN_TABLE,
        () -> {
          try (InsertStream insert = engine().insert(CALL, "INSERT INTO missing", "CSV")) {
            insert.finish();
          }
        });
  }

  @Test
  void anErrorMayFollowGoodBlocks() {
    String sql =
        "SELECT cityHash64(number), throwIf(number = 900000, 'late') FROM numbers(1000000)";
    List<Runnable> calls =
        List.of(
            () -> engine().execute(CALL, sql),
            () -> engine().format(CALL, sql, "CSV", OutputStream.nullOutputStream()),
            () -> {
              try (BlockStream stream = engine().stream(CALL, sql)) {
                while (stream.next() != null) {}
              }
            });
    for (Runnable call : calls) {
      assertThatThrownBy(call::run)
          .isInstanceOfSatisfying(
              WeftException.class, error -> assertThat(error.clickHouseNumber()).isEqualTo(395))
          .hasMessageStartingWith("late");
    }
  }

  @Test
  void settingsLastForOneCall() {
    String sql = "SELECT getSetting('format_csv_null_representation')";
    Map<String, String> settings = Map.of("format_csv_null_representation", "it's");
    assertThat(one(new EngineCall("q", Login.DEFAULT, settings, List.of()), sql))
        .isEqualTo(Value.of("it's"));
    engine().execute(CALL, "SET format_csv_null_representation = 'leaked'");
    assertThat(one(CALL, sql)).isEqualTo(Value.of("\\N"));
    EngineCall unknown = new EngineCall("q", Login.DEFAULT, Map.of("no_such", "1"), List.of());
    assertFails(ErrorCode.UNKNOWN_SETTING, () -> engine().rows(unknown, sql));
  }

  @Test
  void temporaryTablesLastForOneCall() {
    List<Field> fields = List.of(new Field("the key", Types.INT64));
    Block block = new Block(List.of(new LongColumn(new long[] {3, 5}, null)), 2);
    EngineCall call =
        new EngineCall(
            "q",
            Login.DEFAULT,
            Map.of(),
            List.of(
                new EngineCall.TemporaryTable("keys", fields, List.of(block, block)),
                new EngineCall.TemporaryTable("none", fields, List.of())));
    String sql = "SELECT sum(number) FROM numbers(9) WHERE number IN keys OR number IN none";
    assertThat(one(call, sql)).isEqualTo(Value.of(8));
    assertThat(one(call, "SELECT count() FROM keys")).isEqualTo(Value.of(4));
    assertFails(ErrorCode.UNKNOWN_TABLE, () -> engine().rows(CALL, "SELECT * FROM keys"));
  }

  @Test
  void theTimeZoneIsUtc() {
    assertThat(one(CALL, "SELECT toString(toDateTime(0))"))
        .isEqualTo(Value.of("1970-01-01 00:00:00"));
  }
}
