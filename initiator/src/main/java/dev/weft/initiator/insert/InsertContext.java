package dev.weft.initiator.insert;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.weft.block.Field;
import dev.weft.block.column.Column;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.Batch;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.ckbridge.input.ReadOptions;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.settings.TimeZones;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.values.StoredValues;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the parts of one INSERT share.
 *
 * @param given the columns that the statement gives values for, in its order
 */
public record InsertContext(
    String id,
    Catalog catalog,
    Table table,
    List<TableColumn> given,
    SessionState session,
    RowEvaluator calculator,
    Cancellation cancellation) {
  static InsertContext of(
      String id,
      MasterReply.InsertTarget target,
      ClusterView cluster,
      SessionState session,
      RowEvaluator calculator,
      Cancellation cancellation) {
    Catalog catalog = cluster.catalogSince(target.catalogVersion());
    Table table = catalog.table(target.tableId()).orElseThrow(TableWriter.Outdated::new);
    Map<String, TableColumn> byName =
        table.columns().stream().collect(Collectors.toMap(TableColumn::name, column -> column));
    List<TableColumn> given =
        target.columns().stream().map(name -> requireNonNull(byName.get(name))).toList();
    return new InsertContext(id, catalog, table, given, session, calculator, cancellation);
  }

  /** That of a new INSERT, whose cancellation stops its calls of the engine. */
  public static InsertContext begin(
      MasterReply.InsertTarget target,
      ClusterView cluster,
      LocalEngine engine,
      MasterClient master,
      SessionState session,
      Cancellation cancellation) {
    String id = CommitLog.newTransaction();
    cancellation.onCancel(_ -> engine.cancel(id));
    return of(
        id, target, cluster, session, new RowEvaluator(engine, master, id, session), cancellation);
  }

  public InsertContext withColumns(UnaryOperator<TableColumn> change) {
    return new InsertContext(
        id,
        catalog,
        table.withColumns(table.columns().stream().map(change).toList(), table.definition()),
        given.stream().map(change).toList(),
        session,
        calculator,
        cancellation);
  }

  boolean onStages() {
    return session.settings().get(Settings.USE_MPP_ENGINE);
  }

  ReadOptions reading() {
    return new ReadOptions(
        given,
        session.settings().meanStandard()
            ? ReadOptions.Rules.STANDARD
            : ReadOptions.Rules.CLICKHOUSE,
        calculator.call(List.of()),
        expression -> !mentionedIn(expression).isEmpty(),
        cancellation,
        isOfMySql() ? rules() : null);
  }

  /** Whether the statement is written in MySQL's dialect. */
  boolean isOfMySql() {
    return session.settings().get(Settings.SQL_DIALECT) == Dialect.MYSQL;
  }

  StoredValues.Rules rules() {
    return isOfMySql()
        ? new StoredValues.Rules(
            TimeZones.of(session.settings()),
            MySqlVariables.value("sql_mode", session.settings()).contains("TIME_ROUND_FRACTIONAL"))
        : StoredValues.Rules.ofServer();
  }

  /** CURRENT_TIMESTAMP with so many digits, as a value of a column of one of MySQL's types. */
  Value now(TableColumn column, int digits) {
    long ticks = Math.floorDiv(Value.whole(calculator.now()), LongMath.pow(10, 6 - digits));
    return new StoredValues(requireNonNull(column.mySql()).type(), rules())
        .of(ServerZone.timeIn(rules().zone(), digits), Value.of(ticks));
  }

  /**
   * A query's column as values of one of the table's, by the rules of an INSERT; but NULL never
   * stands for a default.
   */
  public Column converted(TableColumn column, Type from, Column values) {
    return converted(
        new Batch(Batch.UPDATING, Batch.UNNUMBERED, values.size()), column, from, values);
  }

  Column converted(Batch batch, TableColumn column, Type from, Column values) {
    TypedColumns.put(this, batch, column, from, values);
    if (!batch.absent(column).isEmpty()) {
      throw new WeftException(
          ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
          "The column " + column.name() + " cannot hold NULL");
    }
    Column result = requireNonNull(batch.values(column));
    return CarriedValues.carrier(column.type()).allowsNull() ? result : result.withNulls(null);
  }

  /** The columns that a table's buckets hold. */
  public static List<Field> stored(Table table) {
    return table.columns().stream()
        .filter(
            column ->
                column.kind() != TableColumn.Kind.ALIAS
                    && column.kind() != TableColumn.Kind.EPHEMERAL)
        .map(column -> new Field(column.name(), CarriedValues.carrier(column.type())))
        .toList();
  }

  /** The columns that ClickHouse's SQL names. A function called like a column does not count. */
  List<TableColumn> mentionedIn(String expression) {
    if (expression.isEmpty()) {
      return List.of();
    }
    Set<String> names =
        Parser.expression(expression)
            .find(Expression.Name.class)
            .flatMap(
                name ->
                    Stream.of(
                        name.parts().getFirst(),
                        name.parts().stream().limit(2).collect(Collectors.joining("."))))
            .collect(Collectors.toSet());
    return table.columns().stream().filter(column -> names.contains(column.name())).toList();
  }
}
