package dev.weft.worker.scan.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.server.FedResult;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.SqlTemplate.ServerTable;
import dev.weft.worker.scan.ScanCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks a server for nothing but columns under simple comparisons, which any release gives to any
 * user, and has the node's own engine run the statement over them. The statement tests each row
 * again, so a comparison may always be left out.
 */
record PlainScan(ScanCall call, LocalEngine engine) {
  /** Well within the 256 KiB that ClickHouse takes by default. */
  private static final int LONGEST_CONDITIONS = 100_000;

  /** Dates that every release holds in every type, in any zone. */
  private static final Pattern DATE =
      Pattern.compile("(197[1-9]|19[89]\\d|20\\d\\d)-\\d\\d-\\d\\d");

  private static final Pattern TIME = Pattern.compile(DATE + "( \\d\\d:\\d\\d:\\d\\d)?");
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern WITHOUT_ZONE =
      Pattern.compile("'(?:[^'\\\\]|\\\\.)*'|\\bDateTime(?:64\\((\\d)\\)|\\b(?!\\())");

  /** Returns once the server has begun to answer for each table. */
  BlockStream open(ServerEngine server, EngineCall onServer) {
    List<FedResult> results = new ArrayList<>();
    try {
      List<SqlTemplate.Part> parts = new ArrayList<>();
      for (Iterator<SqlTemplate.Part> rest = call.template().parts().iterator(); rest.hasNext(); ) {
        SqlTemplate.Part part = rest.next();
        if (part instanceof ServerTable table) {
          results.add(
              server.feed(
                  onServer,
                  query(table, (SqlTemplate.Modifiers) rest.next()),
                  engine,
                  structure(table)));
          part = new SqlTemplate.Text(results.getLast().table());
        }
        parts.add(part);
      }
      List<EngineCall.TemporaryTable> keySets = new ArrayList<>();
      String sql =
          call.sql(
              new SqlTemplate(parts), _ -> "", test -> call.filter(test).condition(test, keySets));
      return new Rows(engine.stream(onOwnEngine(keySets), sql), results);
    } catch (RuntimeException | Error failure) {
      results.forEach(FedResult::close);
      throw failure;
    }
  }

  private EngineCall onOwnEngine(List<EngineCall.TemporaryTable> keySets) {
    EngineCall own = call.onOwnEngine(keySets);
    Map<String, String> settings = new HashMap<>(own.settings());
    settings.putAll(SqlTemplate.ANY_TYPE);
    // Native leaves out a time's zone, and old servers LowCardinality too.
    settings.put("input_format_native_allow_types_conversion", "1");
    settings.keySet().removeAll(ReadCounts.CAPS);
    return new EngineCall(own.queryId(), own.login(), settings, keySets);
  }

