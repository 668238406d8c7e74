package dev.weft.master.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Names;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.OrderItem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Has ClickHouse parse and check DDL, by running it on empty tables that are dropped at once. */
final class ScratchTables {
  private static final String DATABASE = "weft_scratch";
  private static final EngineCall CALL =
      new EngineCall(
          "ddl",
          Login.DEFAULT,
          Map.of("max_query_size", Integer.toString(1 << 25), "mutations_sync", "2"),
          List.of());
  private static final Pattern SYNTAX_POSITION = Pattern.compile("failed at position (\\d{1,9})");
  private static final Pattern EXPECTED =
      Pattern.compile("Expected (one of: )?[^\\n]{1,200}(?=,|$)");

  /** ClickHouse checks a default through a query of its own, which would only confuse. */
  private static final Pattern DEFAULT_CHECK = Pattern.compile("(?s)^.*_tmp_alter\\d+.*$");

  private final Engine engine;
  private final Set<String> tableSettings;
  private final AtomicLong counter = new AtomicLong();

  ScratchTables(Engine engine) {
    this.engine = engine;
    tableSettings =
        engine.rows(CALL, "SELECT name FROM system.merge_tree_settings").stream()
            .map(row -> row.getFirst().toString())
            .collect(Collectors.toSet());
    engine.execute(CALL, "DROP DATABASE IF EXISTS " + DATABASE + " SYNC");
    engine.execute(CALL, "CREATE DATABASE " + DATABASE);
  }

  /** ClickHouse would take any other name for one of the statement's own settings. */
  void requireKnown(Expression.Setting setting) {
    Set<String> known = Sets.union(tableSettings, TableClauses.OWN_SETTINGS);
    if (!known.contains(setting.name()) && !EmbeddedEngine.LENIENCIES.contains(setting.name())) {
      throw setting
          .span()
          .error(
              ErrorCode.UNKNOWN_SETTING,
              "Unknown table setting " + setting.name() + Names.suggestion(setting.name(), known));
    }
  }

  /**
   * A new definition is judged as strictly as its session asks, though an engine takes any that is
   * stored.
   */
  private static EngineCall callOf(Settings session) {
    Map<String, String> settings = new HashMap<>(CALL.settings());
    Stream.concat(EmbeddedEngine.LENIENCIES.stream(), Stream.of("data_type_default_nullable"))
        .forEach(name -> settings.put(name, session.isOn(name) ? "1" : "0"));
    return new EngineCall(CALL.queryId(), CALL.login(), settings, List.of());
  }

  TableShape create(ObjectName name, String clauses, Settings session) {
    return withTable(
        name,
        table -> {
          run(callOf(session), "CREATE TABLE " + table + " ", clauses);
          return proven(name, read(table));
        });
  }

  TableShape createLike(ObjectName name, Table model, String clauses) {
    return withCopy(
        model,
        copy ->
            withTable(
                name,
                table -> {
                  run(CALL, "CREATE TABLE " + table + " AS " + copy + " ", clauses);
                  return proven(name, read(table));
                }));
  }

  TableShape alter(Table table, String commands) {
    return withCopy(
        table,
        copy -> {
          Alteration.steps(commands).forEach(step -> run(CALL, "ALTER TABLE " + copy + " ", step));
          TableShape shape = read(copy).labelled(table.engine());
          return shape.definition().equals(table.definition())
              ? shape
              : proven(new ObjectName(table.database(), table.name()), shape);
        });
  }

  /** Nodes are given ClickHouse's own text of a definition, so that must run too. */
  private TableShape proven(ObjectName name, TableShape shape) {
    return withTable(
        name,
        table -> {
          engine.execute(CALL, "CREATE TABLE " + table + " " + shape.definition());
          return shape;
        });
  }

  private TableShape withCopy(Table table, Function<String, TableShape> work) {
    return withTable(
        new ObjectName(table.database(), table.name()),
        copy -> {
          engine.execute(CALL, "CREATE TABLE " + copy + " " + table.definition());
          return work.apply(copy);
        });
  }

  private TableShape withTable(ObjectName shown, Function<String, TableShape> work) {
    String table = DATABASE + ".t" + counter.incrementAndGet();
    try {
      return work.apply(table);
    } catch (WeftException failure) {
      throw BucketTables.hideNames(failure, shown.toString());
    } finally {
      engine.execute(CALL, "DROP TABLE IF EXISTS " + table + " SYNC");
    }
  }

  private void run(EngineCall call, String head, String rest) {
    try {
      engine.execute(call, head + rest);
    } catch (WeftException failure) {
      throw explained(failure, head + rest);
    }
  }

  /**
   * ClickHouse's position is one in a text that the user never saw, so a syntax error quotes the
   * place.
   */
  private static WeftException explained(WeftException failure, String sql) {
    String message = failure.getMessage();
    Matcher position = SYNTAX_POSITION.matcher(message);
    if (failure.code() == ErrorCode.SYNTAX_ERROR && position.find()) {
      byte[] bytes = sql.getBytes(UTF_8);
      int offset = Math.clamp(Integer.parseInt(position.group(1)) - 1L, 0, bytes.length);
      String place =
          offset == bytes.length
              ? "the end of the statement"
              : Excerpt.of(new String(bytes, offset, bytes.length - offset, UTF_8), 40);
      String expected =
          EXPECTED
              .matcher(message)
              .results()
              .map(found -> ". " + found.group())
              .findFirst()
              .orElse("");
      return new WeftException(ErrorCode.SYNTAX_ERROR, "Syntax error at " + place + expected);
    }
    if (failure.code() == ErrorCode.UNKNOWN_IDENTIFIER
        && DEFAULT_CHECK.matcher(message).matches()) {
      return new WeftException(
          ErrorCode.UNKNOWN_IDENTIFIER,
          "A column's default names a column that the table does not have");
    }
    return failure;
  }

  private TableShape read(String table) {
    String name = SqlText.string(table.substring(DATABASE.length() + 1));
    String inDatabase = "database = " + SqlText.string(DATABASE);
    List<Value> found =
        engine
            .rows(
                CALL,
                "SELECT engine, create_table_query, sorting_key FROM system.tables WHERE %s AND name = %s"
                    .formatted(inDatabase, name))
            .getFirst();
    List<TableColumn> columns =
        engine
            .rows(
                CALL,
                "SELECT name, type, default_kind, default_expression, comment FROM system.columns WHERE %s AND table = %s ORDER BY position"
                    .formatted(inDatabase, name))
            .stream()
            .map(TableColumn::described)
            .toList();
    String key = SqlText.printed(found.get(2));
    return new TableShape(
        columns,
        SqlText.printed(found.get(0)),
        SqlText.printed(found.get(1)).substring(("CREATE TABLE " + table + " ").length()),
        Parser.sortingKey(key).stream().map(ScratchTables::unbracketed).toList());
  }

  /** ClickHouse keeps the brackets of {@code ORDER BY (id)}, which would hide a plain column. */
  private static String unbracketed(OrderItem item) {
    return SqlPrinter.sql(
        !item.descending() && item.key().bare() instanceof Expression.Name column ? column : item);
  }
}
