package dev.weft.storage.parts;

import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A MergeTree table in the node's engine: a bucket, or a copy of one. Its names need no quotes. Its
 * writes ignore the table's limits on parts, since those are enforced before a commit and never
 * after.
 */
public record EngineTable(Engine engine, String database, String name) {
  private static final List<String> LIMITS = List.of("max_parts_in_total", "parts_to_throw_insert");

  /** The settings under which stored rows are written and changed. */
  public static final Map<String, String> SETTINGS =
      ImmutableMap.<String, String>builder()
          .put("mutations_sync", "2")
          .put("optimize_throw_if_noop", "1")
          // The master has judged the definition, under the table's own setting.
          .put("allow_suspicious_indices", "1")
          .put("max_table_size_to_drop", "0")
          .put("max_partition_size_to_drop", "0")
          .put("max_query_size", Integer.toString(1 << 25))
          .put("max_ast_elements", "0")
          .put("parts_to_delay_insert", Integer.toString(Integer.MAX_VALUE))
          .put("parts_to_throw_insert", Integer.toString(Integer.MAX_VALUE))
          .buildOrThrow();

  public static final EngineCall CALL = call("storage");

  /** ClickHouse does not count a partition as crowded if its parts are so large. */
  private static final long LARGE_PART_BYTES = 1_000_000_000;

  /** What a partition holds, by ClickHouse's list of parts. */
  public record Partition(String id, long lastBlock, long rows, int parts, int smallParts) {
    private Partition plus(Partition more) {
      return new Partition(
          id,
          Math.max(lastBlock, more.lastBlock),
          rows + more.rows,
          parts + more.parts,
          smallParts + more.smallParts);
    }
  }

  /** A call with {@link #SETTINGS}, which can be cancelled by an id. */
  public static EngineCall call(String id) {
    return new EngineCall(id, Login.DEFAULT, SETTINGS, List.of());
  }

  public static EngineTable bucket(Engine engine, long tableId, int bucket) {
    return new EngineTable(engine, BucketTables.DATABASE, BucketTables.name(tableId, bucket));
  }

  public static EngineTable named(Engine engine, String qualified) {
    List<String> parts = Splitter.on('.').splitToList(qualified);
    return new EngineTable(engine, parts.getFirst(), parts.getLast());
  }

  @Override
  public String toString() {
    return database + "." + name;
  }

  public boolean exists() {
    return engine.rows(CALL, "EXISTS TABLE " + this).getFirst().getFirst().equals(Value.of(1));
  }

  public void createLike(EngineTable model) {
    engine.execute(CALL, "CREATE TABLE " + this + " AS " + model);
  }

  public void alter(String commands) {
    engine.execute(CALL, "ALTER TABLE " + this + " " + commands);
  }

  public void stopMerges() {
    engine.execute(CALL, "SYSTEM STOP MERGES " + this);
  }

  public EngineTable renamed(String other) {
    EngineTable renamed = new EngineTable(engine, database, other);
    engine.execute(CALL, "RENAME TABLE " + this + " TO " + renamed);
    return renamed;
  }

  public void drop() {
    engine.execute(CALL, "DROP TABLE IF EXISTS " + this + " SYNC");
  }

  /** Adds all parts of another table, by hard links and in their order. */
  public void attachAll(EngineTable source) {
    ignoringLimits(() -> alter("ATTACH PARTITION ALL FROM " + source));
  }

  public void attach(EngineTable source, Collection<String> partitions) {
    for (String partition : partitions) {
      ignoringLimits(
          () -> alter("ATTACH PARTITION ID " + SqlText.string(partition) + " FROM " + source));
    }
  }

  /**
   * Unlike REPLACE PARTITION, this covers the old parts on disk, so they cannot come back after a
   * crash.
   */
  public void dropPartitions(Collection<String> partitions) {
    if (!partitions.isEmpty()) {
      alter(
          partitions.stream()
              .map(id -> "DROP PARTITION ID " + SqlText.string(id))
              .collect(Collectors.joining(", ")));
    }
  }

  public List<Partition> partitions() {
    return partitions(engine, database, List.of(name)).get(name);
  }

  /**
   * The partitions of some tables, by the tables' names. The last block counts the parts that are
   * gone and not yet deleted too.
   */
  public static ListMultimap<String, Partition> partitions(
      Engine engine, String database, Collection<String> names) {
    // ClickHouse takes twice as long to analyze a grouping as to list the parts.
    String sql =
        "SELECT table, partition_id, max_block_number, active, rows, bytes_on_disk FROM system.parts WHERE database = %s AND table IN (%s)"
            .formatted(
                SqlText.string(database),
                names.stream().map(SqlText::string).collect(Collectors.joining(", ")));
    Map<String, Map<String, Partition>> byTable = new HashMap<>();
    for (List<Value> row : engine.rows(CALL, sql)) {
      long rows = Value.whole(row.get(3)) == 0 ? 0 : Value.whole(row.get(4));
      int parts = rows > 0 ? 1 : 0;
      Partition part =
          new Partition(
              row.get(1).toString(),
              Value.whole(row.get(2)),
              rows,
              parts,
              Value.whole(row.get(5)) < LARGE_PART_BYTES ? parts : 0);
      byTable
          .computeIfAbsent(row.getFirst().toString(), _ -> new HashMap<>())
          .merge(part.id(), part, Partition::plus);
    }
    ListMultimap<String, Partition> partitions = ArrayListMultimap.create();
    byTable.forEach((table, byId) -> partitions.putAll(table, byId.values()));
    return partitions;
  }

  String comment() {
    return described("comment");
  }

  /** A condition on a system table, given its column for a table's name. */
  public String naming(String column) {
    return "database = %s AND %s = %s"
        .formatted(SqlText.string(database), column, SqlText.string(name));
  }

  /** Runs a write, which ClickHouse refuses for too many parts only before it has written any. */
  void ignoringLimits(Runnable write) {
    try {
      write.run();
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.TOO_MANY_PARTS) {
        throw failure;
      }
      String whole = described("engine_full");
      String settings = whole.substring(whole.lastIndexOf(" SETTINGS "));
      LIMITS.forEach(limit -> alter("MODIFY SETTING " + limit + " = " + Integer.MAX_VALUE));
      try {
        write.run();
      } finally {
        for (String limit : LIMITS) {
          Matcher own = Pattern.compile(" " + limit + " = [^,]+").matcher(settings);
          alter(own.find() ? "MODIFY SETTING" + own.group() : "RESET SETTING " + limit);
        }
      }
    }
  }

  private String described(String column) {
    return engine
        .rows(CALL, "SELECT %s FROM system.tables WHERE %s".formatted(column, naming("name")))
        .stream()
        .map(row -> SqlText.printed(row.getFirst()))
        .findFirst()
        .orElse("");
  }
}
