package dev.weft.planner.listing;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.Names;
import dev.weft.catalog.ObjectName;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.desugar.Desugarer;
import dev.weft.planner.desugar.Literals;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.LikePatterns;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Inquiry;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** One SHOW, DESCRIBE or EXISTS. */
public final class ShowStatement {

  private final SessionState session;
  private final ListedTables listed;
  private final Catalog catalog;
  private final ListingPlanner planner;
  private final Dialect dialect;

  private ShowStatement(SessionState session, Catalog stored, ListingPlanner planner) {
    this.dialect = session.settings().get(Settings.SQL_DIALECT);

    this.session = session;
    this.listed = new ListedTables(stored);
    this.catalog = listed.catalog();
    this.planner = planner;
  }

  /** A plan that gives the answer. Accounts and resource groups are the master's to list. */
  public static PhysicalPlan answer(
      Inquiry inquiry, SessionState session, Catalog catalog, ListingPlanner planner) {
    return new ShowStatement(session, catalog, planner).answer(inquiry);
  }

  private PhysicalPlan answer(Inquiry inquiry) {
    return switch (inquiry) {
      case Inquiry.Listing asked -> filtered(listing(asked), asked.filter());
      case Inquiry.CreateDatabase asked -> createDatabase(asked).plan(catalog.version());
      case Inquiry.CreateTable asked ->
          createTable(name(asked.name()).resolve(catalog)).plan(catalog.version());
      case Inquiry.Describe asked -> describe(asked).plan(catalog.version());
      case Inquiry.Exists asked ->
          PhysicalPlan.ofRows(
              catalog.version(),
              List.of(new Field("result", Types.UINT8)),
              List.of(Listing.row(exists(asked) ? 1 : 0)));
      case Inquiry.Other other -> throw other.refusal();
      case Inquiry.Opaque opaque -> throw opaque.refusal();
      case Inquiry.Grants _, Inquiry.Accounts _, Inquiry.ResourceGroups _ ->
          throw inquiry
              .span()
              .error(
                  ErrorCode.NOT_IMPLEMENTED,
                  Excerpt.of(inquiry.span().text().toUpperCase(Locale.ROOT), 40)
                      + " is not supported");
    };
  }

  private Listing listing(Inquiry.Listing asked) {
    return switch (asked.subject()) {
      case DATABASES ->
          SchemaTable.SCHEMATA
              .listing(new SchemaTable.Scope(catalog))
              .select(mysql() ? "Database:SCHEMA_NAME" : "name:SCHEMA_NAME")
              .keep(0, name -> mysql() || !name.equals(ListedTables.DATABASE));
      case TABLES ->
          tables(
              catalog.database(
                  asked.database() == null ? session.database() : asked.database().last()),
              asked.full());
      case COLUMNS ->
          mysql()
              ? MySqlListings.columns(source(asked), asked.full())
              : ColumnListings.show(source(asked), asked.full());
      case INDEXES -> MySqlListings.indexes(source(asked));
      default -> new MySqlListings(session, catalog, asked).listing();
    };
  }

  /** LIKE tests the first column. WHERE makes it a query over the rows, which keeps their order. */
  private PhysicalPlan filtered(Listing listing, Inquiry.Filter filter) {
    Span span = filter.span();
    if (filter.where() != null) {
      Query rows =
          new Query.Select(
              span,
              List.of(new Expression.Star(span, null, List.of(), List.of())),
              new Expression.Name(span, List.of(ListedTables.DATABASE, ListedTables.SHOWN)),
              filter.where());
      OrderItem position =
          new OrderItem(
              span,
              new Expression.Name(span, List.of(ListedTables.POSITION)),
              false,
              null,
              null,
              null);
      return planner.plan(
          new Query.Ordered(
              span,
              rows,
              List.of(position),
              null,
              null,
              new Query.Limit(span, filter.limit(), null, false, List.of()),
              null),
          session,
          listed.with(listing));
    }
    Listing kept = listing;
    if (filter.like() != null) {
      Predicate<String> like =
          LikePatterns.compile(
              filter.like(),
              filter.anyCase() || listing.headings.getFirst().kind() == Heading.Kind.TEXT);
      kept = kept.keep(0, filter.negated() ? like.negate() : like);
    }
    return kept.limit(filter.limit() == null ? Long.MAX_VALUE : Literals.count(filter.limit()))
        .plan(catalog.version());
  }

  private Listing tables(Database database, boolean full) {
    List<Heading> headings =
        mysql()
            ? List.of(
                new Heading("Tables_in_" + database.name(), Heading.Kind.NAME),
                new Heading("Table_type", Heading.Kind.TEXT))
            : Heading.list("name= engine=");
    int width = full ? 2 : 1;
    List<List<Value>> rows = new ArrayList<>();
    for (String name : mysql() ? DescribedTable.offered(database).toList() : database.names()) {
      String kind =
          mysql() ? DescribedTable.of(database, name).tableType() : database.engineOf(name);
      rows.add(Listing.row(name, kind).subList(0, width));
    }
    return new Listing(headings.subList(0, width), rows.stream().map(List::copyOf).toList());
  }

  private Listing createDatabase(Inquiry.CreateDatabase asked) {
    String head = "CREATE DATABASE " + (asked.ifAbsent() ? "IF NOT EXISTS " : "");
    Database database = catalog.database(asked.name().last());
    String name = database.name();
    return created(
        name,
        head
            + SqlPrinter.name(name, dialect)
            + (database.source() != null
                ? " ENGINE = " + database.source()
                : mysql()
                    ? " /*!40100 DEFAULT CHARACTER SET %s COLLATE %s */"
                        .formatted(
                            database.collation().characterSet().sql(), database.collation().sql())
                    : ""),
        "Database:name Create+Database:statement");
  }

  private Listing createTable(ObjectName name) {
    Derivation derivation = name.derivation(catalog).orElse(null);
    if (derivation != null) {
      return created(
          name.name(),
          CreateText.of(name, derivation, catalog),
          "Table:name Create+Table:statement");
    }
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

  private Listing describe(Inquiry.Describe asked) {
    DescribedTable described =
        switch (asked.target().source()) {
          case Expression.Name name -> described(name(name));
          case Expression.Subquery(_, Query query) ->
              DescribedTable.of(planner.plan(query, session, listed).fields());
          case Expression.Call call ->
              throw Desugarer.unsupported(call.span(), "DESCRIBE of a table function");
        };
    return mysql()
        ? MySqlListings.columns(described, false)
            .keep(0, LikePatterns.compile(asked.pattern(), true))
        : ColumnListings.describe(described);
  }

  private DescribedTable source(Inquiry.Listing asked) {
    ObjectName name = name(requireNonNull(asked.table()));
    return described(
        asked.database() == null ? name : new ObjectName(asked.database().last(), name.name()));
  }

  private DescribedTable described(ObjectName written) {
    ObjectName name = written.resolve(catalog);
    return DescribedTable.of(catalog.database(name.database()), name.name());
  }

  private boolean exists(Inquiry.Exists asked) {
    return switch (asked.kind()) {
      case DATABASE -> Names.find(asked.name().last(), catalog.databases()).isPresent();
      case VIEW -> name(asked.name()).view(catalog).isPresent();
      case DICTIONARY ->
          name(asked.name()).derivation(catalog).filter(Dictionary.class::isInstance).isPresent();
      case TABLE, OTHER -> name(asked.name()).find(catalog).isPresent();
    };
  }

  private ObjectName name(Expression.Name written) {
    return ObjectName.of(written, session.database());
  }

  private boolean mysql() {
    return dialect == Dialect.MYSQL;
  }
}
