package dev.weft.initiator.watch;

import dev.weft.catalog.DroppedTable;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.WatchReply;
import dev.weft.plan.message.WatchRequest;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Setting;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The tables {@code system.weft_*}. The node that takes a query gathers the rows of those that it
 * names, and the master plans on them.
 */
public final class WeftTables {
  private static final Pattern HINT = Pattern.compile("weft_", Pattern.CASE_INSENSITIVE);
  private static final List<String> NAMES =
      List.of(
          "weft_queries",
          "weft_history",
          "weft_stages",
          "weft_nodes",
          "weft_buckets",
          "weft_trash",
          "weft_settings");

  private final Overview overview;

  public WeftTables(Overview overview) {
    this.overview = overview;
  }

  public static boolean areNamedIn(Statement.Reading query) {
    return !names(query).isEmpty();
  }

  /** It blocks, and fails if a node does not tell its statements. */
  public List<MasterRequest.SystemTable> namedIn(Statement.Reading query, SessionState state) {
    return names(query).stream().map(name -> table(name, state)).toList();
  }

  private static List<String> names(Statement.Reading query) {
    if (!(query instanceof Statement.Select) || !HINT.matcher(query.sql()).find()) {
      return List.of();
    }
    return Query.tablesIn(query)
        .filter(name -> name.databaseOr("").equalsIgnoreCase("system"))
        .map(name -> name.last().toLowerCase(Locale.ROOT))
        .filter(NAMES::contains)
        .distinct()
        .toList();
  }

  private MasterRequest.SystemTable table(String name, SessionState state) {
    return switch (name) {
      case "weft_queries" ->
          queries().ifKnown("progress", QueryProfile::percent).named(name, profiles(state, false));
      case "weft_history" ->
          new MasterRequest.SystemTable(
              name,
              StatementHistory.COLUMNS.fields(),
              List.of(),
              new SqlTemplate.History(overview.seesAllClients(state.user()) ? null : state.user()));
      case "weft_stages" ->
          stages()
              .named(
                  name,
                  profiles(state, true).stream()
                      .flatMap(
                          query -> query.stages().stream().map(stage -> new StageOf(query, stage)))
                      .toList());
      case "weft_nodes" -> nodes().named(name, overview.members());
      case "weft_buckets" -> buckets().named(name, overview.buckets(state.login()));
      case "weft_trash" -> trash().named(name, overview.trash(state.login()));
      default -> settings(state.settings()).named(name, Settings.DECLARED);
    };
  }

  private List<QueryProfile> profiles(SessionState state, boolean stages) {
    return overview.queries(new WatchRequest.Queries(state.user(), null, stages)).whole();
  }

  /** The columns that running and ended statements share. */
  static Tabulation<QueryProfile> queries() {
    return new Tabulation<QueryProfile>()
        .text("query_id", QueryProfile::id)
        .text("node", QueryProfile::node)
        .text("user", QueryProfile::user)
        .text("database", QueryProfile::database)
        .text("query", QueryProfile::sql)
        .text("engine", query -> query.onClickHouse() ? "clickhouse" : "weft")
        .text("resource_group", QueryProfile::group)
        .word("state", QueryProfile::state)
        .time("started", QueryProfile::startMillis)
        .seconds("seconds", QueryProfile::nanos)
        .ifKnown("scanned_rows", query -> query.totals().scannedRows())
        .ifKnown("result_rows", query -> query.totals().resultRows())
        .ifKnown("written_rows", query -> query.totals().writtenRows())
        .ifKnown("shuffled_bytes", query -> query.totals().shuffledBytes())
        .ifKnown("spilled_bytes", query -> query.totals().spilledBytes())
        .ifKnown("memory_bytes", query -> query.totals().peakBytes())
        .number("error_code", QueryProfile::errorCode)
        .text("error", QueryProfile::error)
        .text("fallback_reason", QueryProfile::fallback)
        .ifKnown("scanned_bytes", query -> query.totals().scannedBytes());
  }

