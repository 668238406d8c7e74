package dev.weft.planner.listing;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Names;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.LikePatterns;
import dev.weft.plan.statement.Statements;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One SHOW, DESCRIBE or EXISTS. */
public final class ShowStatement {
  private final TokenCursor cursor;
  private final SessionState session;
  private final ListedTables listed;
  private final Catalog catalog;
  private final ListingPlanner planner;
  private final Dialect dialect;

  private ShowStatement(
      TokenCursor cursor, SessionState session, Catalog stored, ListingPlanner planner) {
    this.dialect = session.settings().get(Settings.SQL_DIALECT);
    this.cursor = cursor;
    this.session = session;
    this.listed = new ListedTables(stored);
    this.catalog = listed.catalog();
    this.planner = planner;
  }

  /** A plan that gives the answer; or none, if the text is another kind of statement. */
  public static Optional<PhysicalPlan> answer(
      String sql, SessionState session, Catalog catalog, ListingPlanner planner) {
    TokenCursor cursor = new TokenCursor(sql, session.settings().get(Settings.SQL_DIALECT));
    if (Stream.of("SHOW", "DESCRIBE", "DESC", "EXISTS").noneMatch(cursor::at)
        && !Statements.explainsTable(cursor)) {
      return Optional.empty();
    }
    PhysicalPlan plan = new ShowStatement(cursor, session, catalog, planner).answer(cursor.next());
    cursor.expectEnd();
    return Optional.of(plan);
  }

  private PhysicalPlan answer(Token verb) {
    if (verb.is("EXISTS")) {
      return PhysicalPlan.ofRows(
          catalog.version(),
          List.of(new Field("result", Types.UINT8)),
          List.of(Listing.row(exists() ? 1 : 0)));
    }
    return verb.is("SHOW") ? filtered(show()) : describe().plan(catalog.version());
  }

  private Listing show() {
    if (cursor.accept("DATABASES") || cursor.accept("SCHEMAS")) {
      return SchemaTable.SCHEMATA
          .listing(new SchemaTable.Scope(catalog))
          .select(mysql() ? "Database:SCHEMA_NAME" : "name:SCHEMA_NAME")
          .keep(0, name -> mysql() || !name.equals(ListedTables.DATABASE));
    }
    if (cursor.accept("CREATE")) {
      return cursor.accept("DATABASE") || cursor.accept("SCHEMA")
          ? createDatabase()
          : createTable();
    }
    cursor.accept("EXTENDED");
    boolean full = cursor.accept("FULL");
    if (cursor.accept("TABLES")) {
      return tables(full);
    }
    if (cursor.accept("COLUMNS") || cursor.accept("FIELDS")) {
      return mysql() ? MySqlListings.columns(source(), full) : ColumnListings.show(source(), full);
    }
    if (Stream.of("KEYS", "INDEX", "INDEXES").anyMatch(cursor::accept)) {
      return MySqlListings.indexes(source());
    }
    return new MySqlListings(cursor, session, catalog).parse().orElseThrow(this::unsupported);
  }

  private WeftException unsupported() {
    Token subject = cursor.peek();
    return subject.kind() == Token.Kind.WORD
        ? cursor.error(
            subject,
            ErrorCode.NOT_IMPLEMENTED,
            "SHOW " + subject.text().toUpperCase(Locale.ROOT) + " is not supported")
        : cursor.unexpected("what to show, such as TABLES");
  }

  /** Takes any LIKE, which tests the first column, or any WHERE; and any LIMIT. */
  private PhysicalPlan filtered(Listing listing) {
    if (cursor.accept("WHERE")) {
      return where(listing);
    }
    Listing kept = listing;
    boolean negated = cursor.accept("NOT");
    if (cursor.accept("LIKE") || cursor.accept("ILIKE")) {
      boolean anyCase =
          cursor.previous().is("ILIKE") || listing.headings.getFirst().kind() == Heading.Kind.TEXT;
      if (cursor.peek().kind() != Token.Kind.STRING) {
        throw cursor.unexpected("a string");
      }
      Predicate<String> like = LikePatterns.compile(cursor.next().text(), anyCase);
      kept = kept.keep(0, negated ? like.negate() : like);
    } else if (negated) {
      throw cursor.unexpected("LIKE");
    }
    return kept.limit(limit()).plan(catalog.version());
  }

  /** A query over the rows, which keeps their order. */
  private PhysicalPlan where(Listing listing) {
    int start = cursor.previous().end();
    int depth = 0;
    while (cursor.peek().kind() != Token.Kind.END
        && !cursor.at(";")
        && (depth > 0 || !cursor.at("LIMIT"))) {
      Token token = cursor.next();
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    }
    String condition = cursor.sql().substring(start, cursor.peek().start());
    long limit = limit();
    return planner.plan(
        "SELECT * FROM %s.%s WHERE%s\nORDER BY %s%s"
            .formatted(
                ListedTables.DATABASE,
                ListedTables.SHOWN,
                condition,
                Phrase.quoted(ListedTables.POSITION, dialect),
                limit == Long.MAX_VALUE ? "" : " LIMIT " + limit),
        session,
        listed.with(listing));
  }

