package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Names;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.plan.outside.Source;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.trust.Login;
import dev.weft.sql.lexer.TokenCursor;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;

/** CREATE DATABASE and DROP DATABASE, from after those words. */
record DatabaseStatements(CatalogChanges changes, OutsideStatements outside) {
  private static final Pattern RESERVED =
      Pattern.compile("weft_(buckets|staging|scratch|node|system_\\d+)");

  void create(TokenCursor cursor, Login login) {
    boolean ifAbsent = cursor.accept("IF", "NOT", "EXISTS");
    String name = ObjectName.checked(cursor.name());
    Source source =
        outside
            .kind(cursor, login)
            .map(kind -> Source.ofDatabase(kind, Source.arguments(cursor)))
            .orElse(null);
    if (cursor.accept("ENGINE")) {
      cursor.accept("=");
      if (!cursor.accept("Atomic")) {
        throw cursor.error(
            cursor.peek(),
            ErrorCode.NOT_IMPLEMENTED,
            "The database engine "
                + cursor.peek().text()
                + " is not supported; use MySQL or PostgreSQL, or leave ENGINE out");
      }
    }
    Definitions.expectEnd(cursor);
    if (Catalog.isSystem(name) || RESERVED.matcher(name).matches()) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, "The name " + name + " is reserved");
    }
    Map<String, Table> listing =
        source == null ? Map.of() : outside.outside().listing(source, name);
    changes.commit(
        draft -> {
          if (!draft.catalog().databases().containsKey(name)) {
            draft.addDatabase(name, source);
            OutsideStatements.fill(draft, name, listing);
          } else if (!ifAbsent) {
            throw new WeftException(
                ErrorCode.DATABASE_ALREADY_EXISTS, "Database " + name + " already exists");
          }
        });
  }

  void drop(TokenCursor cursor, SessionState session) {
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    String name = cursor.name();
    Duration keeping = Trash.keeping(cursor, session);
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
          Trash.put(draft, database.tables().values(), keeping);
          draft.removeDatabase(database);
        });
  }
}
