package dev.weft.master.access;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Names;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.access.Scope;

/** Resolves the names in a statement to the scopes whose grants it needs. */
public final class Scopes {
  private Scopes() {}

  static Scope database(String name, Catalog catalog) {
    return Scope.of(Names.find(name, catalog.databases()).map(Database::name).orElse(name));
  }

  /** The scope of an existing table or view, whose name may be written in another case. */
  public static Scope existing(ObjectName written, Catalog catalog) {
    return created(written.find(catalog).orElse(written), catalog);
  }

  /** The scope of a table or view that will be created with exactly this name. */
  static Scope created(ObjectName written, Catalog catalog) {
    return new Scope(database(written.database(), catalog).database(), written.name());
  }
}
