package dev.weft.planner.parse;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Names;
import dev.weft.planner.outside.TableFunctions;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Parses tables and joins. */
final class FromParser {
  private final Tokens tokens;
  private final TokenCursor cursor;
  private final ExpressionParser expressions;
  private final Supplier<SqlNode> queries;
  private final List<String> commonTables;

  /** Where the last alias of one word, without AS or quotes, ended. */
  private int bareAliasEnd = -1;

  /** {@code commonTables} is kept by the caller: the names of the CTEs in scope. */
  FromParser(
      Tokens tokens,
      ExpressionParser expressions,
      Supplier<SqlNode> queries,
      List<String> commonTables) {
    this.tokens = tokens;
    this.cursor = tokens.cursor;
    this.expressions = expressions;
    this.queries = queries;
    this.commonTables = commonTables;
  }

  static List<SqlNode> columnNames(Tokens tokens) {
    return tokens.parenthesized(
        () ->
            tokens.commaSeparated(
                () -> {
                  SqlParserPos position = tokens.place().forCalcite();
                  return new SqlIdentifier(tokens.cursor.name(), position);
                }));
  }

  /** Null for MySQL's DUAL. */
  @Nullable SqlNode from() {
    return tokens.dialect == Dialect.MYSQL && cursor.accept("DUAL") ? null : joins();
  }

  /**
   * A comma joins as CROSS JOIN does, from the left, so that a later ON sees every table before it.
   */
  private SqlNode joins() {
    SqlNode left = primary();
    for (int depth = 1; ; depth++) {
      SourceLocation place = tokens.place();
      Term.checkNesting(depth, place);
      if (cursor.accept(",")) {
        left = join(place, left, JoinType.INNER, false, beforeComma(), null);
      } else if (atJoin()) {
        left = joinTo(left);
      } else {
        return left;
      }
    }
  }

  /**
   * After a comma, a table with the joins that must bind to it alone for their rows to be the
   * standard's.
   */
  private SqlNode beforeComma() {
    SqlNode table = primary();
    for (int depth = 1; atJoin() && keepsRightRowsAhead(); depth++) {
      Term.checkNesting(depth, tokens.place());
      table = joinTo(table);
    }
    return table;
  }

  /**
   * Whether a RIGHT, FULL or NATURAL join, or USING, comes before the next comma or the clause's
   * end.
   */
  private boolean keepsRightRowsAhead() {
    int level = 0;
    for (int ahead = 0; level >= 0 && cursor.peek(ahead).kind() != Token.Kind.END; ahead++) {
      Token token = cursor.peek(ahead);
      level += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (level == 0 && Stream.of(",", "WHERE", "GROUP", "ORDER", "SELECT").anyMatch(token::is)) {
        return false;
      }
      boolean function = cursor.peek(ahead + 1).is("(");
      if (level == 0
          && (token.is("USING")
              || (!function && Stream.of("RIGHT", "FULL", "NATURAL").anyMatch(token::is)))) {
        return true;
      }
    }
    return false;
  }

  private boolean atJoin() {
    return tokens.atJoinModifier()
        || Stream.of(
                "JOIN",
                "INNER",
                "LEFT",
                "RIGHT",
                "FULL",
                "CROSS",
                "NATURAL",
                "GLOBAL",
                "STRAIGHT_JOIN",
                "ALL",
                "ANY",
                "SEMI",
                "ANTI",
                "ASOF",
                "ARRAY")
            .anyMatch(cursor::at);
  }

  private SqlNode joinTo(SqlNode left) {
    SourceLocation place = tokens.place();
    if (cursor.at("ARRAY", "JOIN") || cursor.at("LEFT", "ARRAY", "JOIN")) {
      return arrayJoin(left, place);
    }
    Token before = cursor.previous();
    boolean afterWord = bareAliasEnd == before.end() && cursor.at("JOIN");
    if (!cursor.accept("GLOBAL")) {
      cursor.accept("LOCAL");
    }
    boolean natural = cursor.accept("NATURAL");
    JoinType type = joinType();
    SqlNode right = primary();
    SqlNode condition = null;
    if (!natural && cursor.accept("ON")) {
      condition = expressions.expression();
    } else if (!natural && cursor.accept("USING")) {
      List<SqlNode> names =
          cursor.at("(")
              ? columnNames(tokens)
              : List.of(new SqlIdentifier(cursor.name(), place.forCalcite()));
      condition = new SqlNodeList(names, place.forCalcite());
    } else if (!natural && type != JoinType.INNER) {
      throw cursor.unexpected("ON or USING");
    } else if (afterWord && tokens.dialect == Dialect.CLICKHOUSE) {
      // Taken as an alias, an unknown kind of join would silently become a cross join.
      throw place.error(
          ErrorCode.SYNTAX_ERROR,
          "Syntax error: "
              + before.text()
              + " JOIN is no kind of join; if "
              + before.text()
              + " is an alias, add ON or USING, or write CROSS JOIN");
    }
    return join(place, left, type, natural, right, condition);
  }

  private SqlNode arrayJoin(SqlNode left, SourceLocation place) {
    boolean keepsEmpty = cursor.accept("LEFT");
    cursor.expect("ARRAY", "JOIN");
    SqlSelect arrays = SelectParser.of(tokens.commaSeparated(expressions::item), null, place);
    return new ArrayJoin(
        left,
        arrays,
        aliased(SqlStdOperatorTable.LATERAL.createCall(place.forCalcite(), arrays), unnamed(place)),
        keepsEmpty,
        place.forCalcite());
  }

