package dev.weft.sql.parser;

import com.google.common.collect.ImmutableMap;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Name;
import dev.weft.sql.tree.Inquiry;
import dev.weft.sql.tree.Inquiry.Subject;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses SHOW, DESCRIBE and EXISTS. */
final class ShowParser {

  /** The listings that name no table, by their words. */
  private static final ImmutableMap<String, Subject> LISTINGS =
      ImmutableMap.<String, Subject>builder()
          .put("DATABASES", Subject.DATABASES)
          .put("SCHEMAS", Subject.DATABASES)
          .put("TABLES", Subject.TABLES)
          .put("VARIABLES", Subject.VARIABLES)
          .put("STATUS", Subject.STATUS)
          .put("TABLE STATUS", Subject.TABLE_STATUS)
          .put("TRIGGERS", Subject.TRIGGERS)
          .put("EVENTS", Subject.EVENTS)
          .put("FUNCTION STATUS", Subject.ROUTINES)
          .put("PROCEDURE STATUS", Subject.ROUTINES)
          .put("ENGINES", Subject.ENGINES)
          .put("CHARSET", Subject.CHARACTER_SETS)
          .put("CHARACTER SET", Subject.CHARACTER_SETS)
          .put("CHAR SET", Subject.CHARACTER_SETS)
          .put("COLLATION", Subject.COLLATIONS)
          .put("PLUGINS", Subject.PLUGINS)
          .put("PRIVILEGES", Subject.PRIVILEGES)
          .buildOrThrow();

  private static final Set<Subject> OF_A_DATABASE =
      Set.of(Subject.TABLES, Subject.TABLE_STATUS, Subject.TRIGGERS, Subject.EVENTS);
  private static final Set<String> FILTERS =
      Set.of("WHERE", "NOT", "LIKE", "ILIKE", "LIMIT", "INTO", "PARALLEL");

  private final Grammar grammar;
  private final TokenCursor cursor;

  ShowParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  /** Takes the words of a SHOW about sessions, if they come next. */
  Statement.@Nullable Subject sessionSubject() {
    if (cursor.accept("SHOW", "PROCESSLIST") || cursor.accept("SHOW", "FULL", "PROCESSLIST")) {
      return Statement.Subject.PROCESSLIST;
    }
    if (cursor.accept("SHOW", "SETTINGS")) {
      return Statement.Subject.SETTINGS;
    }
    if (cursor.accept("SHOW", "CHANGED", "SETTINGS")) {
      return Statement.Subject.CHANGED_SETTINGS;
    }
    if (cursor.accept("SHOW", "COUNT", "(", "*", ")", "WARNINGS")) {
      return Statement.Subject.WARNING_COUNT;
    }
    if (cursor.accept("SHOW", "COUNT", "(", "*", ")", "ERRORS")) {
      return Statement.Subject.ERROR_COUNT;
    }
    if (!cursor.accept("SHOW", "WARNINGS") && !cursor.accept("SHOW", "ERRORS")) {
      return null;
    }
    Statement.Subject subject = Statement.Subject.valueOf(cursor.previous().keyword());
    if (cursor.accept("LIMIT")) {
      var _ = grammar.expressions.list();
    }
    return subject;
  }

  Inquiry inquiry() {
    Token first = cursor.next();
    if (first.is("SHOW")) {
      return show(first);
    }
    if (!first.is("EXISTS")) {
      return describe(first);
    }
    Ddl.ObjectKind kind =
        cursor.accept("DATABASE")
            ? Ddl.ObjectKind.DATABASE
            : acceptKind()
                ? Ddl.ObjectKind.valueOf(cursor.previous().keyword())
                : Ddl.ObjectKind.TABLE;
    Name name = kind == Ddl.ObjectKind.DATABASE ? grammar.simpleName() : grammar.qualifiedName();
    return new Inquiry.Exists(cursor.from(first), kind, name);
  }

  private Inquiry describe(Token first) {
    acceptKind();
    TableExpression.Item target;
    if (cursor.at("SELECT") || cursor.at("WITH") || cursor.at("(")) {
      Query query = grammar.queries.query();
      target = new TableExpression.Item(new Expression.Subquery(query.span(), query));
      if (cursor.at("AS")) {
        var _ = grammar.alias();
      }
    } else {
      target = grammar.tables.item(false);
    }
    boolean narrowed =
        cursor.inMySql() && (cursor.peek().isName() || cursor.peek().isString()) && !atClauses();
    String pattern = narrowed ? cursor.next().text() : "%";
    return new Inquiry.Describe(cursor.from(first), target, pattern);
  }

