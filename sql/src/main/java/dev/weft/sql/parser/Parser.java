package dev.weft.sql.parser;

import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Inquiry;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.OnDuplicate;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import dev.weft.sql.tree.TypeName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Turns text into syntax trees. {@link #statement} never fails: what the grammar does not know
 * becomes an opaque node. The other methods are for text that Weft or ClickHouse wrote, and throw.
 */
public final class Parser {
  private Parser() {}

  /**
   * One statement, which may end with a semicolon. Of an INSERT with data it reads only the head.
   */
  public static Statement statement(String sql, Dialect dialect) {
    try {
      return new StatementParser(new Grammar(sql, dialect)).statement();
    } catch (WeftException refusal) {
      return new Statement.Opaque(refusal);
    }
  }

  /** The head, if the text is an INSERT. It reads only the first word of any other. */
  public static Optional<InsertHead> insertHead(String sql, Dialect dialect) {
    Grammar grammar = new Grammar(sql, dialect);
    return (grammar.cursor.at("INSERT") || grammar.cursor.at("REPLACE", "INTO"))
            && new InsertParser(grammar).insert() instanceof Statement.Insert insert
        ? Optional.of(insert.head())
        : Optional.empty();
  }

  /**
   * A query, an EXPLAIN, a SHOW, a DESCRIBE or an EXISTS, with its clauses. No part of it that
   * could run is opaque.
   */
  public static Statement.Reading reading(String sql, Dialect dialect) {
    ReadingParser parser = new ReadingParser(new Grammar(sql, dialect));
    Statement.Reading reading = parser.atInquiry() ? parser.show() : parser.select();
    if (reading instanceof Statement.Select(_, _, Query.Opaque opaque, _)) {
      throw opaque.refusal();
    }
    if (reading instanceof Statement.Show(_, _, Inquiry.Opaque opaque, _)) {
      throw opaque.refusal();
    }
    return reading;
  }

  /** A statement that defines or changes something. */
  public static Statement.Definition ddl(String sql, Dialect dialect) {
    return new DdlParser(new Grammar(sql, dialect)).definition();
  }

  /** The first words of a statement that defines or changes something. */
  public static Ddl.Opaque outline(Statement.Definition statement) {
    return new DdlParser(new Grammar(statement.sql(), statement.span().dialect())).opaque(false);
  }

  /** A query or an EXPLAIN, with its clauses. */
  public static Statement.Select select(String sql, Dialect dialect) {
    return new ReadingParser(new Grammar(sql, dialect)).select();
  }

  public static Query query(String sql, Dialect dialect) {
    return whole(sql, dialect, grammar -> grammar.nested(grammar.queries::query));
  }

  /**
   * Where ON DUPLICATE KEY UPDATE, or the row alias before it, begins in the text after VALUES; its
   * length if it has none.
   */
  public static int updateStart(String rows, Dialect dialect) {
    return InsertParser.updateStart(rows, dialect, true);
  }

  /** The text of {@link OnDuplicate#update}. */
  public static OnDuplicate.Update update(String sql, Dialect dialect) {
    return whole(sql, dialect, grammar -> new InsertParser(grammar).update());
  }

  public static Expression expression(String sql) {
    return whole(sql, Dialect.CLICKHOUSE, Grammar::expression);
  }

  /**
   * The names in a text such as {@code hash(a, b COLLATE c)}, which may be keywords too; or empty
   * if it is any other. Each comes with its collation's name, which may be empty. The function is
   * in capitals.
   */
  public static Optional<List<Map.Entry<String, String>>> namesInCall(String function, String sql) {
    try {
      return Optional.of(
          whole(
              sql,
              Dialect.CLICKHOUSE,
              grammar -> {
                grammar.cursor.expect(function);
                return grammar.parenthesizedList(
                    () ->
                        Map.entry(
                            grammar.cursor.name(),
                            grammar.cursor.accept("COLLATE") ? grammar.cursor.name() : ""));
              }));
    } catch (WeftException _) {
      return Optional.empty();
    }
  }

  public static TypeName type(String sql) {
    return whole(sql, Dialect.CLICKHOUSE, grammar -> grammar.types.type());
  }

  /** The items of a sorting key, as {@code system.tables} lists them. */
  public static List<OrderItem> sortingKey(String sql) {
    return sql.isEmpty()
        ? List.of()
        : whole(
            sql,
            Dialect.CLICKHOUSE,
            grammar -> grammar.cursor.commaSeparated(grammar.expressions::orderItem));
  }

  /** What follows the name in a CREATE TABLE, as the catalog keeps it. */
  public static TableDefinition definition(String sql) {
    return whole(sql, Dialect.CLICKHOUSE, grammar -> new TableParser(grammar).definition());
  }

  /** A list such as {@code id Int64, name String}. */
  public static List<TableElement.Column> columns(String sql) {
    return whole(
        sql,
        Dialect.CLICKHOUSE,
        grammar -> grammar.cursor.commaSeparated(new ColumnParser(grammar)::column));
  }

  /** The engine at the start of a text such as the {@code engine_full} of {@code system.tables}. */
  public static TableClause.Engine engine(String sql) {
    Grammar grammar = new Grammar(sql, Dialect.CLICKHOUSE);
    return new TableParser(grammar).engine(grammar.cursor.peek());
  }

  static <T> T whole(String sql, Dialect dialect, Function<Grammar, T> rule) {
    Grammar grammar = new Grammar(sql, dialect);
    T result = rule.apply(grammar);
    grammar.cursor.expectEnd();
    return result;
  }
}
