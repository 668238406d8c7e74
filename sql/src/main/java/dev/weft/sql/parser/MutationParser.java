package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Name;
import dev.weft.sql.tree.TableExpression;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Parses DELETE and UPDATE, with joins as MySQL and as PostgreSQL write them. */
final class MutationParser {
  private final Grammar grammar;
  private final TokenCursor cursor;

  /** The names before the assigned columns. */
  private final Set<String> qualifiers = new LinkedHashSet<>();

  MutationParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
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
    List<TableExpression> sources = new ArrayList<>();
    if (verb.is("UPDATE") && cursor.accept("FROM")) {
      sources.addAll(List.of(new TableExpression.Item(table), tables()));
    }
    if (qualifiers.stream().anyMatch(name -> !name.equalsIgnoreCase(table.last()))) {
      throw unknownTable(table.span(), qualifiers);
    }
    return finish(verb, table, table.last(), sources, assignments);
  }

  /** Takes what follows UPDATE. */
  Ddl update(Token verb) {
    List<TableExpression> sources = new ArrayList<>(List.of(tables()));
    cursor.expect("SET");
    List<Ddl.ColumnValue> assignments = cursor.commaSeparated(this::assignment);
    if (qualifiers.size() > 1) {
      throw cursor.error(
          verb,
          ErrorCode.NOT_IMPLEMENTED,
          "An UPDATE changes one table, and this one sets columns of "
              + String.join(" and ", qualifiers));
    }
    TableExpression.Item target =
        qualifiers.isEmpty()
            ? items(sources.getFirst()).findFirst().orElseThrow()
            : find(sources.getFirst(), qualifiers.iterator().next())
                .orElseThrow(() -> unknownTable(sources.getFirst().span(), qualifiers));
    if (cursor.accept("FROM")) {
      sources.add(tables());
    }
    return finish(verb, target, sources, assignments);
  }

  /** Takes what follows DELETE, and any FROM right after that. */
  Ddl delete(Token verb) {
    if (cursor.previous().is("FROM")) {
      TableExpression.Item named = grammar.tables.item(true);
      if (!cursor.accept("USING")) {
        return finish(verb, named, List.of(named), List.of());
      }
      TableExpression others = tables();
      // MySQL names the table again after USING, and PostgreSQL does not.
      return find(others, alias(named))
          .map(target -> finish(verb, target, List.of(others), List.of()))
          .orElseGet(() -> finish(verb, named, List.of(named, others), List.of()));
    }
    Token first = cursor.peek();
    String name = cursor.name();
    while (cursor.accept(".") && !cursor.accept("*")) {
      name = cursor.name();
    }
    if (cursor.at(",")) {
      throw grammar.unsupported("A DELETE from several tables at once");
    }
    cursor.expect("FROM");
    TableExpression all = tables();
    Set<String> wanted = Set.of(name);
    return finish(
        verb,
        find(all, name).orElseThrow(() -> unknownTable(cursor.span(first), wanted)),
        List.of(all),
        List.of());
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
      TableExpression.Item target,
      List<TableExpression> sources,
      List<Ddl.ColumnValue> assignments) {
    if (!(target.source() instanceof Name table)
        || target.merged()
        || target.sample() != null
        || !target.columns().isEmpty()) {
      throw target.span().error(ErrorCode.NOT_IMPLEMENTED, "Only a plain table can be changed");
    }
    sources.forEach(source -> refusePadding(source, target));
    return finish(verb, table, alias(target), sources, assignments);
  }

  private Ddl finish(
      Token verb,
      Name table,
      String alias,
      List<TableExpression> sources,
      List<Ddl.ColumnValue> assignments) {
    if (assignments.isEmpty()
        && !cursor.at("WHERE")
        && !cursor.at("IN", "PARTITION")
        && !cursor.peek().endsStatement()) {
      throw cursor.unexpected("WHERE");
    }
    Expression where = cursor.accept("WHERE") ? grammar.expression() : null;
    return new Ddl.Mutation(
        cursor.from(verb), table, alias, sources, assignments, where, verb.is("ALTER"));
  }

  /** A row that an outer join makes up could not be told from one of the table's. */
  private static void refusePadding(TableExpression source, TableExpression.Item target) {
    if (source instanceof TableExpression.Joins joins) {
      boolean before = joins.first().span().contains(target.span());
      refusePadding(joins.first(), target);
      for (TableExpression.Step step : joins.steps()) {
        if (!(step instanceof TableExpression.Join join)) {
          throw step.span()
              .error(ErrorCode.NOT_IMPLEMENTED, "A DELETE or an UPDATE takes no ARRAY JOIN");
        }
        boolean here = join.right().span().contains(target.span());
        boolean full = join.kind() == TableExpression.Join.Kind.FULL;
        if ((before && (full || join.kind() == TableExpression.Join.Kind.RIGHT))
            || (here && (full || join.kind() == TableExpression.Join.Kind.LEFT))) {
          throw join.span()
              .error(
                  ErrorCode.NOT_IMPLEMENTED,
                  "The table that is changed cannot be on the side of an outer join that is padded");
        }
        refusePadding(join.right(), target);
        before |= here;
      }
    }
  }

  private static Stream<TableExpression.Item> items(TableExpression source) {
    return switch (source) {
      case TableExpression.Item item -> Stream.of(item);
      case TableExpression.Joins joins ->
          Stream.concat(
              items(joins.first()),
              joins.steps().stream()
                  .flatMap(
                      step ->
                          step instanceof TableExpression.Join join
                              ? items(join.right())
                              : Stream.empty()));
    };
  }

  private static Optional<TableExpression.Item> find(TableExpression source, String name) {
    return items(source).filter(item -> alias(item).equalsIgnoreCase(name)).findFirst();
  }

  private static String alias(TableExpression.Item item) {
    return item.alias() != null
        ? item.alias()
        : item.source() instanceof Name name ? name.last() : "";
  }

  private static WeftException unknownTable(Span where, Set<String> names) {
    return where.error(
        ErrorCode.UNKNOWN_TABLE,
        "The statement changes "
            + String.join(" and ", names)
            + ", and reads no table of that name");
  }

  private Ddl.ColumnValue assignment() {
    Token first = cursor.peek();
    while (cursor.peek().isName() && cursor.peek(1).is(".")) {
      String qualifier = cursor.name();
      cursor.next();
      if (!cursor.peek(1).is(".")) {
        qualifiers.add(qualifier);
      }
    }
    if (!cursor.peek().isName() || !cursor.peek(1).is("=")) {
      throw cursor.unexpected("column = value");
    }
    String column = cursor.name();
    cursor.next();
    Expression value = grammar.expression();
    return new Ddl.ColumnValue(cursor.from(first), column, value);
  }
}