  private Inquiry show(Token first) {
    if (cursor.accept("CREATE", "DATABASE") || cursor.accept("CREATE", "SCHEMA")) {
      boolean ifAbsent = cursor.accept("IF", "NOT", "EXISTS");
      Name name = grammar.simpleName();
      return new Inquiry.CreateDatabase(cursor.from(first), name, ifAbsent);
    }
    if (cursor.accept("CREATE")) {
      acceptKind();
      Name name = grammar.qualifiedName();
      return new Inquiry.CreateTable(cursor.from(first), name);
    }
    if (cursor.accept("GRANTS")) {
      String account = cursor.accept("FOR") ? new AccountParser(grammar).name().written() : null;
      return new Inquiry.Grants(cursor.from(first), account);
    }
    if (cursor.acceptAny("USERS", "ROLES")) {
      return new Inquiry.Accounts(cursor.from(first), cursor.previous().is("ROLES"));
    }
    if (cursor.accept("RESOURCE", "GROUPS")) {
      return new Inquiry.ResourceGroups(cursor.from(first));
    }
    cursor.accept("EXTENDED");
    boolean full = cursor.accept("FULL");
    int start = cursor.mark();
    Subject subject = subject();
    if (subject == null) {
      cursor.reset(start);
      return other();
    }
    boolean ofTable = subject == Subject.COLUMNS || subject == Subject.INDEXES;
    if (ofTable && !cursor.acceptAny("FROM", "IN")) {
      throw cursor.unexpected("FROM");
    }
    Name table = ofTable ? grammar.qualifiedName() : null;
    Name database =
        (ofTable || OF_A_DATABASE.contains(subject)) && cursor.acceptAny("FROM", "IN")
            ? grammar.simpleName()
            : null;
    Inquiry.Filter filter = filter();
    return new Inquiry.Listing(cursor.from(first), subject, full, table, database, filter);
  }

  private @Nullable Subject subject() {
    if (cursor.acceptAny("COLUMNS", "FIELDS")) {
      return Subject.COLUMNS;
    }
    if (cursor.acceptAny("KEYS", "INDEX", "INDEXES")) {
      return Subject.INDEXES;
    }
    if (cursor.accept("GLOBAL", "VARIABLES")) {
      return Subject.GLOBAL_VARIABLES;
    }
    cursor.acceptAny("GLOBAL", "SESSION", "LOCAL", "STORAGE");
    return LISTINGS.entrySet().stream()
        .filter(entry -> cursor.accept(entry.getKey().split(" ", -1)))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }

  private Inquiry other() {
    Token subject = cursor.peek();
    if (subject.kind() != Token.Kind.WORD) {
      throw cursor.unexpected("what to show, such as TABLES");
    }
    cursor.next();
    List<Name> names = new ArrayList<>();
    while (cursor.peek().isString()
        || (cursor.peek().isName() && !cursor.peek().isAmong(FILTERS) && !atClauses())) {
      if (cursor.peek().isString()) {
        cursor.next();
      } else {
        names.add(grammar.qualifiedName());
      }
    }
    Inquiry.Filter filter = filter();
    return new Inquiry.Other(cursor.from(subject), subject.keyword(), names, filter);
  }

  private Inquiry.Filter filter() {
    Token first = cursor.peek();
    Expression where = grammar.expressions.after("WHERE");
    boolean negated = where == null && cursor.accept("NOT");
    boolean matches = where == null && cursor.acceptAny("LIKE", "ILIKE");
    if (negated && !matches) {
      throw cursor.unexpected("LIKE");
    }
    boolean anyCase = matches && cursor.previous().is("ILIKE");
    String like = matches ? cursor.string("a string") : null;
    Expression limit = grammar.expressions.after("LIMIT");
    return new Inquiry.Filter(cursor.from(first), like, negated, anyCase, where, limit);
  }

  /** Takes TABLE or VIEW, unless that is itself the name. */
  private boolean acceptKind() {
    return ((cursor.peek(1).isName() && !Keywords.atFormat(cursor, 1)) || cursor.at("TABLE", "("))
        && cursor.acceptAny("TABLE", "VIEW", "DICTIONARY");
  }

  private boolean atClauses() {
    return Keywords.atFormat(cursor, 0) || Keywords.atSettings(cursor, 0);
  }
}
