package dev.weft.master.show;

import dev.weft.block.ErrorCode;
import dev.weft.block.Field;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.master.Planner;
import dev.weft.master.ddl.ObjectName;
import dev.weft.plan.lexer.Phrase;
import dev.weft.plan.lexer.Token;
import dev.weft.plan.lexer.TokenCursor;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.Dialect;
import dev.weft.plan.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One SHOW, DESCRIBE or EXISTS. */
public final class ShowStatement {
  private final TokenCursor cursor;
  private final SessionState session;
  private final Catalog catalog;
  private final Planner planner;
  private final Dialect dialect;

  private ShowStatement(String sql, SessionState session, Catalog catalog, Planner planner) {
    this.dialect = session.settings().get(Settings.SQL_DIALECT);
    this.cursor = new TokenCursor(sql, dialect);
    this.session = session;
    this.catalog = catalog;
    this.planner = planner;
  }

  /** A plan that holds the answer; or none, if the text is another kind of statement. */
  public static Optional<PhysicalPlan> answer(
      String sql, SessionState session, Catalog catalog, Planner planner) {
    return new ShowStatement(sql, session, catalog, planner).answer();
  }

  private Optional<PhysicalPlan> answer() {
    PhysicalPlan plan;
    if (cursor.accept("SHOW")) {
      plan = show().plan(catalog.version());
    } else if (cursor.accept("DESCRIBE") || cursor.accept("DESC")) {
      plan = describe().plan(catalog.version());
    } else if (cursor.accept("EXISTS")) {
      plan =
          PhysicalPlan.ofRows(
              catalog.version(),
              List.of(new Field("result", Types.UINT8)),
              List.of(List.of(Value.of(exists() ? 1 : 0))));
    } else {
      return Optional.empty();
    }
    cursor.expectEnd();
    return Optional.of(plan);
  }

  private Listing show() {
    if (cursor.accept("DATABASES") || cursor.accept("SCHEMAS")) {
      return new Listing(
              List.of(mysql() ? "Database" : "name"),
              catalog.databases().keySet().stream()
                  .sorted()
                  .map(name -> Listing.row(name))
                  .toList())
          .filtered(cursor);
    }
    if (cursor.accept("CREATE")) {
      return cursor.accept("DATABASE") || cursor.accept("SCHEMA")
          ? createDatabase()
          : createTable();
    }
    boolean full = cursor.accept("FULL");
    if (cursor.accept("TABLES")) {
      return tables(full).filtered(cursor);
    }
    if (cursor.accept("COLUMNS") || cursor.accept("FIELDS")) {
      if (!acceptFrom()) {
        throw cursor.unexpected("FROM");
      }
      ObjectName name = name();
      return columns(acceptFrom() ? new ObjectName(cursor.name(), name.name()) : name)
          .show(dialect, full)
          .filtered(cursor);
    }
    if (cursor.peek().kind() != Token.Kind.WORD) {
      throw cursor.unexpected("what to show, such as TABLES");
    }
    throw cursor.error(
        cursor.peek(),
        ErrorCode.NOT_IMPLEMENTED,
        "SHOW " + cursor.peek().text().toUpperCase(Locale.ROOT) + " is not supported");
  }

  private Listing tables(boolean full) {
    Database database = catalog.database(acceptFrom() ? cursor.name() : session.database());
    List<List<@Nullable String>> rows = new ArrayList<>();
    for (String name : database.names()) {
      Table table = database.tables().get(name);
      if (mysql()) {
        rows.add(Listing.row(name, table == null ? "VIEW" : "BASE TABLE"));
      } else {
        rows.add(Listing.row(name, table == null ? "View" : table.engine()));
      }
    }
    List<String> headings =
        mysql() ? List.of("Tables_in_" + database.name(), "Table_type") : List.of("name", "engine");
    Listing listing = new Listing(headings, rows);
    return full ? listing : listing.select(headings.getFirst());
  }

  private Listing createDatabase() {
    String name = catalog.database(cursor.name()).name();
    return created("Database", name, "CREATE DATABASE " + Phrase.quoted(name, dialect));
  }

  private Listing createTable() {
    acceptKind();
    ObjectName name = name().resolve(catalog);
    return name.view(catalog)
        .map(view -> created("View", view.name(), CreateText.of(name.database(), view, dialect)))
        .orElseGet(
            () -> created("Table", name.name(), CreateText.of(name.table(catalog), dialect)));
  }

  private Listing created(String kind, String name, String statement) {
    return mysql()
        ? new Listing(List.of(kind, "Create " + kind), List.of(Listing.row(name, statement)))
        : new Listing(List.of("statement"), List.of(Listing.row(statement)));
  }

  private Listing describe() {
    acceptKind();
    if (!cursor.at("(") && !cursor.at("SELECT") && !cursor.at("WITH")) {
      return columns(name()).describe(dialect);
    }
    String query = cursor.sql().substring(cursor.peek().start());
    while (cursor.peek().kind() != Token.Kind.END) {
      cursor.next();
    }
    return ColumnListings.of(planner.plan(query, session, catalog).fields()).describe(dialect);
  }

  private ColumnListings columns(ObjectName name) {
    return name.view(catalog)
        .map(view -> ColumnListings.of(view.columns()))
        .orElseGet(() -> ColumnListings.of(name.table(catalog)));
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
