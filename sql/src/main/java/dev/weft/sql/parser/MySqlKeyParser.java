package dev.weft.sql.parser;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.weft.block.error.ErrorCode;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.mysql.MySqlTable;
import dev.weft.sql.mysql.TableKey;
import dev.weft.sql.tree.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Parses MySQL's keys and checks, in a table's parentheses, in a column's declaration or after ADD,
 * and gathers them.
 */
final class MySqlKeyParser {
  final List<TableKey> keys = new ArrayList<>();
  final List<MySqlTable.Check> checks = new ArrayList<>();

  private final Grammar grammar;
  private final TokenCursor cursor;

  MySqlKeyParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  /**
   * Takes a key or a check, or else nothing.
   *
   * @param isColumn tells MySQL's {@code KEY k (a)} from a column of ClickHouse's, as in {@code key
   *     Array(UInt8)}
   */
  boolean element(Predicate<String> isColumn) {
    int start = cursor.mark();
    String name = constraintName();
    if (check(name) || key(name, isColumn)) {
      return true;
    }
    cursor.reset(start);
    return false;
  }

  /** Takes what a column's declaration says of keys and checks, if that comes next. */
  void ofColumn(String column) {
    List<TableKey.Part> parts = List.of(new TableKey.Part(column, 0));
    String name = constraintName();
    if (cursor.accept("UNIQUE")) {
      cursor.accept("KEY");
      keys.add(new TableKey(TableKey.Kind.UNIQUE, name, parts, null));
    } else if (cursor.at("REFERENCES")) {
      keys.add(new TableKey(TableKey.Kind.FOREIGN, name, parts, reference(parts)));
    } else {
      check(name);
    }
  }

  private String constraintName() {
    return cursor.accept("CONSTRAINT")
            && !cursor.peek().isAmong(Set.of("PRIMARY", "UNIQUE", "FOREIGN", "CHECK"))
            && cursor.peek().isName()
        ? cursor.name()
        : "";
  }

  @CanIgnoreReturnValue
  private boolean check(String name) {
    if (!cursor.at("CHECK") || (name.isEmpty() && !cursor.peek(1).is("("))) {
      return false;
    }
    cursor.next();
    checks.add(
        new MySqlTable.Check(
            name,
            MySqlExpressions.kept(
                cursor.at("(")
                    ? grammar.parenthesized(grammar::expression)
                    : grammar.expression())));
    if (cursor.at("NOT", "ENFORCED")) {
      throw MySqlTables.refusal(
          cursor.span(cursor.peek()), "A CHECK that is NOT ENFORCED", MySqlTables.LEAVE_OUT);
    }
    cursor.accept("ENFORCED");
    return true;
  }

  private boolean key(String constraint, Predicate<String> isColumn) {
    Token first = cursor.next();
    TableKey.Kind kind =
        switch (first.keyword()) {
          case "PRIMARY", "UNIQUE", "FULLTEXT", "FOREIGN" -> TableKey.Kind.valueOf(first.keyword());
          case "KEY", "INDEX", "SPATIAL" -> TableKey.Kind.INDEX;
          default -> null;
        };
    if (kind == null) {
      return false;
    }
    boolean certain = cursor.acceptAny("KEY", "INDEX") && kind != TableKey.Kind.PRIMARY;
    String index = cursor.peek().isName() && !cursor.at("USING") ? cursor.name() : "";
    skipOptions();
    List<TableKey.Part> parts = parts(certain ? _ -> true : isColumn);
    if (parts.isEmpty()) {
      if (certain || (kind != TableKey.Kind.PRIMARY && cursor.at("("))) {
        throw MySqlTables.refusal(cursor.span(first), "A key on an expression", "name columns");
      }
      return false;
    }
    if (first.is("SPATIAL")) {
      throw MySqlTables.refusal(cursor.span(first), "A SPATIAL key", MySqlTables.LEAVE_OUT);
    }
    skipOptions();
    String name =
        kind == TableKey.Kind.PRIMARY
            ? TableKey.PRIMARY_NAME
            : index.isEmpty() || (kind == TableKey.Kind.FOREIGN && !constraint.isEmpty())
                ? constraint
                : index;
    keys.add(
        new TableKey(kind, name, parts, kind == TableKey.Kind.FOREIGN ? reference(parts) : null));
    return true;
  }

  /** None if the parentheses hold anything but columns. */
  List<TableKey.Part> parts(Predicate<String> isColumn) {
    List<TableKey.Part> parts = new ArrayList<>();
    while (cursor.accept(parts.isEmpty() ? "(" : ",")) {
      if (!cursor.peek().isName() || !isColumn.test(cursor.peek().text())) {
        return List.of();
      }
      String column = cursor.name();
      boolean cut =
          cursor.at("(") && cursor.peek(1).text().matches("\\d{1,9}") && cursor.peek(2).is(")");
      parts.add(
          new TableKey.Part(
              column, cut ? Integer.parseInt(grammar.parenthesized(cursor::next).text()) : 0));
      cursor.acceptAny("ASC", "DESC");
    }
    return cursor.accept(")") ? parts : List.of();
  }

  /** These say how MySQL would keep and use the index. */
  void skipOptions() {
    while (true) {
      if (cursor.acceptAny("USING", "COMMENT", "KEY_BLOCK_SIZE")
          || cursor.accept("WITH", "PARSER")) {
        cursor.accept("=");
        cursor.next();
      } else if (!cursor.acceptAny("VISIBLE", "INVISIBLE", "IGNORED")) {
        return;
      }
    }
  }

  private TableKey.Reference reference(List<TableKey.Part> parts) {
    cursor.expect("REFERENCES");
    Expression.Name table = grammar.qualifiedName();
    List<String> columns = grammar.parenthesizedList(cursor::name);
    if (columns.size() != parts.size()) {
      throw table
          .span()
          .error(
              ErrorCode.BAD_ARGUMENTS, "A FOREIGN KEY must name as many columns as it refers to");
    }
    if (cursor.accept("MATCH")) {
      cursor.next();
    }
    TableKey.Action onDelete = TableKey.Action.RESTRICT;
    TableKey.Action onUpdate = TableKey.Action.RESTRICT;
    while (cursor.accept("ON", "DELETE") || cursor.accept("ON", "UPDATE")) {
      if (cursor.previous().is("DELETE")) {
        onDelete = action();
      } else {
        onUpdate = action();
      }
    }
    return new TableKey.Reference(table.databaseOr(""), table.last(), columns, onDelete, onUpdate);
  }

  private TableKey.Action action() {
    return Stream.of(TableKey.Action.values())
        .filter(action -> cursor.accept(action.name().split("_", -1)))
        .findFirst()
        .orElseThrow(() -> cursor.unexpected("RESTRICT, CASCADE, SET NULL or NO ACTION"));
  }
}
