package dev.weft.initiator.engine;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Table;
import dev.weft.sql.lexer.Edit;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A view would silently ignore FINAL and SAMPLE, so a table that has one is replaced by a subquery
 * that passes it on, or else the query is refused.
 */
final class TableModifiers {
  private static final Set<String> BEFORE_COLUMN =
      Set.of(
          "SELECT",
          "DISTINCT",
          "AS",
          "BY",
          "WHERE",
          "PREWHERE",
          "HAVING",
          "AND",
          "OR",
          "NOT",
          "ON",
          "FROM",
          "JOIN");

  private TableModifiers() {}

  /**
   * In ClickHouse's own print of a query, both are in capitals, and an alias follows AS.
   *
   * @param select gives the query for a table and its modifiers
   */
  static Map<Integer, Edit> edits(
      Phrase query, String current, Catalog catalog, BiFunction<Table, String, String> select) {
    Map<Integer, Edit> edits = new HashMap<>();
    for (int index = 0; index < query.size(); index++) {
      if (!opens(query, index)) {
        continue;
      }
      int end = end(query, index);
      boolean aliased = query.has(index - 2, "AS");
      int last = index - (aliased ? 3 : 1);
      int first = query.has(last - 1, ".") ? last - 2 : last;
      String name = query.at(last).text();
      Database database = catalog.databases().get(first == last ? current : query.at(first).text());
      Table table =
          database == null
                  || !query.at(last).isName()
                  || (first == last && namesSubquery(query, name))
              ? null
              : database.tables().get(name);
      String modifiers = query.slice(index, end).written();
      if (table == null) {
        throw new WeftException(
            ErrorCode.NOT_IMPLEMENTED,
            "On embedded nodes "
                + query.at(index).text()
                + " must follow the name of a table, not a view, a subquery or a function");
      }
      if (modifiers.matches(".*SAMPLE (?!1\\b)[1-9]\\d*(?! /|\\d).*")) {
        throw new WeftException(
            ErrorCode.NOT_IMPLEMENTED,
            "On embedded nodes SAMPLE takes a share, such as 1/10, and not a number of rows");
      }
      edits.put(
          first,
          new Edit(
              end - first,
              "("
                  + select.apply(table, modifiers)
                  + ") AS "
                  + SqlText.identifier(query.at(index - 1).text())));
      index = end - 1;
    }
    return edits;
  }

  /** A column of such a name follows a keyword or an operator, and never another operand. */
  private static boolean opens(Phrase query, int index) {
    Token token = query.at(index);
    Token before = query.at(index - 1);
    boolean keyword =
        token.kind() == Token.Kind.WORD
            && (token.text().equals("FINAL") || token.text().equals("SAMPLE"));
    return keyword && (before.is(")") || (before.isName() && !isKeyword(query, index - 1)));
  }

  /** A table or its alias may be named as a keyword is, even in capitals. */
  private static boolean isKeyword(Phrase query, int index) {
    Token token = query.at(index);
    return token.kind() == Token.Kind.WORD
        && BEFORE_COLUMN.contains(token.text())
        && !followsTableMark(query, index)
        && !(query.at(index - 1).is(",") && partsTables(query, index - 1));
  }

  /** Whether the comma is one of a FROM clause, and not of a list of expressions. */
  private static boolean partsTables(Phrase query, int comma) {
    int depth = 0;
    for (int index = comma - 1; index >= 0 && depth >= 0; index--) {
      Token token = query.at(index);
      if (token.is(")") || token.is("]")) {
        depth++;
      } else if (token.is("(") || token.is("[")) {
        depth--;
      } else if (depth == 0 && opensExpressions(query, index)) {
        return false;
      } else if (depth == 0 && token.is("FROM")) {
        return true;
      }
    }
    return false;
  }

  /** ClickHouse quotes a name that reads SELECT, but not one that reads BY. */
  private static boolean opensExpressions(Phrase query, int index) {
    Token before = query.at(index - 1);
    return query.has(index, "SELECT")
        || (query.has(index, "BY")
            && (before.kind() == Token.Kind.NUMBER
                || Stream.of("GROUP", "ORDER", "PARTITION", ")").anyMatch(before::is)));
  }

  private static boolean followsTableMark(Phrase query, int index) {
    return Stream.of(".", "AS", "FROM", "JOIN").anyMatch(query.at(index - 1)::is);
  }

  /** Past {@code [FINAL] [SAMPLE a [/ b] [OFFSET c [/ d]]]}. */
  private static int end(Phrase query, int start) {
    int index = start + (query.has(start, "FINAL") ? 1 : 0);
    if (query.has(index, "SAMPLE")) {
      index += query.has(index + 2, "/") ? 4 : 2;
      if (query.has(index, "OFFSET")) {
        index += query.has(index + 2, "/") ? 4 : 2;
      }
    }
    return index;
  }

  private static boolean namesSubquery(Phrase query, String name) {
    return IntStream.range(0, query.size())
        .anyMatch(
            index ->
                query.at(index).isName()
                    && query.at(index).text().equals(name)
                    && query.has(index + 1, "AS", "("));
  }
}