  /** An alias that nobody writes without quotes. */
  private static List<SqlNode> unnamed(SourceLocation place) {
    return List.of(new SqlIdentifier(" " + place.offset(), place.forCalcite()));
  }

  private JoinType joinType() {
    JoinType type = JoinType.INNER;
    if (cursor.at("OUTER", "JOIN")) {
      throw cursor.unexpected("LEFT, RIGHT or FULL");
    }
    while (!cursor.accept("JOIN") && !cursor.accept("STRAIGHT_JOIN")) {
      if (Stream.of("ANY", "SEMI", "ANTI", "ONLY", "ASOF", "PASTE", "POSITIONAL")
          .anyMatch(cursor::at)) {
        throw tokens.unsupported(cursor.peek().text().toUpperCase(Locale.ROOT) + " JOIN");
      } else if (Stream.of("LEFT", "RIGHT", "FULL").anyMatch(cursor::at)) {
        type = JoinType.valueOf(cursor.next().text().toUpperCase(Locale.ROOT));
      } else if (Stream.of("INNER", "OUTER", "CROSS", "ALL").noneMatch(cursor::accept)) {
        throw cursor.unexpected("JOIN");
      }
    }
    return type;
  }

  private static SqlNode join(
      SourceLocation place,
      SqlNode left,
      JoinType type,
      boolean natural,
      SqlNode right,
      @Nullable SqlNode condition) {
    SqlParserPos position = place.forCalcite();
    JoinConditionType conditionType =
        condition == null
            ? JoinConditionType.NONE
            : condition instanceof Term ? JoinConditionType.ON : JoinConditionType.USING;
    return new SqlJoin(
        position,
        left,
        SqlLiteral.createBoolean(natural, position),
        type.symbol(position),
        right,
        conditionType.symbol(position),
        condition);
  }

  private SqlNode primary() {
    SourceLocation place = tokens.place();
    if (tokens.dialect == Dialect.MYSQL && cursor.accept("{", "OJ")) {
      SqlNode joined = tokens.nested(this::joins);
      cursor.expect("}");
      return joined;
    }
    boolean lateral = cursor.at("LATERAL", "(") && cursor.accept("LATERAL");
    if (!cursor.at("(")) {
      return table(place);
    }
    SqlNode inner =
        tokens.parenthesized(() -> lateral || tokens.atQuery() ? queries.get() : joins());
    if (!inner.isA(SqlKind.QUERY)) {
      return inner;
    }
    SqlNode query =
        lateral ? SqlStdOperatorTable.LATERAL.createCall(place.forCalcite(), inner) : inner;
    List<SqlNode> alias = alias();

    return aliased(query, alias.isEmpty() ? unnamed(place) : alias);
  }

  private SqlNode table(SourceLocation place) {
    if (!tokens.atName()) {
      throw cursor.unexpected("a table");
    }
    if (cursor.peek(1).is("(")) {
      String name =
          tokens
              .functions
              .parse(cursor)
              .orElseThrow(() -> tokens.unsupported("The table function " + cursor.peek().text()));
      return aliased(new TableName(List.of(TableFunctions.DATABASE, name), false, place), alias());
    }
    String first = cursor.name();
    // Calcite matches a CTE's name only exactly.
    List<String> parts =
        cursor.accept(".")
            ? List.of(first, cursor.name())
            : List.of(
                Names.matches(first, commonTables.reversed(), name -> name).stream()
                    .findFirst()
                    .orElse(first));
    boolean merged = cursor.accept("FINAL");
    List<SqlNode> alias = atIndexHint() ? List.of() : alias();
    merged |= cursor.accept("FINAL");
    while (atIndexHint()) {
      while (!cursor.accept(")")) {
        if (cursor.next().kind() == Token.Kind.END) {
          throw cursor.unexpected(")");
        }
      }
    }
    if (cursor.at("SAMPLE")) {
      throw tokens.unsupported("SAMPLE");
    }
    return aliased(new TableName(parts, merged, place), alias);
  }

  /** MySQL's, which changes no answer. */
  private boolean atIndexHint() {
    return Stream.of("USE", "FORCE", "IGNORE")
        .anyMatch(word -> cursor.at(word, "INDEX") || cursor.at(word, "KEY"));
  }

  /** An alias and its column names; or nothing. */
  private List<SqlNode> alias() {
    SqlParserPos position = tokens.place().forCalcite();
    List<SqlNode> names = new ArrayList<>();
    Token first = cursor.peek();
    tokens.alias().ifPresent(alias -> names.add(new SqlIdentifier(alias, position)));
    if (!names.isEmpty() && first.kind() == Token.Kind.WORD) {
      bareAliasEnd = first.end();
    }
    if (!names.isEmpty() && cursor.at("(")) {
      names.addAll(columnNames(tokens));
    }
    return names;
  }

  private static SqlNode aliased(SqlNode table, List<SqlNode> alias) {
    return alias.isEmpty()
        ? table
        : new SqlBasicCall(
            SqlStdOperatorTable.AS,
            Stream.concat(Stream.of(table), alias.stream()).toList(),
            table.getParserPosition());
  }
}
