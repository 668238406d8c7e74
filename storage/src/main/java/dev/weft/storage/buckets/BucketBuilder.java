package dev.weft.storage.buckets;

import com.google.common.base.Enums;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import dev.weft.sql.text.Scripts;
import dev.weft.storage.parts.Part;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a bucket under a name that ends in {@link #UNFINISHED}, where no query sees it. One RENAME
 * then makes it the bucket. Safe for many threads.
 */
record BucketBuilder(Engine engine) {
  /** What a crash leaves under such a name is dropped at the next start. */
  static final String UNFINISHED = "_next";

  static final EngineCall CALL =
      new EngineCall(
          "storage",
          Login.DEFAULT,
          Map.of(
              "mutations_sync", "2",
              "optimize_throw_if_noop", "1",
              // The master has judged the definition, under the table's own setting.
              "allow_suspicious_indices", "1",
              "max_table_size_to_drop", "0",
              "max_partition_size_to_drop", "0",
              "max_query_size", Integer.toString(1 << 24)),
          List.of());

  private static final Logger LOG = LoggerFactory.getLogger(BucketBuilder.class);

  /** ClickHouse's UNFINISHED, which quotes the error of a mutation. */
  private static final int MUTATION_FAILED = 341;

  private static final Pattern REASON =
      Pattern.compile("(?s) reason: '(.*?)(?:: while executing|\\. \\([A-Z_]+\\))");
  private static final Pattern REASON_NAME = Pattern.compile("\\. \\(([A-Z_]+)\\)");

  /** The copy is made of hard links, so only what a step changes is written. */
  void copy(String draft, long tableId, int bucket) {
    String original = BucketTables.qualifiedName(tableId, bucket);
    engine.execute(CALL, "CREATE TABLE " + qualified(draft) + " AS " + original);
    engine.execute(
        CALL, "ALTER TABLE " + qualified(draft) + " ATTACH PARTITION ALL FROM " + original);
  }

  void fill(String draft, String definition, List<? extends Part.Writer> parts) {
    engine.execute(CALL, "CREATE TABLE " + qualified(draft) + " " + definition);
    Part.attach(engine, qualified(draft), parts);
  }

  /**
   * Each copy of a broadcast table merges in its own time, and a change that meets other rows on
   * each would part them for good. So they are merged whole first.
   */
  void alter(String draft, Table table, String commands) {
    if (table.distribution() instanceof Distribution.Broadcast
        && (!table.engine().equals("MergeTree")
            || Scripts.hasAnyWord(table.definition(), Set.of("TTL")))) {
      engine.execute(CALL, "OPTIMIZE TABLE " + qualified(draft) + " FINAL");
    }
    try {
      IntegerCodecs.alter(engine, CALL, draft, commands);
    } catch (WeftException failure) {
      throw failure.clickHouseNumber() == MUTATION_FAILED ? reason(failure) : failure;
    }
  }

  /** Leaves the parts for which a change fails as they were. */
  void alterWherePossible(String draft, Table table, String commands) {
    try {
      alter(draft, table, commands);
    } catch (WeftException failure) {
      LOG.warn(
          "Some rows of {} do not take {}: {}", table.shownName(), commands, failure.getMessage());
      engine.execute(
          CALL,
          "KILL MUTATION WHERE database = %s AND table = %s SYNC"
              .formatted(SqlText.string(BucketTables.DATABASE), SqlText.string(draft)));
    }
  }

  /** ClickHouse computes a new column's default only as it reads or merges the old rows. */
  void compute(String draft, List<String> columns) {
    if (!columns.isEmpty()) {
      engine.execute(
          CALL,
          columns.stream()
              .map(SqlText::identifier)
              .collect(Collectors.joining(", ", "SELECT ", " FROM " + qualified(draft))));
    }
  }

  void finish(String draft, Table table, int bucket) {
    IntegerCodecs.add(engine, CALL, draft, table);
    engine.execute(
        CALL,
        "RENAME TABLE "
            + qualified(draft)
            + " TO "
            + BucketTables.qualifiedName(table.id(), bucket));
  }

  void drop(String name) {
    engine.execute(CALL, "DROP TABLE IF EXISTS " + qualified(name) + " SYNC");
  }

  private static String qualified(String name) {
    return BucketTables.DATABASE + "." + name;
  }

  private static WeftException reason(WeftException failure) {
    Matcher reason = REASON.matcher(failure.getMessage());
    Matcher name = REASON_NAME.matcher(failure.getMessage());
    if (!reason.find() || !name.find()) {
      return failure;
    }
    String message =
        "The change fails for a row, in the statement's own expressions or in a column, an index or a TTL that depends on them: "
            + reason.group(1);
    return Enums.getIfPresent(ErrorCode.class, name.group(1))
        .transform(code -> new WeftException(code, message))
        .or(new WeftException(failure.clickHouseNumber(), failure.clickHouseName(), message));
  }
}
