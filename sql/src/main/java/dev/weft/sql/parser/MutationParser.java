package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Name;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.TableExpression;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses DELETE and UPDATE, with joins as MySQL and as PostgreSQL write them. */
final class MutationParser {
  private final Grammar grammar;
  private final TokenCursor cursor;

  MutationParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  /** Takes the words that MySQL has after the verb. Those about locks and indexes change no row. */
  void skipModifiers() {
    if (cursor.inMySql()) {
      cursor.accept("LOW_PRIORITY");
      if (cursor.at("QUICK", "FROM") || cursor.at("QUICK", "IGNORE")) {
        cursor.accept("QUICK");
      }
      if (cursor.at("IGNORE")) {
        throw grammar.unsupported("IGNORE in a DELETE or an UPDATE");
      }
    }
  }

  /** Whether a table's name comes next, and then neither an alias nor a join. */
  boolean atLoneTable() {
    int after = cursor.peek(1).is(".") ? 3 : 1;
    Token next = cursor.peek(after);
    return next.endsStatement()
        || next.isAmong(Set.of("WHERE", "SET", "ON", "IN", "SETTINGS", "ORDER", "LIMIT"));
  }

  /** Takes what follows the name of a lone table, and any SET. */
  Ddl ofTable(Token verb, Name table, boolean updates) {
    List<Ddl.ColumnValue> assignments =
        updates ? cursor.commaSeparated(this::assignment) : List.of();
    TableExpression.Item own = new TableExpression.Item(table);
    var _ = targets(own, qualifiers(assignments));
    List<TableExpression> sources =
        verb.is("UPDATE") && cursor.accept("FROM") ? List.of(own, tables()) : List.of();
    return finish(verb, List.of(own), sources, assignments);
  }

  /** Takes what follows UPDATE. */
  Ddl update(Token verb) {
    TableExpression first = tables();
    cursor.expect("SET");
    List<Ddl.ColumnValue> assignments = cursor.commaSeparated(this::assignment);
    List<String> named = qualifiers(assignments);
    return finish(
        verb,
        named.isEmpty() ? first.items().limit(1).toList() : targets(first, named),
        cursor.accept("FROM") ? List.of(first, tables()) : List.of(first),
        assignments);
  }

  /** Takes what follows DELETE, and any FROM right after that. */
  Ddl delete(Token verb) {
    if (!cursor.previous().is("FROM")) {
      return deleteNamed(verb, "FROM");
    }
    int after = cursor.peek(1).is(".") ? 3 : 1;
    if (cursor.peek(after).is(",")
        || cursor.peek(after).is(".")
        || cursor.peek(after - 1).is("*")) {
      return deleteNamed(verb, "USING");
    }
    TableExpression.Item named = grammar.tables.item(true);
    if (!cursor.accept("USING")) {
      return finish(verb, List.of(named), List.of(named), List.of());
    }
    TableExpression others = tables();
    // MySQL names the table again after USING, and PostgreSQL does not.
    return others
        .item(named.qualifier())
        .map(target -> finish(verb, List.of(target), List.of(others), List.of()))
        .orElseGet(() -> finish(verb, List.of(named), List.of(named, others), List.of()));
  }

  /** Takes the names of the tables to delete from, a keyword, and the join that has them. */
  private Ddl deleteNamed(Token verb, String keyword) {
    List<String> names =
        cursor.commaSeparated(
            () -> {
              String name = cursor.name();
              while (cursor.accept(".") && !cursor.accept("*")) {
                name = cursor.name();
              }
              return name;
            });
    cursor.expect(keyword);
    TableExpression all = tables();
    return finish(verb, targets(all, names), List.of(all), List.of());
  }

  private TableExpression tables() {
    TableExpression all = grammar.tables.from();
    if (all == null) {
      throw cursor.unexpected("a table");
    }
    return all;
  }

