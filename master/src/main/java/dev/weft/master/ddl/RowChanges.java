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
import dev.weft.plan.settings.Settings;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Phrase;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** DELETE and UPDATE, as ClickHouse's mutations. */
public record RowChanges(ExpressionChecker confinement, ExpressionTranslator translator) {
  /** A command of ALTER TABLE, and what the rows must pass for it to succeed. */
  public record Mutation(String command, List<RowCheck> checks) {}

  /** The phrase is empty, or {@code WHERE condition}. */
  public Mutation delete(Table table, Phrase where, SessionState session, Catalog catalog) {
    if (where.size() > 0 && !where.has(0, "WHERE")) {
      throw where.error(0, ErrorCode.SYNTAX_ERROR, "Syntax error: expected WHERE");
    }
    String condition = expressions(table, where, Map.of(), session, catalog).getFirst();
    return mutation("DELETE WHERE " + condition, List.of(RowCheck.computing(condition)));
  }

  /** The phrase is {@code column = value, ...}, and perhaps {@code WHERE condition}. */
  public Mutation update(Table table, Phrase phrase, SessionState session, Catalog catalog) {
    int where = phrase.find("WHERE").stream().findFirst().orElse(phrase.size());
    Map<TableColumn, Phrase> values = new LinkedHashMap<>();
    for (Phrase assignment : phrase.slice(0, where).items()) {
      if (!assignment.at(0).isName() || !assignment.has(1, "=") || assignment.size() < 3) {
        throw assignment.error(0, ErrorCode.SYNTAX_ERROR, "Syntax error: expected column = value");
      }
      if (values.put(target(table, assignment), assignment.from(2)) != null) {
        throw assignment.error(
            0, ErrorCode.BAD_ARGUMENTS, "The column " + assignment.at(0).text() + " is set twice");
      }
    }
    Iterator<String> translated =
        expressions(table, phrase.from(where), values, session, catalog).iterator();
    String condition = translated.next();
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
    return mutation("UPDATE " + String.join(", ", assignments) + " WHERE " + condition, checks);
  }

  private Mutation mutation(String command, List<RowCheck> checks) {
    confinement.checkDeterministic(
        Phrase.of(command), "so it cannot be used in DELETE or UPDATE; write a constant");
    return new Mutation(command, checks);
  }

  /** ClickHouse's SQL for the condition, and then for each value. */
  private List<String> expressions(
      Table table,
      Phrase where,
      Map<TableColumn, Phrase> values,
      SessionState session,
      Catalog catalog) {
    List<Phrase> phrases =
        new ArrayList<>(List.of(where.size() == 0 ? Phrase.of("true") : where.from(1)));
    phrases.addAll(values.values());
    phrases.forEach(this::checkExpression);
    if (!session.settings().get(Settings.USE_MPP_ENGINE)) {
      return phrases.stream().map(phrase -> "(" + phrase.sql() + ")").toList();
    }
    Dialect dialect = session.settings().get(Settings.SQL_DIALECT);
    List<String> columns =
        new ArrayList<>(List.of("(" + phrases.getFirst().sql(dialect) + ") IS TRUE"));
    values.forEach(
        (column, value) ->
            columns.add(
                "CAST((%s) AS %s)"
                    .formatted(
                        value.sql(dialect), Phrase.of(column.type().bare().sql()).sql(dialect))));
    String select =
        "SELECT %s FROM %s.%s"
            .formatted(
                String.join(", ", columns),
                Phrase.quoted(table.database(), dialect),
                Phrase.quoted(table.name(), dialect));
    return translator.translate(select, session, catalog).stream()
        .map(sql -> "(" + sql + ")")
        .toList();
  }

  /** It is put in brackets, which it must not close. */
  private void checkExpression(Phrase phrase) {
    confinement.check(phrase);
    int depth = 0;
    for (int index = 0; index < phrase.size(); index++) {
      depth +=
          phrase.has(index, "(") || phrase.has(index, "[")
              ? 1
              : phrase.has(index, ")") || phrase.has(index, "]") ? -1 : 0;
      if (depth < 0
          || (depth == 0
              && (phrase.has(index, ",")
                  || phrase.has(index, "SETTINGS")
                  || phrase.has(index, "LIMIT")))) {
        throw phrase.error(
            index,
            ErrorCode.SYNTAX_ERROR,
            "Syntax error: expected the end of the expression, but found "
                + phrase.at(index).text());
      }
    }
    if (phrase.size() == 0 || depth > 0) {
      throw phrase.error(
          phrase.size(), ErrorCode.SYNTAX_ERROR, "Syntax error: the expression is not complete");
    }
  }

  private static TableColumn target(Table table, Phrase assignment) {
    String name = assignment.at(0).text();
    List<TableColumn> found = Names.matches(name, table.columns(), TableColumn::name);
    if (found.size() != 1) {
      throw assignment.error(
          0,
          ErrorCode.UNKNOWN_IDENTIFIER,
          "Unknown column "
              + name
              + Names.suggestion(name, table.columns().stream().map(TableColumn::name).toList()));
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
            && changed.stream().anyMatch(Phrase.of(column.defaultExpression())::mentions)) {
          changed.add(column.name());
        }
      }
    }
    return Distributions.keyColumns(table).stream().anyMatch(changed::contains);
  }
}
