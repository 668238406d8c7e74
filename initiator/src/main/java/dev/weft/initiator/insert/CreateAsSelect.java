package dev.weft.initiator.insert;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.ClusterKind;
import dev.weft.catalog.Database;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.mysql.MySqlCreateText;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * {@code CREATE TABLE ... AS SELECT}. The table is made and filled under another name, and gets its
 * own only once it has all its rows.
 */
public record CreateAsSelect(
    Ddl.CreateTable statement, Statement.Select select, Ddl.@Nullable OnCluster onCluster) {

  /**
   * Carries out the statement, and gives the number of rows.
   *
   * @param columns plans the query, and gives its columns
   * @param insert runs an INSERT
   */
  public long run(
      MasterClient master,
      ClusterKind cluster,
      Database home,
      SessionState session,
      Supplier<List<TableColumn>> columns,
      ToLongFunction<Statement.Insert> insert) {
    String table = statement.name().last();
    if (statement.onConflict() != Ddl.OnConflict.REPLACE
        && (home.tables().containsKey(table) || home.views().containsKey(table))) {
      if (statement.onConflict() == Ddl.OnConflict.KEEP) {
        return 0;
      }
      throw new WeftException(
          ErrorCode.TABLE_ALREADY_EXISTS, "Table " + home.name() + "." + table + " already exists");
    }
    Table old = home.tables().get(table);
    if (old != null && onCluster == null) {
      cluster.requireReplaceable(old);
    }
    String on = onCluster == null ? "" : " ON CLUSTER " + SqlText.string(onCluster.name());
    // The tables that are dropped are on every server.
    String everywhere = cluster.everywhere(on);
    String suffix = UUID.randomUUID().toString().replace("-", "");
    String name = SqlText.qualified(home.name(), table);
    String draft = SqlText.qualified(home.name(), "filling_" + suffix);
    String replaced = SqlText.qualified(home.name(), "replaced_" + suffix);
    SessionState ddl =
        session.settings().meanStandard()
            ? session.with(Settings.SQL_DIALECT, "standard")
            : session.with(Settings.SQL_DIALECT, "clickhouse");
    Consumer<String> define = sql -> master.change(new MasterRequest.Define(sql, ddl));
    TableDefinition definition = statement.definition();
    boolean derived = statement.model() == null && definition.elements().isEmpty();
    // An attached server keeps none of MySQL's types, and an engine of ClickHouse's asks for
    // ClickHouse's.
    boolean inMySql =
        definition.span().dialect() == Dialect.MYSQL
            && (derived
                ? cluster.keepsMySqlDeclarations()
                    && definition.clauses().stream().allMatch(TableClause.Comment.class::isInstance)
                : definition.mySql() != null);
    if (inMySql) {
      master.change(
          new MasterRequest.Define(
              "CREATE TABLE %s.filling_%s%s %s %s"
                  .formatted(
                      SqlPrinter.name(home.name(), Dialect.MYSQL),
                      suffix,
                      on,
                      derived ? MySqlCreateText.columns(columns.get()) : "",
                      new SqlPrinter(Dialect.MYSQL).print(definition.span())),
              session));
    } else {
      define.accept(
          "CREATE TABLE "
              + draft
              + on
              + (statement.model() != null
                  ? " AS " + SqlPrinter.sql(statement.model()) + " "
                  : derived
                      ? columns.get().stream()
                          .map(TableColumn::declaration)
                          .collect(Collectors.joining(", ", " (", ") "))
                      : " ")
              + DdlPrinter.FOR_CLICKHOUSE.print(definition));
    }
    try {
      Expression.Name filled =
          new Expression.Name(statement.name().span(), List.of(home.name(), "filling_" + suffix));
      long rows =
          insert.applyAsLong(
              new Statement.Insert(
                  "",
                  new InsertHead(
                      filled,
                      List.of(),
                      select.clauses(),
                      new InsertHead.Source.Select(select),
                      0)));
      define.accept(
          "RENAME TABLE "
              + (home.tables().containsKey(table) ? name + " TO " + replaced + ", " : "")
              + draft
              + " TO "
              + name
              + everywhere);
      return rows;
    } finally {
      define.accept("DROP TABLE IF EXISTS " + draft + ", " + replaced + everywhere);
    }
  }
}