  private Ddl finish(
      Token verb,
      List<TableExpression.Item> targets,
      List<TableExpression> sources,
      List<Ddl.ColumnValue> assignments) {
    targets.forEach(target -> requireChangeable(target, sources));
    if (targets.size() > 1 && !cursor.inMySql()) {
      throw cursor.error(
          verb,
          ErrorCode.NOT_IMPLEMENTED,
          "Only in MySQL's dialect can one statement change several tables");
    }
    boolean limits = cursor.inMySql() && !verb.is("ALTER");
    if (assignments.isEmpty()
        && !cursor.at("WHERE")
        && !cursor.at("IN", "PARTITION")
        && !cursor.peek().endsStatement()
        && !(limits && (cursor.at("ORDER") || cursor.at("LIMIT")))) {
      throw cursor.unexpected("WHERE");
    }
    Expression where = cursor.accept("WHERE") ? grammar.expression() : null;
    Ddl.FirstRows limit = limits ? firstRows() : null;
    Ddl.Mutation mutation =
        new Ddl.Mutation(
            cursor.from(verb),
            (Name) targets.getFirst().source(),
            targets.getFirst().qualifier(),
            sources,
            assignments.isEmpty()
                ? targets.stream().skip(1).map(TableExpression.Item::qualifier).toList()
                : List.of(),
            assignments,
            where,
            limit,
            verb.is("ALTER"));
    if (limit != null && mutation.hasJoin()) {
      throw limit
          .span()
          .error(ErrorCode.NOT_IMPLEMENTED, "A DELETE or an UPDATE with a join takes no LIMIT");
    }
    return mutation;
  }

  /** Null without a LIMIT, since all rows change at once and their order then means nothing. */
  private Ddl.@Nullable FirstRows firstRows() {
    Token first = cursor.peek();
    List<OrderItem> order =
        cursor.accept("ORDER", "BY")
            ? cursor.commaSeparated(grammar.expressions::orderItem)
            : List.of();
    if (!cursor.accept("LIMIT")) {
      return null;
    }
    if (cursor.peek().kind() != Token.Kind.NUMBER) {
      throw cursor.unexpected("a count");
    }
    Expression.Literal count = grammar.literal();
    return new Ddl.FirstRows(cursor.from(first), order, count);
  }

  private void requireChangeable(TableExpression.Item target, List<TableExpression> sources) {
    if (!(target.source() instanceof Name)
        || target.merged()
        || target.sample() != null
        || !target.columns().isEmpty()) {
      throw target.span().error(ErrorCode.NOT_IMPLEMENTED, "Only a plain table can be changed");
    }
    for (TableExpression source : sources) {
      if (source instanceof TableExpression.Joins joins) {
        joins.steps().stream()
            .filter(TableExpression.ArrayJoin.class::isInstance)
            .forEach(
                step -> {
                  throw step.span()
                      .error(
                          ErrorCode.NOT_IMPLEMENTED, "A DELETE or an UPDATE takes no ARRAY JOIN");
                });
      }
      // In ClickHouse's dialect, a row that is made up cannot be told from one of the table's.
      if (!cursor.inMySql() && source.pads(target)) {
        throw source
            .span()
            .error(
                ErrorCode.NOT_IMPLEMENTED,
                "The table that is changed cannot be on the side of an outer join that is padded");
      }
    }
  }

  private static List<String> qualifiers(List<Ddl.ColumnValue> assignments) {
    return assignments.stream().flatMap(each -> Stream.ofNullable(each.alias())).toList();
  }

  private static List<TableExpression.Item> targets(TableExpression source, List<String> names) {
    return names.stream()
        .map(
            name ->
                source
                    .item(name)
                    .orElseThrow(
                        () ->
                            source
                                .span()
                                .error(
                                    ErrorCode.UNKNOWN_TABLE,
                                    "The statement changes "
                                        + name
                                        + ", and reads no table of that name")))
        .distinct()
        .toList();
  }

  private Ddl.ColumnValue assignment() {
    Token first = cursor.peek();
    String alias = null;
    while (cursor.peek().isName() && cursor.peek(1).is(".")) {
      alias = cursor.name();
      cursor.next();
    }
    if (!cursor.peek().isName() || !cursor.peek(1).is("=")) {
      throw cursor.unexpected("column = value");
    }
    String column = cursor.name();
    cursor.next();
    Expression value = grammar.expression();
    return new Ddl.ColumnValue(cursor.from(first), alias, column, value);
  }
}
