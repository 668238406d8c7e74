package dev.weft.plan.settings;

import com.google.common.base.Ascii;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The settings that differ from their defaults, as text. Those that Weft does not declare are
 * ClickHouse's, {@link MySqlVariables} or {@link UserVariables}.
 */
public record Settings(Map<String, String> changed) {
  /** Begins the name under which a query parameter is kept. */
  public static final String PARAMETER = "param_";

  /**
   * Is on for a user whose attached server has ClickHouse's old analyzer. No client can set it, and
   * no engine gets it.
   */
  public static final String OLD_ANALYZER = "@@_old_analyzer";

  /** Names the database of a session's temporary tables, once it has any. No client can set it. */
  public static final String TEMPORARY_DATABASE = "@@_temporary_database";

  private static final Pattern AMOUNT =
      Pattern.compile("(\\d{1,20}(?:\\.\\d+)?(?:[eE]\\d\\d?)?)(?:([kKMGT])(i)?)?");

  public static final Settings DEFAULTS = new Settings(Map.of());

  public static final Setting<Boolean> USE_MPP_ENGINE =
      Setting.flag(
          "use_mpp_engine",
          false,
          "Run queries on Weft's stages. It is on for embedded nodes and on the MySQL port, and off on an attached cluster's other ports.");
  public static final Setting<Dialect> SQL_DIALECT =
      Setting.choice(
          "sql_dialect",
          Dialect.CLICKHOUSE,
          "What a query [means](sql.md). The MySQL port sets mysql; `weft sql` and the console set standard.");
  public static final Setting<Boolean> FALLBACK =
      Setting.flag(
          "mpp_fallback",
          true,
          "In the dialect clickhouse, send a query that the stages cannot run to ClickHouse's own engine. 0 makes it an error.");
  public static final Setting<Pushdown> PUSHDOWN =
      Setting.choice(
          "mpp_pushdown",
          Pushdown.JOIN,
          "What may be pushed down to ClickHouse: scans with their filters and projections, also aggregates, or also joins.");
  public static final Setting<JoinDistribution> JOIN_DISTRIBUTION =
      Setting.choice(
          "mpp_join_distribution",
          JoinDistribution.AUTO,
          "Shuffle both sides of every join that has keys, broadcast wherever that is valid, or choose by cost.");
  public static final Setting<Colocation> COLOCATION =
      Setting.choice(
          "mpp_colocation",
          Colocation.CHECKED,
          "When to rely on an attached table's sharding key: once ANALYZE TABLE has checked it and while its parts are unchanged, always and without a check, or never.");

  public static final Setting<Boolean> RUNTIME_FILTERS =
      Setting.flag(
          "mpp_runtime_filters",
          true,
          "Let scans wait for a join's build side, and skip rows that cannot match it.");
  public static final Setting<Boolean> USE_VIEWS =
      Setting.flag(
          "mpp_use_views",
          true,
          "Answer a query from a [refreshable view](views.md#queries-use-views) that has its rows, while no table under the view has changed.");
  public static final Setting<Boolean> SINGLE_COPY =
      Setting.flag(
          "mpp_allow_single_copy",
          false,
          "Take a Replicated engine although the cluster has no object store, and so [keeps one copy](tables.md#schemas-from-a-clickhouse-cluster) of each row.");
  public static final Setting<Long> BLOCK_ROWS =
      Setting.number(
          "mpp_block_rows", 16_384, 1, 1 << 20, "The most rows in a block that workers pass on.");
  public static final Setting<Boolean> FORCE_SPILL =
      Setting.flag(
          "mpp_force_spill",
          false,
          "Make joins, aggregations, sorts, windows and shared subplans spill to disk even when memory is free.");
  public static final Setting<Long> ROWS_PER_SLOT =
      Setting.number(
          "mpp_rows_per_slot",
          100_000,
          1,
          Long.MAX_VALUE,
          "A query gets one slot (a query thread) per this many rows that it is expected to scan or join, as far as the nodes have free slots.");
  public static final Setting<Long> TREE_FAN_IN =
      Setting.number(
          "mpp_tree_fan_in",
          32,
          2,
          1 << 16,
          "The most tasks whose results one task merges. With more, they merge through a tree.");
  public static final Setting<Long> MIN_SCAN_PERCENT =
      Setting.number(
          "mpp_min_scan_percent",
          100,
          1,
          100,
          "Lets a SELECT answer once it has read this share of a table's buckets or shards. Such an answer says so.");
  public static final Setting<Long> PRIORITY =
      Setting.number(
          "priority",
          0,
          0,
          Integer.MAX_VALUE,
          "Chooses the resource group with the nearest priority, of those open to the user. 1 is the most urgent, and 0 takes the user's usual group.");
  public static final Setting<Long> MAX_MEMORY_USAGE =
      Setting.number(
          "max_memory_usage",
          0,
          0,
          Long.MAX_VALUE,
          "The bytes that a query may hold on one node. It spills to disk to stay within them. 0 leaves only the node's own budget.");
  public static final Setting<Long> MAX_SPILLED_BYTES =
      Setting.number(
          "max_temporary_data_on_disk_size_for_query",
          0,
          0,
          Long.MAX_VALUE,
          "The bytes that a query may keep on one node's disk. 0 leaves only the disk's free space.");
  public static final Setting<Duration> MAX_EXECUTION_TIME =
      Setting.seconds(
          "max_execution_time",
          "The time after which a statement is stopped. 0 is no limit. In MySQL's dialect `SET`, `@@` and `SHOW VARIABLES` count it in milliseconds.");

