package dev.weft.master.ddl;

import com.google.common.collect.Sets;
import dev.weft.block.Field;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Database;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.plan.outside.Source;
import dev.weft.plan.trust.Login;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The CREATE statements whose engine is an outside source, and the upkeep of such databases. */
public record OutsideStatements(CatalogChanges changes, OutsideTables outside) {
  private static final Logger LOG = LoggerFactory.getLogger(OutsideStatements.class);

  /**
   * False, with the cursor where it was, if no such engine follows a table's name and any columns.
   */
  boolean createTable(
      TokenCursor cursor, ObjectName written, OnNameConflict whenTaken, Login login) {
    int start = cursor.mark();
    List<Token> columns = new ArrayList<>();
    for (int depth = 0; (depth > 0 || cursor.at("(")) && cursor.peek().kind() != Token.Kind.END; ) {
      columns.add(cursor.next());
      depth += cursor.previous().is("(") ? 1 : cursor.previous().is(")") ? -1 : 0;
    }
    Source source =
        kind(cursor, login).map(kind -> Source.of(kind, Source.arguments(cursor))).orElse(null);
    if (source == null) {
      cursor.reset(start);
      return false;
    }
    Definitions.expectEnd(cursor);
    List<Field> declared =
        columns.isEmpty()
            ? List.of()
            : outside.declared(
                new Phrase(cursor.sql(), columns.subList(1, columns.size() - 1)).sql());
    List<Field> fields = outside.columns(source, written.toString(), declared);
    changes.commit(
        draft -> {
          ObjectName name = written.forCreating(draft.catalog());
          if (whenTaken.goesAhead(name, draft.catalog())) {
            draft.put(
                OutsideTables.table(
                    draft.newOutsideId(), name.database(), name.name(), source, fields));
          }
        });
    return true;
  }

  /** Takes {@code ENGINE = name}, if that is an outside source. */
  Optional<Source.Kind> kind(TokenCursor cursor, Login login) {
    int name = cursor.peek(1).is("=") ? 2 : 1;
    Optional<Source.Kind> kind =
        cursor.at("ENGINE") && cursor.peek(name).isName()
            ? Source.Kind.named(cursor.peek(name).text())
            : Optional.empty();
    kind.ifPresent(
        found -> {
          OutsideTables.requirePrivilege(
              found, changes.cluster().catalog().accounts().rights(login));
          cursor.reset(cursor.mark() + name + 1);
        });
    return kind;
  }

  /** Gives a database exactly the tables of a listing. */
  static void fill(CatalogDraft draft, String database, Map<String, Table> listing) {
    Map<String, Table> known = draft.catalog().database(database).tables();
    Sets.difference(known.keySet(), listing.keySet()).forEach(name -> draft.remove(database, name));
    listing.forEach(
        (name, table) -> {
          Table old = known.get(name);
          if (old == null || !old.definition().equals(table.definition())) {
            draft.put(table.emptied(draft.newOutsideId()));
          }
        });
  }

  /** On the leading master, has each outside database follow its server. */
  public void refresh() {
    for (Database database : changes.cluster().catalog().databases().values()) {
      Source source = database.source();
      try {
        if (source != null && !changes.cluster().follows()) {
          Map<String, Table> listing = outside.listing(source, database.name());
          changes.commit(
              draft -> {
                Database current = draft.catalog().databases().get(database.name());
                if (current != null && source.equals(current.source())) {
                  fill(draft, database.name(), listing);
                }
              });
        }
      } catch (WeftException failure) {
        LOG.warn(
            "The database {} keeps the tables that it had. {}",
            database.name(),
            failure.getMessage());
      }
    }
  }
}
