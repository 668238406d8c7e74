package dev.weft.master.ddl;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.sql.lexer.TokenCursor;

/** What a CREATE does if its name is in use. */
enum OnNameConflict {
  FAIL,
  KEEP,
  REPLACE;

  /** Takes any IF NOT EXISTS. */
  static OnNameConflict parse(TokenCursor cursor, boolean orReplace) {
    if (orReplace) {
      if (cursor.at("IF", "NOT", "EXISTS")) {
        throw cursor.unexpected("a name after OR REPLACE");
      }
      return REPLACE;
    }
    return cursor.accept("IF", "NOT", "EXISTS") ? KEEP : FAIL;
  }

  boolean goesAhead(ObjectName name, Catalog catalog) {
    boolean taken = name.taken(catalog);
    if (taken && this == FAIL) {
      throw name.alreadyExists();
    }
    return !taken || this == REPLACE;
  }
}
