package dev.weft.planner;

import dev.weft.block.Field;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.clickhouse.ClickHouseBinder;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.optimize.Simplification;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.planner.print.RowExpressions;
import dev.weft.sql.Dialect;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a query from its syntax tree to a logical plan, by the rules of its dialect. */
final class FrontEnd {

  private final StandardRules standard;
  private final ClickHouseRules clickHouse;

  FrontEnd(Engine engine) {
    OutsideTables outside = new OutsideTables(engine);
    EngineFunctions functions = new EngineFunctions(engine);
    this.standard = new StandardRules(functions, outside);
    this.clickHouse =
        new ClickHouseRules(new ClickHouseBinder(engine, functions, outside), standard);
  }

  /** Begins the binding of one statement. */
  Planning begin(SessionState session, Catalog catalog, @Nullable UserServer server) {
    return new Planning(
        session, catalog, server, (view, planning) -> rules(view.dialect()).view(view, planning));
  }

  /** See {@link DialectRules#query}. */
  BoundQuery bind(
      Query query,
      Planning planning,
      ListedTables tables,
      List<Expression.Literal> literals,
      ResultForm form) {
    BoundQuery bound = rules(planning).query(query, planning, tables, literals, form);
    Relations.scans(bound.plan().relation()).forEach(scan -> scan.table().requireWhole());
    return bound;
  }

  /** See {@link DialectRules#columns}. */
  Optional<List<Field>> columns(Query query, Planning planning) {
    return rules(planning).columns(query, planning);
  }

  /** See {@link QueryPlanner#translate}. */
  List<String> translate(Query.Select select, SessionState session, Catalog catalog) {
    LogicalPlan bound = overRows(select, session, catalog);
    return RowExpressions.print(
        bound.relation(),
        bound.columns(),
        session.user(),
        SqlText.literal(
            new Type.DateTime64(6, ""),
            Value.of(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()))));
  }

  /** See {@link QueryPlanner#translate(MasterRequest.Translate)}. */
  MasterReply.Translated translate(MasterRequest.Translate request) {
    List<TableColumn> columns =
        Stream.concat(
                request.columns().stream(),
                Stream.of(new MasterRequest.Translate.Input("weft_row", Types.UINT8, null)))
            .map(
                input ->
                    new TableColumn(
                        input.name(),
                        input.type(),
                        TableColumn.Kind.ORDINARY,
                        "",
                        "",
                        input.declared() == null
                            ? null
                            : new MySqlColumn(input.declared(), false, false, "", "", false)))
            .toList();
    SessionState session = request.session();
    Table rows =
        new Table(
            0,
            session.database(),
            "weft_rows",
            columns,
            "MergeTree",
            "",
            List.of(),
            new Distribution.Random(1));
    Catalog catalog =
        new Catalog(
            0,
            Map.of(rows.database(), new Database(rows.database(), Map.of(rows.name(), rows))),
            Map.of(),
            Map.of());
    String sql =
        request.expressions().stream()
            .collect(Collectors.joining("), (", "SELECT (", ") FROM " + rows.name()));
    LogicalPlan bound =
        overRows(Parser.query(sql, session.settings().get(Settings.SQL_DIALECT)), session, catalog);
    return new MasterReply.Translated(
        RowExpressions.print(
            bound.relation(), bound.columns(), session.user(), MasterReply.Translated.NOW),
        bound.columns().stream().map(Variable::type).toList());
  }

  private LogicalPlan overRows(Query select, SessionState session, Catalog catalog) {
    return Simplification.apply(
        standard.bind(
            select,
            session.database(),
            session.settings().get(Settings.SQL_DIALECT),
            begin(session, catalog, null)));
  }

  private DialectRules rules(Planning planning) {
    return rules(planning.session().settings().get(Settings.SQL_DIALECT));
  }

  private DialectRules rules(Dialect dialect) {
    return switch (dialect) {
      case CLICKHOUSE -> clickHouse;
      case STANDARD, MYSQL -> standard;
    };
  }
}
