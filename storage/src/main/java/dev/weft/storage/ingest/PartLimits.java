package dev.weft.storage.ingest;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Enforces a table's limits on its number of parts before an INSERT commits, and never after.
 * ClickHouse applies them whenever parts are moved into a table.
 */
record PartLimits(Engine engine, long tableId, int bucket) {
  /** ClickHouse's TOO_MANY_PARTS. */
  private static final int TOO_MANY = 252;

  private static final List<String> LIMITS = List.of("max_parts_in_total", "parts_to_throw_insert");

  private static final EngineCall CALL =
      new EngineCall(
          "publish",
          Login.DEFAULT,
          Map.of("max_parts_to_move", "" + Integer.MAX_VALUE, "allow_suspicious_indices", "1"),
          List.of());

  /** Fails if the bucket is at a limit, as an INSERT into it would. The staging table is empty. */
  void check(String staging) {
    engine.execute(CALL, move(staging, "all"));
  }

  /** Moves committed rows into the bucket, ignoring any limit. */
  void publish(String staging, String partition) {
    try {
      engine.execute(CALL, move(staging, partition));
    } catch (WeftException failure) {
      if (failure.clickHouseNumber() != TOO_MANY) {
        throw failure;
      }
      String settings = settings();
      alter(limit -> "MODIFY SETTING " + limit + " = " + Integer.MAX_VALUE);
      try {
        engine.execute(CALL, move(staging, partition));
      } finally {
        alter(limit -> original(limit, settings));
      }
    }
  }

  private String move(String staging, String partition) {
    return "ALTER TABLE %s MOVE PARTITION ID %s TO TABLE %s"
        .formatted(staging, SqlText.string(partition), BucketTables.qualifiedName(tableId, bucket));
  }

  private String settings() {
    String sql =
        "SELECT engine_full FROM system.tables WHERE database = %s AND name = %s"
            .formatted(
                SqlText.string(BucketTables.DATABASE),
                SqlText.string(BucketTables.name(tableId, bucket)));
    String whole = SqlText.printed(engine.rows(CALL, sql).getFirst().getFirst());
    return whole.substring(whole.lastIndexOf(" SETTINGS "));
  }

  private static String original(String limit, String settings) {
    Matcher own = Pattern.compile(" " + limit + " = [^,]+").matcher(settings);
    return own.find() ? "MODIFY SETTING" + own.group() : "RESET SETTING " + limit;
  }

  private void alter(UnaryOperator<String> command) {
    for (String limit : LIMITS) {
      engine.execute(
          CALL,
          "ALTER TABLE "
              + BucketTables.qualifiedName(tableId, bucket)
              + " "
              + command.apply(limit));
    }
  }
}
