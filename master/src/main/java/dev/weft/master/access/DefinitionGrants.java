package dev.weft.master.access;

import static dev.weft.catalog.access.Privilege.ALTER;
import static dev.weft.catalog.access.Privilege.CREATE;
import static dev.weft.catalog.access.Privilege.DELETE;
import static dev.weft.catalog.access.Privilege.DROP;
import static dev.weft.catalog.access.Privilege.INSERT;
import static dev.weft.catalog.access.Privilege.SELECT;
import static dev.weft.catalog.access.Privilege.UPDATE;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.lexer.TokenCursor;
import java.util.stream.Stream;

/**
 * Checks, before a statement is carried out, that its user may change what it names. One of a form
 * that is not listed here needs every privilege on tables.
 */
public final class DefinitionGrants {
  private final TokenCursor cursor;
  private final String database;
  private final Catalog catalog;
  private final Rights rights;

  private DefinitionGrants(String sql, SessionState session, Catalog catalog) {
    this.cursor = new TokenCursor(sql, session.settings().get(Settings.SQL_DIALECT));
    this.database = session.database();
    this.catalog = catalog;
    this.rights = catalog.accounts().rights(session.login());
  }

  public static void check(String sql, SessionState session, Catalog catalog) {
    DefinitionGrants grants = new DefinitionGrants(sql, session, catalog);
    if (!onTables().allMatch(privilege -> grants.rights.has(privilege, Scope.ALL))) {
      grants.check();
    }
  }

  private static Stream<Privilege> onTables() {
    return Stream.of(Privilege.values()).filter(Privilege::concernsTables);
  }

  private void check() {
    if (cursor.accept("CREATE", "DATABASE") || cursor.accept("CREATE", "SCHEMA")) {
      cursor.accept("IF", "NOT", "EXISTS");
      rights.require(Scope.of(cursor.name()), CREATE);
    } else if (cursor.accept("CREATE", "TABLE") || cursor.accept("CREATE", "VIEW")) {
      create(CREATE);
    } else if (cursor.accept("CREATE", "OR", "REPLACE", "TABLE")
        || cursor.accept("CREATE", "OR", "REPLACE", "VIEW")) {
      create(CREATE, DROP);
    } else if (cursor.accept("DROP", "DATABASE") || cursor.accept("DROP", "SCHEMA")) {
      cursor.accept("IF", "EXISTS");
      rights.require(Scopes.database(cursor.name(), catalog), DROP);
    } else if (cursor.accept("DROP", "TABLE")
        || cursor.accept("DROP", "VIEW")
        || cursor.accept("TRUNCATE", "TABLE")
        || cursor.accept("TRUNCATE")) {
      cursor.accept("IF", "EXISTS");
      each(DROP);
    } else if (cursor.accept("UNDROP", "TABLE")) {
      ObjectName dropped = name();
      rights.require(new Scope(dropped.database(), dropped.name()), DROP, SELECT);
      rights.require(
          Scopes.created(cursor.accept("AS") ? name() : dropped, catalog), CREATE, INSERT);
    } else if (cursor.accept("RENAME", "TABLE")) {
      do {
        Scope from = existing();
        cursor.expect("TO");
        rename(from);
      } while (cursor.accept(","));
    } else if (cursor.accept("ALTER", "TABLE")) {
      alter(existing());
    } else if (cursor.accept("DELETE", "FROM")) {
      each(DELETE, SELECT);
    } else if (cursor.accept("UPDATE")) {
      each(UPDATE, SELECT);
    } else if (cursor.accept("OPTIMIZE", "TABLE")) {
      each(ALTER);
    } else if (cursor.accept("ANALYZE", "TABLE")) {
      each(SELECT);
    } else {
      rights.require(Scope.ALL, onTables().toArray(Privilege[]::new));
    }
  }

  /** A view's query is checked as it is planned. */
  private void create(Privilege... privileges) {
    boolean table = cursor.previous().is("TABLE");
    cursor.accept("IF", "NOT", "EXISTS");
    rights.require(Scopes.created(name(), catalog), privileges);
    if (table && (cursor.accept("AS") || cursor.accept("LIKE") || cursor.accept("(", "LIKE"))) {
      rights.require(existing(), SELECT);
    }
  }

  /** An expression over rows can tell their values in an error, so it needs SELECT. */
  private void alter(Scope table) {
    if (cursor.accept("DELETE")) {
      rights.require(table, DELETE, SELECT);
    } else if (cursor.accept("UPDATE")) {
      rights.require(table, UPDATE, SELECT);
    } else if (cursor.accept("ACCEPT", "LOSS")) {
      rights.require(table, ALTER, DELETE);
    } else if (cursor.accept("RENAME", "TO")) {
      rename(table);
    } else {
      rights.require(table, ALTER, SELECT);
    }
  }

  /** The rows come under the grants of the new name. */
  private void rename(Scope from) {
    rights.require(from, DROP, SELECT);
    rights.require(Scopes.created(name(), catalog), CREATE, INSERT);
  }

  private void each(Privilege... privileges) {
    do {
      rights.require(existing(), privileges);
    } while (cursor.accept(","));
  }

  private Scope existing() {
    return Scopes.existing(name(), catalog);
  }

  private ObjectName name() {
    return ObjectName.parse(cursor, database);
  }
}