  public static final Setting<Long> MAX_RECURSION =
      Setting.number(
          "max_recursive_cte_evaluation_depth",
          1_000,
          1,
          Long.MAX_VALUE,
          "The most iterations that a recursive CTE may take.");

  public static final Setting<Long> LOG_MILLISECONDS =
      Setting.number(
          "mpp_log_milliseconds",
          1_000,
          0,
          Long.MAX_VALUE,
          "A statement that takes at least this long, or fails, gets a line with its id in the log of each node that ran a part of it.");

  public static final Setting<Long> TRASH_SECONDS =
      Setting.number(
          "mpp_trash_seconds",
          3_600,
          0,
          Integer.MAX_VALUE,
          "How long the rows of a table that is dropped, truncated or replaced are kept for UNDROP TABLE, on embedded nodes.");

  public static final List<Setting<?>> DECLARED =
      List.of(
          USE_MPP_ENGINE,
          SQL_DIALECT,
          FALLBACK,
          PUSHDOWN,
          JOIN_DISTRIBUTION,
          COLOCATION,
          RUNTIME_FILTERS,
          USE_VIEWS,
          SINGLE_COPY,
          BLOCK_ROWS,
          FORCE_SPILL,
          ROWS_PER_SLOT,
          TREE_FAN_IN,
          MIN_SCAN_PERCENT,
          PRIORITY,
          MAX_MEMORY_USAGE,
          MAX_SPILLED_BYTES,
          MAX_EXECUTION_TIME,
          MAX_RECURSION,
          TRASH_SECONDS,
          LOG_MILLISECONDS);

  public Settings {
    changed = Map.copyOf(changed);
  }

  public static Optional<Setting<?>> declared(String name) {
    return DECLARED.stream().filter(setting -> setting.name().equals(name)).findFirst();
  }

  public <T> T get(Setting<T> setting) {
    return setting.parse(changed.getOrDefault(setting.name(), setting.defaultText()));
  }

  /** For one of ClickHouse's flags that are off by default. */
  public boolean isOn(String name) {
    return !changed.getOrDefault(name, "0").matches("(?i)0|false");
  }

  /**
   * The value of one of ClickHouse's settings that count rows or bytes, or 0. It may have a suffix,
   * as in {@code 10Ki}.
   */
  public long amount(String name) {
    Matcher text = AMOUNT.matcher(changed.getOrDefault(name, "0"));
    if (!text.matches()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "The setting " + name + " takes a whole number");
    }
    BigDecimal unit =
        BigDecimal.valueOf(text.group(3) == null ? 1000 : 1024)
            .pow(text.group(2) == null ? 0 : " KMGT".indexOf(Ascii.toUpperCase(text.group(2))));
    return new BigDecimal(text.group(1))
        .multiply(unit)
        .min(BigDecimal.valueOf(Long.MAX_VALUE))
        .longValue();
  }

  /** Whether statements have the standard's meaning, and not ClickHouse's. */
  public boolean meanStandard() {
    return get(USE_MPP_ENGINE) && get(SQL_DIALECT) != Dialect.CLICKHOUSE;
  }

  /**
   * These settings with the dialect {@code standard} in place of {@code clickhouse}, for SQL that
   * Weft itself writes or answers.
   */
  public Settings standard() {
    return get(SQL_DIALECT) == Dialect.CLICKHOUSE ? with(SQL_DIALECT.name(), "standard") : this;
  }

  /** These settings with one changed. A value that a declared setting does not take is an error. */
  public Settings with(String name, String text) {
    declared(name).ifPresent(setting -> setting.parse(text));
    Map<String, String> next = new HashMap<>(changed);
    next.put(name, text);
    return new Settings(next);
  }

  /** These settings with one back at its default. */
  public Settings without(String name) {
    Map<String, String> next = new HashMap<>(changed);
    next.remove(name);
    return new Settings(next);
  }

  /** The length of all names and values. */
  public int characters() {
    return changed.entrySet().stream()
        .mapToInt(entry -> entry.getKey().length() + entry.getValue().length())
        .sum();
  }

  /** A setting's value in its usual spelling. */
  public String text(Setting<?> setting) {
    return switch (get(setting)) {
      case Boolean on -> on ? "1" : "0";
      case Enum<?> choice -> choice.name().toLowerCase(Locale.ROOT);
      default -> changed.getOrDefault(setting.name(), setting.defaultText());
    };
  }

  /** The changed settings that are ClickHouse's alone. */
  public Map<String, String> ofClickHouse() {
    Map<String, String> theirs = new HashMap<>(changed);
    theirs.keySet().removeIf(name -> name.startsWith("@") || declared(name).isPresent());
    return theirs;
  }

  /**
   * All that a statement on ClickHouse's own engine gets: also the limits that the two engines
   * share.
   */
  public Map<String, String> forOwnEngine() {
    Map<String, String> theirs = new HashMap<>(changed);
    theirs.keySet().removeIf(name -> name.startsWith("@") || unknownToClickHouse(name));
    return theirs;
  }

  public static boolean unknownToClickHouse(String name) {
    return declared(name)
        .filter(
            setting ->
                !List.of(
                        PRIORITY,
                        MAX_MEMORY_USAGE,
                        MAX_SPILLED_BYTES,
                        MAX_EXECUTION_TIME,
                        MAX_RECURSION)
                    .contains(setting))
        .isPresent();
  }
}
