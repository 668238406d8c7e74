package dev.weft.master.ddl;

import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.parser.MySqlExpressions;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Tries a new table's defaults, generated columns and checks, so that a mistake fails its CREATE
 * and not each INSERT.
 */
record MySqlFormulas(ExpressionTranslator translator) {
  void check(Table table, SessionState session) {
    Set<String> pending = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    table.columns().stream()
        .filter(column -> !formula(column).isEmpty())
        .forEach(column -> pending.add(column.name()));
    for (TableColumn column : table.columns()) {
      String formula = formula(column);
      if (!formula.isEmpty()) {
        MySqlExpressions.columns(formula)
            .filter(pending::contains)
            .forEach(
                later -> {
                  throw MySqlDeclarations.refusal(
                      "The expression of the column "
                          + column.name()
                          + " reads "
                          + later
                          + ", which is not computed before it");
                });
        translate(table, formula, "The expression of the column " + column.name(), session);
        pending.remove(column.name());
      }
    }
    table
        .mySql()
        .checks()
        .forEach(
            check ->
                translate(
                    table,
                    "(" + check.condition() + ") IS FALSE",
                    "The check " + check.name(),
                    session));
  }

  private static String formula(TableColumn column) {
    MySqlColumn declared = column.mySql();
    return declared == null
        ? ""
        : column.isGenerated() ? declared.generated() : declared.defaultExpression();
  }

  private void translate(Table table, String formula, String owner, SessionState session) {
    Catalog alone =
        new Catalog(
            0,
            Map.of(table.database(), new Database(table.database(), Map.of(table.name(), table))),
            Map.of(),
            Map.of());
    Expression expression = MySqlExpressions.parse(formula);
    try {
      var _ =
          translator.translate(
              new Query.Select(
                  expression.span(),
                  List.of(expression),
                  new Expression.Name(expression.span(), List.of(table.database(), table.name())),
                  null),
              session.with(Settings.SQL_DIALECT, "mysql"),
              alone);
    } catch (WeftException failure) {
      throw new WeftException(
          failure.code(),
          owner + ", " + Excerpt.of(formula, 100) + ", cannot be computed: " + failure.getMessage(),
          failure);
    }
  }
}
