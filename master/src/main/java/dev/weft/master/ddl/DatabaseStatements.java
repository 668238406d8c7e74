package dev.weft.master.ddl;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Names;
import dev.weft.plan.lexer.TokenCursor;
import java.util.regex.Pattern;

/** CREATE DATABASE and DROP DATABASE, from after those words. */
record DatabaseStatements(CatalogChanges changes) {
  private static final Pattern RESERVED =
      Pattern.compile("weft_(buckets|staging|scratch|node|system_\\d+)");

  void create(TokenCursor cursor) {
    boolean ifAbsent = cursor.accept("IF", "NOT", "EXISTS");
    String name = ObjectName.checked(cursor.name());
    if (cursor.accept("ENGINE")) {
      cursor.accept("=");
      if (!cursor.accept("Atomic")) {
        throw cursor.error(
            cursor.peek(),
            ErrorCode.NOT_IMPLEMENTED,
            "The database engine " + cursor.peek().text() + " is not supported; leave ENGINE out");
      }
    }
    Definitions.expectEnd(cursor);
    if (Catalog.isSystem(name) || RESERVED.matcher(name).matches()) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, "The name " + name + " is reserved");
    }
    changes.commit(
        draft -> {
          if (!ifAbsent && draft.catalog().databases().containsKey(name)) {
            throw new WeftException(
                ErrorCode.DATABASE_ALREADY_EXISTS, "Database " + name + " already exists");
          }
          draft.addDatabase(name);
        });
  }

  void drop(TokenCursor cursor) {
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    String name = cursor.name();
    cursor.accept("SYNC");
    Definitions.expectEnd(cursor);
    changes.commit(
        draft -> {
          Catalog catalog = draft.catalog();
          if (ifPresent && Names.find(name, catalog.databases()).isEmpty()) {
            return;
          }
          Database database = catalog.database(name);
          if (database.name().equals(Catalog.DEFAULT_DATABASE)) {
            throw new WeftException(
                ErrorCode.BAD_ARGUMENTS,
                "The database default cannot be dropped, since sessions start in it");
          }
          draft.removeDatabase(database);
        });
  }
}
