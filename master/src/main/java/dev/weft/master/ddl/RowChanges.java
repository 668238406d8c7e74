package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.master.ddl.Rewrites.RowCheck;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.Span;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** DELETE and UPDATE, as ClickHouse's mutations. */
public record RowChanges(ExpressionChecker confinement, ExpressionTranslator translator) {
  /** A command of ALTER TABLE, and what the rows must pass for it to succeed. */
  public record Mutation(String command, List<RowCheck> checks) {}

  public Mutation translate(
      Table table, Ddl.Mutation statement, SessionState session, Catalog catalog) {
    Map<TableColumn, Expression> values = new LinkedHashMap<>();
    for (Ddl.ColumnValue assignment : statement.assignments()) {
      if (values.put(target(table, assignment), assignment.value()) != null) {
        throw assignment
            .span()
            .error(ErrorCode.BAD_ARGUMENTS, "The column " + assignment.column() + " is set twice");
      }
    }
    Iterator<String> translated =
        expressions(table, statement, values, session, catalog).iterator();
    String condition = translated.next();
    if (values.isEmpty()) {
      return new Mutation("DELETE WHERE " + condition, List.of(RowCheck.computing(condition)));
    }
    List<String> assignments = new ArrayList<>();
    List<RowCheck> checks = new ArrayList<>();
    for (TableColumn column : values.keySet()) {
      String name = SqlText.identifier(column.name());
      String value = translated.next();
      assignments.add(name + " = " + value);
      if (!column.type().allowsNull()) {
        checks.add(
            new RowCheck(
                "%s AND (%s) IS NULL".formatted(condition, value),
                "The column " + column.name() + " cannot hold NULL"));
      }
      checks.add(
          RowCheck.computing(
              "if(%s, %s, %s)".formatted(condition, SqlText.cast(value, column.type()), name)));
    }
    return new Mutation("UPDATE " + String.join(", ", assignments) + " WHERE " + condition, checks);
  }

  /** ClickHouse's SQL for the condition, and then for each value. */
  private List<String> expressions(
      Table table,
      Ddl.Mutation statement,
      Map<TableColumn, Expression> values,
      SessionState session,
      Catalog catalog) {
    confinement.check(statement);
    Span span = statement.span();
    Expression where = statement.where();
    List<String> texts;
    if (session.settings().meanStandard()) {
      List<Expression> items = new ArrayList<>();
      items.add(
          where == null
              ? new Expression.Literal(span, Expression.Literal.Kind.BOOLEAN, "TRUE")
              : new Expression.Operation(
                  where.span(), Operator.IS_TRUE, where.span().start(), List.of(where)));
      values.forEach(
          (column, value) ->
              items.add(
                  new Expression.Cast(
                      value.span(),
                      value.span().start(),
                      value,
                      Parser.type(column.type().bare().sql()))));
      texts =
          translator.translate(
              new Query.Select(
                  span,
                  items,
                  new Expression.Name(
                      statement.table().span(), List.of(table.database(), table.name())),
                  null),
              session,
              catalog);
    } else {
      texts =
          Stream.concat(
                  Stream.of(where == null ? "true" : SqlPrinter.sql(where)),
                  values.values().stream().map(SqlPrinter::sql))
              .toList();
    }
    texts.forEach(
        sql ->
            confinement.checkDeterministic(
                Parser.expression(sql),
                "so it cannot be used in DELETE or UPDATE; write a constant"));
    return texts.stream().map(sql -> "(" + sql + ")").toList();
  }

  private static TableColumn target(Table table, Ddl.ColumnValue assignment) {
    String name = assignment.column();
    List<TableColumn> found = Names.matches(name, table.columns(), TableColumn::name);
    if (found.size() != 1) {
      throw assignment
          .span()
          .error(
              ErrorCode.UNKNOWN_IDENTIFIER,
              "Unknown column "
                  + name
                  + Names.suggestion(
                      name, table.columns().stream().map(TableColumn::name).toList()));
    }
    if (decidesBucket(table, found.getFirst().name())) {
      throw ColumnChanges.distributionColumn(name, "updated");
    }
    return found.getFirst();
  }

  /** ClickHouse computes a MATERIALIZED column again when one that it depends on is updated. */
  private static boolean decidesBucket(Table table, String name) {
    Set<String> changed = new HashSet<>(Set.of(name));
    for (int known = 0; known < changed.size(); ) {
      known = changed.size();
      for (TableColumn column : table.columns()) {
        if (column.kind() != TableColumn.Kind.DEFAULT
            && changed.stream().anyMatch(column::dependsOn)) {
          changed.add(column.name());
        }
      }
    }
    return Distributions.keyColumns(table).stream().anyMatch(changed::contains);
  }
}
