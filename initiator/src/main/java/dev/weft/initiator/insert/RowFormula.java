package dev.weft.initiator.insert;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.collation.Collation;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.parser.MySqlExpressions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An expression over one row, with the meaning that it has in a query. A master translates it, and
 * the node's own ClickHouse computes it.
 *
 * @param inputs the columns that it names
 */
record RowFormula(List<TableColumn> inputs, String sql, Type type) {
  /** They depend on no catalog, so they last. */
  private static final Cache<MasterRequest.Translate, MasterReply.Translated> KNOWN =
      CacheBuilder.newBuilder().maximumSize(1_000).build();

  /** One of a table's definition, which is in MySQL's dialect whatever the session's. */
  static RowFormula ofTable(InsertContext context, String expression) {
    Settings settings = Settings.DEFAULTS.with(Settings.SQL_DIALECT.name(), "mysql");
    SessionState session =
        context
            .session()
            .with(
                context.isOfMySql()
                    ? settings.with(
                        "@@time_zone",
                        MySqlVariables.value("time_zone", context.session().settings()))
                    : settings);
    return of(
        context.calculator(),
        session,
        expression,
        named(context.table().columns(), MySqlExpressions.columns(expression)));
  }

  static RowFormula of(
      RowEvaluator calculator, SessionState session, String expression, List<TableColumn> inputs) {
    MasterRequest.Translate request =
        new MasterRequest.Translate(
            List.of(expression),
            inputs.stream()
                .map(
                    column ->
                        new MasterRequest.Translate.Input(
                            column.name(),
                            column.type(),
                            column.mySql() == null ? null : column.mySql().type()))
                .toList(),
            session);
    MasterReply.Translated translated = KNOWN.getIfPresent(request);
    if (translated == null) {
      translated = calculator.master().send(request);
      KNOWN.put(request, translated);
    }
    return new RowFormula(
        inputs, translated.expressions().getFirst(), translated.types().getFirst());
  }

  /** An input that compares as a literal does. */
  static TableColumn text(String name, Type type) {
    MySqlType declared =
        MySqlType.of(MySqlType.Name.LONGTEXT, MySqlType.UNSTATED).under(Collation.SERVER);
    return new TableColumn(
        name,
        type,
        TableColumn.Kind.ORDINARY,
        "",
        "",
        new MySqlColumn(declared, false, false, "", "", false));
  }

  static List<TableColumn> named(List<TableColumn> columns, Stream<String> names) {
    Set<String> wanted =
        names.collect(Collectors.toCollection(() -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER)));
    return columns.stream()
        .filter(column -> wanted.contains(column.name()) && column.kind() != TableColumn.Kind.ALIAS)
        .toList();
  }

  /**
   * @param rows has the {@link #inputs}
   */
  Column evaluate(
      RowEvaluator calculator,
      Block rows,
      BiFunction<Integer, WeftException, WeftException> blame) {
    List<Field> fields =
        new ArrayList<>(
            inputs.stream().map(column -> new Field(column.name(), column.type())).toList());
    List<Column> columns = new ArrayList<>(rows.columns());
    if (sql.contains(MasterReply.Translated.NOW)) {
      fields.add(new Field(MasterReply.Translated.NOW, RowEvaluator.NOW_TYPE));
      columns.add(Columns.repeat(RowEvaluator.NOW_TYPE, calculator.now(), rows.rows()));
    }
    Block all = new Block(columns, rows.rows());
    return RowEvaluator.namingRow(
            rows.rows(),
            count ->
                calculator.select(
                    CarriedValues.encodeExactly(sql, type), fields, all.slice(0, count)),
            blame)
        .block()
        .column(0);
  }
}
