package dev.weft.master.access;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Names;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.access.Scope;

/** What written names stand for, when a statement acts on them. */
public final class Scopes {
  private Scopes() {}

  static Scope database(String name, Catalog catalog) {
    return Scope.of(Names.find(name, catalog.databases()).map(Database::name).orElse(name));
  }

  /** A table or a view that may be spelt in another case. */
  public static Scope existing(ObjectName written, Catalog catalog) {
    return created(written.find(catalog).orElse(written), catalog);
  }

  /** One that will have exactly this name. */
  static Scope created(ObjectName written, Catalog catalog) {
    return new Scope(database(written.database(), catalog).database(), written.name());
  }
}