  private record StageOf(QueryProfile query, QueryProfile.Stage stage) {}

  private static Tabulation<StageOf> stages() {
    return new Tabulation<StageOf>()
        .text("query_id", row -> row.query.id())
        .number("stage", row -> row.stage.id())
        .text("description", row -> row.stage.text())
        .text(
            "operators",
            row ->
                row.stage.operators().stream()
                    .map(operator -> "  ".repeat(operator.depth()) + operator.text())
                    .collect(Collectors.joining("\n")))
        .number("tasks", row -> row.stage.tasks().size())
        .number("scanned_rows", row -> row.stage.sum(QueryProfile.Task::rowsScanned))
        .number("received_rows", row -> row.stage.sum(QueryProfile.Task::rowsReceived))
        .number("sent_rows", row -> row.stage.sum(QueryProfile.Task::rowsSent))
        .number("shuffled_bytes", row -> row.stage.sum(QueryProfile.Task::bytesSent))
        .seconds("operator_seconds", row -> row.stage.sumOfOperators(QueryProfile.Operator::nanos))
        .number("memory_bytes", row -> row.stage.sumOfOperators(QueryProfile.Operator::peakBytes))
        .number(
            "spilled_bytes", row -> row.stage.sumOfOperators(QueryProfile.Operator::spilledBytes))
        .number("scanned_bytes", row -> row.stage.sum(QueryProfile.Task::bytesScanned));
  }

  private static Tabulation<Overview.Member> nodes() {
    return new Tabulation<Overview.Member>()
        .text("name", Overview.Member::name)
        .text("role", member -> member.master() ? "master" : "node")
        .text("address", Overview.Member::address)
        .word("state", Overview.Member::state)
        .number("buckets", Overview.Member::buckets)
        .of("connections", Overview.Member::clients, WatchReply.Clients::connections)
        .of("running", Overview.Member::clients, WatchReply.Clients::running)
        .of("queued", Overview.Member::clients, WatchReply.Clients::queued)
        .of("slots", Overview.Member::load, WatchReply.Load::slots)
        .of("busy_slots", Overview.Member::load, WatchReply.Load::busySlots)
        .of("query_bytes", Overview.Member::load, WatchReply.Load::queryBytes)
        .of("query_limit", Overview.Member::load, WatchReply.Load::queryLimit)
        .of("heap_bytes", Overview.Member::load, WatchReply.Load::heapBytes)
        .of("heap_limit", Overview.Member::load, WatchReply.Load::heapLimit);
  }

  private static Tabulation<Overview.Bucket> buckets() {
    return new Tabulation<Overview.Bucket>()
        .text("database", Overview.Bucket::database)
        .text("table_name", Overview.Bucket::table)
        .number("bucket", Overview.Bucket::bucket)
        .text("node", Overview.Bucket::node)
        .text("moving_to", Overview.Bucket::movingTo)
        .of("row_count", Overview.Bucket::size, WatchReply.Size::rows)
        .of("bytes", Overview.Bucket::size, WatchReply.Size::bytes)
        .of("parts", Overview.Bucket::size, WatchReply.Size::parts)
        .text("problem", Overview.Bucket::problem);
  }

  private static Tabulation<DroppedTable> trash() {
    return new Tabulation<DroppedTable>()
        .text("database", dropped -> dropped.table().database())
        .text("table_name", dropped -> dropped.table().name())
        .time("dropped", DroppedTable::droppedMillis)
        .time("kept_until", DroppedTable::untilMillis);
  }

  private static Tabulation<Setting<?>> settings(Settings settings) {
    return new Tabulation<Setting<?>>()
        .text("name", Setting::name)
        .text("value", settings::text)
        .text("default_value", Setting::defaultText)
        .text("takes", Setting::accepted)
        .text("description", Setting::documentation);
  }
}
