package dev.weft.initiator.session;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * Runs the subqueries of a DELETE or an UPDATE, and puts their results in their place. Each
 * attached server changes its rows by itself, and so could neither read another table whole nor be
 * sure to see the same rows as the others.
 */
record MutationSubqueries(Queries queries, SessionState state, Execution execution) {
  /** Within ClickHouse's usual max_query_size. */
  private static final int MOST_CHARACTERS = 200_000;

  /** The statement's text. */
  String withResults(Ddl.Mutation statement) {
    TextEdits edits = new TextEdits();
    List<Span> replaced = new ArrayList<>();
    int room = MOST_CHARACTERS;
    for (Expression part : statement.find(Expression.class).toList()) {
      Expression subquery =
          part instanceof Expression.Operation test && test.operator() == Operator.IN
              ? test.operands().getLast()
              : part;
      if ((subquery instanceof Expression.Subquery || part instanceof Expression.Exists)
          && replaced.stream().noneMatch(span -> span.contains(subquery.span()))) {
        List<String> rows =
            part instanceof Expression.Operation
                ? rows(subquery, "SELECT DISTINCT * FROM %s AS listed", room)
                : rows(subquery, "SELECT %s", room);
        String text =
            SqlPrinter.requoted("(" + String.join(", ", rows) + ")", statement.span().dialect());
        room -= text.length();
        replaced.add(subquery.span());
        if (rows.isEmpty()) {
          // Nothing is in an empty list, not even NULL, and SQL has no way to write one.
          edits.replace(part.span(), isNegated(part, statement) ? "true" : "false");
        } else {
          edits.replace(subquery.span(), text);
        }
      }
    }
    return edits.applyTo(statement.span().sql());
  }

  /** The NOT of {@code a NOT IN b} has the span of the test itself. */
  private static boolean isNegated(Expression test, Node root) {
    return root.find(Expression.Operation.class)
        .anyMatch(not -> not.operator() == Operator.NOT && not.span().equals(test.span()));
  }

  /** Each as a literal, or as a tuple of them. */
  private List<String> rows(Expression subquery, String query, int room) {
    List<String> rows = new ArrayList<>();
    Dialect dialect = subquery.span().dialect();
    SessionState whole = state.with(state.settings().without(Settings.MIN_SCAN_PERCENT.name()));
    try (Result.Rows result =
        queries.select(
            Parser.select(query.formatted(new SqlPrinter(dialect).print(subquery.span())), dialect),
            whole,
            execution)) {
      List<Field> fields = result.fields();
      int left = room;
      for (Block block = result.next(); block != null; block = result.next()) {
        for (int row = 0; row < block.rows(); row++) {
          StringJoiner values =
              fields.size() == 1 ? new StringJoiner("") : new StringJoiner(", ", "(", ")");
          for (int column = 0; column < fields.size(); column++) {
            Type type = fields.get(column).type();
            values.add(
                QueryParameters.literal(type, Columns.valueAt(type, block.column(column), row)));
          }
          rows.add(values.toString());
          left -= values.length() + 2;
          if (left < 0) {
            throw subquery
                .span()
                .error(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The subqueries of a DELETE or an UPDATE may give up to "
                        + MOST_CHARACTERS
                        + " characters of values; change the rows in several statements");
          }
        }
      }
    } catch (WeftException failure) {
      throw failure.code() == ErrorCode.UNKNOWN_IDENTIFIER
          ? new WeftException(
              failure.code(),
              failure.getMessage()
                  + ". A subquery of a DELETE or an UPDATE cannot read the row that is being changed",
              failure)
          : failure;
    }
    return rows;
  }
}