  private String query(ServerTable table, SqlTemplate.Modifiers modifiers) {
    List<String> conditions = new ArrayList<>();
    int room = LONGEST_CONDITIONS;
    for (String condition :
        Stream.concat(
                table.comparisons().stream().flatMap(comparison -> condition(comparison).stream()),
                keyConditions(table))
            .toList()) {
      if (Utf8.encodedLength(condition) <= room) {
        conditions.add(condition);
        room -= Utf8.encodedLength(condition);
      }
    }
    return "SELECT "
        + (table.columns().isEmpty()
            ? "toUInt8(0) AS weft_row"
            : table.columns().stream()
                .map(column -> SqlText.identifier(column.name()))
                .collect(Collectors.joining(", ")))
        + " FROM "
        + ShardScan.name(table)
        + modifiers.sql()
        + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions));
  }

  /**
   * The runtime filters on the table's own columns. In a join of two tables, a name could be the
   * other's.
   */
  private Stream<String> keyConditions(ServerTable table) {
    List<SqlTemplate.Part> parts = call.template().parts();
    return parts.stream().filter(ServerTable.class::isInstance).count() > 1
        ? Stream.empty()
        : parts.stream()
            .flatMap(
                part ->
                    part instanceof SqlTemplate.KeyTest test
                            && table.columns().stream()
                                .anyMatch(
                                    column -> SqlText.identifier(column.name()).equals(test.key()))
                        ? Stream.of(call.filter(test).simpleCondition(test))
                        : Stream.empty());
  }

  /**
   * A stored time without a zone keeps the server's under any {@code session_timezone}, where a fed
   * one would not.
   */
  private String structure(ServerTable table) {
    String zone = SqlText.string(ServerZone.name());
    return table.columns().isEmpty()
        ? "weft_row UInt8"
        : table.columns().stream()
            .map(
                column ->
                    SqlText.identifier(column.name())
                        + " "
                        + WITHOUT_ZONE
                            .matcher(column.type().sql())
                            .replaceAll(
                                time ->
                                    Matcher.quoteReplacement(
                                        time.group().startsWith("'") || !hasOtherZone()
                                            ? time.group()
                                            : time.group(1) == null
                                                ? "DateTime(" + zone + ")"
                                                : "DateTime64("
                                                    + time.group(1)
                                                    + ", "
                                                    + zone
                                                    + ")")))
            .collect(Collectors.joining(", "));
  }

  private boolean hasOtherZone() {
    return !Set.of("", ServerZone.name())
        .contains(call.settings().getOrDefault("session_timezone", ""));
  }

  private Optional<String> condition(SqlTemplate.Comparison comparison) {
    Type type;
    Value value;
    try (BlockStream rows =
        engine.stream(
            onOwnEngine(List.of()), "SELECT " + call.sql(comparison.value(), _ -> "", _ -> ""))) {
      Block row = requireNonNull(rows.next());
      type = rows.fields().getFirst().type();
      value = Columns.valueAt(type, row.column(0), 0);
    } catch (WeftException _) {
      // The statement itself fails too, if it comes to need the value.
      return Optional.empty();
    }
    Type stored = comparison.column().type().bare();
    String test =
        SqlText.identifier(comparison.column().name()) + " " + comparison.operator() + " ";
    if (!comparison.operator().equals("IN")) {
      return literal(stored, type.bare(), value).map(literal -> test + literal);
    }
    List<Value> items = ((Value.Items) value).items();
    List<String> literals =
        items.stream()
            .flatMap(item -> literal(stored, ((Type.Array) type).element().bare(), item).stream())
            .toList();
    return items.isEmpty() || literals.size() < items.size()
        ? Optional.empty()
        : Optional.of(test + "(" + String.join(", ", literals) + ")");
  }

  /**
   * A value's literal, where every release compares that with the column as the node's engine does.
   */
  private Optional<String> literal(Type stored, Type type, Value value) {
    if (value instanceof Value.Null) {
      return Optional.empty();
    }
    boolean isText = type instanceof Type.Text;
    String text = isText ? value.toString() : ValueFormatter.text(type, value);
    return Optional.ofNullable(
        switch (stored) {
          case Type.Int(int bits, boolean signed)
              when bits <= Long.SIZE
                  && type instanceof Type.Int(int given, _)
                  && given <= Long.SIZE
                  && (signed || !text.startsWith("-")) ->
              text;
          case Type.Text _ when isText -> SqlText.string(((Value.Bytes) value).bytes());
          case Type.Uuid _
              when (isText || type instanceof Type.Uuid) && UUID_TEXT.matcher(text).matches() ->
              "toUUID('" + text + "')";
          case Type.Date _, Type.Date32 _
              when (isText || type instanceof Type.Date || type instanceof Type.Date32)
                  && DATE.matcher(text).matches() ->
              "toDate('" + text + "')";
          case Type.DateTime _, Type.DateTime64 _
              when type instanceof Type.DateTime && Value.whole(value) > 0 ->
              "toDateTime(" + Value.whole(value) + ")";
          case Type.DateTime _, Type.DateTime64 _
              when isText && !hasOtherZone() && TIME.matcher(text).matches() ->
              "'" + (DATE.matcher(text).matches() ? text + " 00:00:00" : text) + "'";
          default -> null;
        });
  }

  /**
   * The engine takes a server's failure for the end of its data, so the servers are asked after
   * each block.
   */
  private record Rows(BlockStream rows, List<FedResult> results) implements BlockStream {
    @Override
    public @Nullable Block next() {
      Block block;
      try {
        block = rows.next();
      } catch (WeftException failure) {
        throw results.stream()
            .map(result -> result.explain(failure))
            .filter(cause -> !cause.equals(failure))
            .findFirst()
            .orElse(failure);
      }
      results.forEach(FedResult::check);
      return block;
    }

    @Override
    public List<Field> fields() {
      return rows.fields();
    }

    @Override
    public ReadCounts read() {
      return results.stream().map(FedResult::read).reduce(ReadCounts.NONE, ReadCounts::plus);
    }

    @Override
    public void close() {
      results.forEach(FedResult::close);
      rows.close();
    }
  }
}