  private long limit() {
    if (!cursor.accept("LIMIT")) {
      return Long.MAX_VALUE;
    }
    if (!cursor.peek().text().matches("\\d{1,18}")) {
      throw cursor.unexpected("a number");
    }
    return Long.parseLong(cursor.next().text());
  }

  private Listing tables(boolean full) {
    Database database = catalog.database(acceptFrom() ? cursor.name() : session.database());
    List<Heading> headings =
        mysql()
            ? List.of(
                new Heading("Tables_in_" + database.name(), Heading.Kind.NAME),
                new Heading("Table_type", Heading.Kind.TEXT))
            : Heading.list("name= engine=");
    int width = full ? 2 : 1;
    List<List<Value>> rows = new ArrayList<>();
    for (String name : mysql() ? DescribedTable.offered(database).toList() : database.names()) {
      Table table = database.tables().get(name);
      String kind =
          mysql()
              ? DescribedTable.of(database, name).tableType()
              : table == null ? "View" : table.engine();
      rows.add(Listing.row(name, kind).subList(0, width));
    }
    return new Listing(headings.subList(0, width), rows.stream().map(List::copyOf).toList());
  }

  private Listing createDatabase() {
    String head =
        "CREATE DATABASE " + (cursor.accept("IF", "NOT", "EXISTS") ? "IF NOT EXISTS " : "");
    Database database = catalog.database(cursor.name());
    String name = database.name();
    return created(
        name,
        head
            + Phrase.quoted(name, dialect)
            + (database.source() == null ? "" : " ENGINE = " + database.source()),
        "Database:name Create+Database:statement");
  }

  private Listing createTable() {
    acceptKind();
    ObjectName name = name().resolve(catalog);
    return name.view(catalog)
        .map(
            view ->
                created(
                    view.name(),
                    CreateText.of(name.database(), view, dialect),
                    "View:name Create+View:statement character_set_client collation_connection"))
        .orElseGet(
            () ->
                created(
                    name.name(),
                    CreateText.of(name.table(catalog), dialect),
                    "Table:name Create+Table:statement"));
  }

  private Listing created(String name, String statement, String mysqlColumns) {
    return new Listing(
            "name= statement= character_set_client collation_connection",
            List.of(Listing.row(name, statement, ServerFacts.CHARACTER_SET, ServerFacts.COLLATION)))
        .select(mysql() ? mysqlColumns : "statement");
  }

  private Listing describe() {
    acceptKind();
    DescribedTable described =
        cursor.at("(") || cursor.at("SELECT") || cursor.at("WITH") ? query() : described(name());
    if (!mysql()) {
      return ColumnListings.describe(described);
    }
    boolean some = cursor.peek().isName() || cursor.peek().kind() == Token.Kind.STRING;
    return MySqlListings.columns(described, false)
        .keep(0, LikePatterns.compile(some ? cursor.next().text() : "%", true));
  }

  private DescribedTable query() {
    String query = cursor.sql().substring(cursor.peek().start());
    while (cursor.peek().kind() != Token.Kind.END) {
      cursor.next();
    }
    return DescribedTable.of(planner.plan(query, session, listed).fields());
  }

  /** Takes {@code FROM table [FROM database]}. */
  private DescribedTable source() {
    if (!acceptFrom()) {
      throw cursor.unexpected("FROM");
    }
    ObjectName name = name();
    return described(acceptFrom() ? new ObjectName(cursor.name(), name.name()) : name);
  }

  private DescribedTable described(ObjectName written) {
    ObjectName name = written.resolve(catalog);
    return DescribedTable.of(catalog.database(name.database()), name.name());
  }

  private boolean exists() {
    if (cursor.accept("DATABASE")) {
      return Names.find(cursor.name(), catalog.databases()).isPresent();
    }
    boolean onlyViews = acceptKind() && cursor.previous().is("VIEW");
    ObjectName name = name();
    return onlyViews ? name.view(catalog).isPresent() : name.find(catalog).isPresent();
  }

  /** Takes TABLE or VIEW, unless that is itself the name. */
  private boolean acceptKind() {
    return (cursor.peek(1).isName() || cursor.peek(1).is("("))
        && (cursor.accept("TABLE") || cursor.accept("VIEW"));
  }

  private boolean acceptFrom() {
    return cursor.accept("FROM") || cursor.accept("IN");
  }

  private ObjectName name() {
    return ObjectName.parse(cursor, session.database());
  }

  private boolean mysql() {
    return dialect == Dialect.MYSQL;
  }
}
