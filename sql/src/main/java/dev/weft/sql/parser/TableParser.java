package dev.weft.sql.parser;

import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Parses what follows the name in a CREATE TABLE. In MySQL's dialect a statement may mix both
 * syntaxes.
 */
final class TableParser {

  /**
   * The first word of each item in the parentheses. Only by them can {@code key t(a)} be told from
   * MySQL's {@code KEY k (a)}.
   */
  private final List<String> declared = new ArrayList<>();

  /** Whether anything so far was MySQL's own. */
  private boolean sawMySql;

  private final Grammar grammar;
  private final TokenCursor cursor;
  private final MySqlKeyParser mySqlKeys;
  private final MySqlOptions options;

  TableParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
    this.mySqlKeys = new MySqlKeyParser(grammar);
    this.options = new MySqlOptions(grammar);
  }

  TableDefinition definition() {
    Token first = cursor.peek();
    int start = cursor.mark();
    List<TableElement> elements = new ArrayList<>();
    if (cursor.accept("(")) {
      noteDeclaredNames();
      grammar
          .nested(() -> grammar.listUpTo(")", () -> Optional.ofNullable(element())))
          .forEach(element -> element.ifPresent(elements::add));
    }
    List<TableClause> clauses = new ArrayList<>();
    for (TableClause clause = clause(); clause != null; clause = clause()) {
      clauses.add(clause);
    }
    Span span =
        cursor.mark() == start
            ? new Span(
                cursor.sql(), cursor.span(first).dialect(), first.start(), first.start(), false)
            : cursor.from(first);
    TableDefinition written = new TableDefinition(span, elements, clauses);
    return cursor.inMySql()
        ? MySqlTables.translate(written, mySqlKeys, options, sawMySql || cursor.at("SELECT"))
        : written;
  }

  /** Takes what follows the word ENGINE. */
  TableClause.Engine engine(Token first) {
    cursor.accept("=");
    if (!cursor.peek().isName()) {
      throw cursor.unexpected("the name of an engine");
    }
    Expression.Name name = grammar.simpleName();
    List<Expression> arguments =
        cursor.accept("(")
            ? grammar.nested(() -> grammar.listUpTo(")", grammar.calls::argument))
            : List.of();
    return new TableClause.Engine(cursor.from(first), name, arguments);
  }

  private void noteDeclaredNames() {
    int start = cursor.mark();
    do {
      declared.add(cursor.peek().text());
      skipItem();
    } while (cursor.accept(","));
    cursor.reset(start);
  }

  private void skipItem() {
    while (!cursor.at(",") && !cursor.at(")") && !cursor.peek().endsStatement()) {
      cursor.skip();
    }
  }

  /** Null for one of MySQL's keys or checks, which are gathered apart. */
  private @Nullable TableElement element() {
    Token first = cursor.peek();
    if (first.is("CONSTRAINT") && (cursor.peek(2).is("CHECK") || cursor.peek(2).is("ASSUME"))) {
      cursor.next();
      String name = cursor.name();
      boolean checked = cursor.next().is("CHECK");
      Expression condition = grammar.expression();
      var _ = cursor.inMySql() && cursor.accept("ENFORCED");
      return new TableElement.Constraint(cursor.from(first), name, checked, condition);
    }
    if (first.is("INDEX") && hasIndexType()) {
      return index(first);
    }
    if (cursor.inMySql()
        && mySqlKeys.element(name -> declared.stream().anyMatch(name::equalsIgnoreCase))) {
      sawMySql = true;
      return null;
    }
    if (cursor.at("FOREIGN", "KEY") || cursor.at("CHECK", "(")) {
      throw MySqlTables.refusal(
          cursor.span(first),
          first.is("CHECK") ? "A CHECK without a name" : "A FOREIGN KEY",
          "only the dialect mysql has it");
    }
    if (cursor.accept("PRIMARY", "KEY")) {
      List<OrderItem> keys = keys();
      return new TableElement.PrimaryKey(cursor.from(first), keys);
    }
    return first.is("PROJECTION")
            && (cursor.peek(2).is("INDEX")
                || (cursor.peek(2).is("(") && grammar.queries.atQuery(3)))
        ? projection(first)
        : new ColumnParser(grammar, mySqlKeys).column();
  }

  /** ClickHouse's own index has a TYPE. */
  boolean hasIndexType() {
    int start = cursor.mark();
    boolean typed = false;
    while (!cursor.at(",") && !cursor.at(")") && !cursor.peek().endsStatement()) {
      typed |= cursor.mark() > start + 2 && cursor.at("TYPE") && cursor.peek(1).isName();
      cursor.skip();
    }
    cursor.reset(start);
    return typed;
  }

  TableElement index(Token first) {
    cursor.next();
    cursor.accept("IF", "NOT", "EXISTS");
    cursor.name();
    List<Expression> expressions = indexed();
    if (cursor.accept("GRANULARITY")) {
      expressions.add(grammar.operands.operand());
    }
    return new TableElement.Index(cursor.from(first), expressions);
  }

  /** Takes {@code expressions TYPE type}. */
  private List<Expression> indexed() {
    List<Expression> expressions = new ArrayList<>(cursor.commaSeparated(grammar::expression));
    cursor.expect("TYPE");
    expressions.add(grammar.operands.operand());
    return expressions;
  }

  TableElement projection(Token first) {
    cursor.next();
    cursor.accept("IF", "NOT", "EXISTS");
    cursor.name();
    List<Node> parts =
        new ArrayList<>(
            cursor.accept("INDEX")
                ? indexed()
                : List.of(grammar.parenthesized(grammar.queries::query)));
    if (cursor.accept("WITH", "SETTINGS")) {
      parts.addAll(grammar.parenthesizedList(grammar::setting));
    }
    return new TableElement.Projection(cursor.from(first), parts);
  }

  @Nullable TableClause clause() {
    options.take();
    if (cursor.inMySql() && cursor.at(",", "COMMENT")) {
      cursor.next();
    }
    Token first = cursor.peek();
    if (cursor.accept("ENGINE")) {
      return engine(first);
    }
    if (cursor.accept("PRIMARY", "KEY")
        || cursor.accept("PARTITION", "BY")
        || cursor.accept("ORDER", "BY")
        || cursor.accept("SAMPLE", "BY")) {
      List<OrderItem> keys = keys();
      return new TableClause.Key(
          cursor.from(first), TableClause.Key.Kind.valueOf(first.keyword()), keys);
    }
    if (cursor.accept("TTL")) {
      return ttl(first);
    }
    if (cursor.at("SETTINGS")) {
      Expression.SettingsClause settings = grammar.settings();
      return new TableClause.Settings(settings.span(), settings.settings());
    }
    if (!cursor.accept("COMMENT")) {
      return null;
    }
    sawMySql |= cursor.inMySql() && cursor.accept("=");
    String text = cursor.string("a string");
    return new TableClause.Comment(
        cursor.inMySql()
            ? Span.of("COMMENT " + SqlPrinter.string(text, Dialect.CLICKHOUSE), Dialect.CLICKHOUSE)
            : cursor.from(first),
        text);
  }

  private List<OrderItem> keys() {
    if (hasDirections()) {
      return grammar.parenthesizedList(() -> grammar.expressions.orderItem(grammar.expression()));
    }
    OrderItem whole = grammar.expressions.orderItem(grammar.expression());
    return whole.key()
                instanceof Expression.Operation(_, Operator operator, _, List<Expression> items)
            && operator == Operator.TUPLE
        ? items.stream()
            .map(item -> new OrderItem(item.span(), item, whole.descending(), null, null, null))
            .toList()
        : List.of(whole);
  }

  /** Whether a tuple with ASC or DESC in it comes next, which is no expression. */
  private boolean hasDirections() {
    int depth = cursor.at("(") ? 1 : 0;
    for (int ahead = 1; depth > 0 && !cursor.peek(ahead).endsStatement(); ahead++) {
      if (depth == 1 && (cursor.peek(ahead).is("ASC") || cursor.peek(ahead).is("DESC"))) {
        return true;
      }
      depth += cursor.peek(ahead).nesting();
    }
    return false;
  }

  private TableClause ttl(Token first) {
    List<Node> operands = new ArrayList<>();
    boolean groups = false;
    do {
      // After GROUP BY or SET, this is the next key or assignment just as well as the next rule.
      operands.add(grammar.expression());
      if (cursor.accept("TO", "DISK") || cursor.accept("TO", "VOLUME")) {
        cursor.accept("IF", "EXISTS");
        operands.add(grammar.string());
      }
      if (cursor.accept("RECOMPRESS", "CODEC")) {
        operands.addAll(grammar.parenthesizedList(grammar.types::type));
      }
      cursor.accept("DELETE");
      while (cursor.acceptAny("WHERE", "SET") || cursor.accept("GROUP", "BY")) {
        groups |= cursor.previous().is("BY");
        operands.add(grammar.expression());
      }
    } while (cursor.accept(","));
    return new TableClause.Ttl(cursor.from(first), operands, groups);
  }
}
