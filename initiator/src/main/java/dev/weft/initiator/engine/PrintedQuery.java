package dev.weft.initiator.engine;

import com.google.common.collect.Streams;
import dev.weft.block.type.SqlText;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Inquiry;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.util.List;
import java.util.stream.Stream;

/**
 * A query as ClickHouse prints it. That text is what runs, so nothing can hide from a check in a
 * comment or a quote.
 *
 * @param tree has no opaque part that could run
 */
record PrintedQuery(String sql, Statement.Reading tree) {
  static PrintedQuery of(String sql) {
    return new PrintedQuery(sql, Parser.reading(sql, Dialect.CLICKHOUSE));
  }

  /** The names after FROM, JOIN and DESCRIBE, and the lone ones after IN. */
  List<Expression.Name> tables() {
    Stream<Expression.Name> shown =
        tree instanceof Statement.Show(_, _, Inquiry inquiry, _)
                && !(inquiry instanceof Inquiry.Describe)
            ? inquiry.find(Expression.Name.class)
            : Stream.empty();
    return Streams.concat(Query.tablesIn(tree), InOperands.names(tree), shown).toList();
  }

  boolean isCommonTable(Expression.Name name) {
    return Query.isCommonTable(tree, name);
  }

  /** Whether a name of {@link #tables} may be that of an expression, as after IN. */
  boolean mayBeAlias(Expression.Name name) {
    return name.parts().size() == 1
        && Query.tablesIn(tree).noneMatch(table -> table.last().equals(name.last()))
        && tree.find(Expression.Aliased.class)
            .anyMatch(aliased -> aliased.alias().equals(name.last()));
  }

  /**
   * Puts other text in place of an expression, whose column keeps the name that ClickHouse would
   * give it.
   */
  void replaceKeepingName(Expression old, String text, TextEdits edits) {
    boolean aliased =
        tree.find(Expression.Aliased.class)
            .anyMatch(alias -> alias.value().span().equals(old.span()));
    edits.replace(
        old.span(),
        aliased ? text : "(" + text + " AS " + SqlText.identifier(old.span().text()) + ")");
  }
}
