package dev.weft.sql.parser;

import com.google.common.base.CharMatcher;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Clauses;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Inquiry;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a statement that gives rows, with its SETTINGS and FORMAT. Those choose the engine and the
 * output, so they are found even where the rest is opaque.
 */
final class ReadingParser {

  /** The one optimizer hint of MySQL's that Weft obeys. */
  private static final Pattern TIME_HINT =
      Pattern.compile(
          "(?i)\\s*+/\\*\\+[^*]*?\\bMAX_EXECUTION_TIME\\s*+\\(\\s*+(\\d{1,12})\\s*+\\)");

  private static final CharMatcher NOT_NEWLINE = CharMatcher.isNot('\n');
  private static final Set<String> INQUIRIES = Set.of("SHOW", "DESCRIBE", "DESC", "EXISTS");

  /** The words that an operand or a table follows, so that FORMAT after them is a name. */
  private static final Set<String> BEFORE_OPERAND =
      Set.of(
          "SELECT",
          "DISTINCT",
          "FROM",
          "JOIN",
          "ON",
          "WHERE",
          "PREWHERE",
          "BY",
          "HAVING",
          "QUALIFY",
          "AS",
          "AND",
          "OR",
          "NOT",
          "IN");

  private final Grammar grammar;
  private final TokenCursor cursor;

  ReadingParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  /** MySQL takes EXPLAIN before a table's name for DESCRIBE. */
  boolean atInquiry() {
    return cursor.peek().isAmong(INQUIRIES)
        || (cursor.at("EXPLAIN")
            && cursor.peek(1).isName()
            && (cursor.peek(cursor.peek(2).is(".") ? 4 : 2).endsStatement()
                || Keywords.atFormat(cursor, 2)));
  }

  Statement.Select select() {
    Token first = cursor.peek();
    Matcher hint = TIME_HINT.matcher(cursor.sql()).region(first.end(), cursor.peek(1).start());
    Map<String, String> hinted =
        first.is("SELECT") && hint.lookingAt()
            ? Map.of(
                "max_execution_time",
                new BigDecimal(hint.group(1)).movePointLeft(3).stripTrailingZeros().toPlainString())
            : Map.of();
    boolean whole = cursor.mark() == 0;
    Query query = orOpaque(grammar.queries::query, Query.Opaque::new);
    String sql = cursor.sql().substring(0, cursor.peek().start());
    Clauses clauses = clauses(hinted);
    return new Statement.Select(
        query.span(),
        whole
            ? sql
            : NOT_NEWLINE.replaceFrom(sql.substring(0, first.start()), ' ')
                + sql.substring(first.start()),
        query,
        clauses);
  }

  Statement.Reading show() {
    Token first = cursor.peek();
    ShowParser shows = new ShowParser(grammar);
    Statement.Subject subject = shows.sessionSubject();
    if (subject != null) {
      String pattern =
          (subject == Statement.Subject.SETTINGS || subject == Statement.Subject.CHANGED_SETTINGS)
                  && cursor.acceptAny("LIKE", "ILIKE")
              ? cursor.string("a string")
              : "%";
      return new Statement.ShowState(
          cursor.from(first),
          cursor.sql().substring(0, cursor.peek().start()),
          subject,
          pattern,
          clauses(Map.of()));
    }
    Inquiry inquiry = orOpaque(shows::inquiry, Inquiry.Opaque::new);
    return new Statement.Show(
        inquiry.span(),
        cursor.sql().substring(0, cursor.peek().start()),
        inquiry,
        clauses(Map.of()));
  }

  /** Leaves the cursor at the clauses, or at the end. */
  private <T> T orOpaque(Supplier<T> parser, BiFunction<Span, WeftException, T> opaque) {
    int start = cursor.mark();
    try {
      T parsed = parser.get();
      if (!cursor.peek().endsStatement()
          && !Keywords.atSettings(cursor, 0)
          && !(cursor.at("FORMAT") && cursor.peek(1).isName())) {
        throw cursor.unexpected("the end of the statement");
      }
      return parsed;
    } catch (WeftException refusal) {
      cursor.reset(start);
      Token first = cursor.next();
      for (int depth = first.nesting();
          !cursor.peek().endsStatement() && (depth != 0 || !atClauses()); ) {
        depth += cursor.next().nesting();
      }
      return opaque.apply(cursor.from(first), refusal);
    }
  }

  private boolean atClauses() {
    Token before = cursor.previous();
    return Keywords.atSettings(cursor, 0)
        || (Keywords.atFormat(cursor, 0)
            && (before.kind() == Token.Kind.SYMBOL
                ? before.nesting() < 0
                : !before.isAmong(BEFORE_OPERAND)));
  }

  /** Takes the clauses, in any order, and the statement's end. */
  private Clauses clauses(Map<String, String> hinted) {
    Token first = cursor.peek();
    List<Expression.SettingsClause> settings = new ArrayList<>(0);
    String format = null;
    while (cursor.at("SETTINGS") || (format == null && cursor.at("FORMAT"))) {
      if (cursor.accept("FORMAT")) {
        format = cursor.name();
      } else {
        settings.add(grammar.settings());
      }
    }
    Clauses clauses = new Clauses(cursor.from(first), settings, hinted, format);
    cursor.expectEnd();
    return clauses;
  }
}
