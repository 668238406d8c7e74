package dev.weft.master.ddl;

import dev.weft.block.collation.Collation;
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
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.TableClause;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** CREATE DATABASE and DROP DATABASE. */
record DatabaseStatements(CatalogChanges changes, OutsideStatements outside) {
  private static final Pattern RESERVED =
      Pattern.compile("weft_(buckets|staging|scratch|node|dictionaries|history|system_\\d+)");

  void create(Ddl.CreateDatabase statement, Login login) {
    String name = ObjectName.checked(statement.name());
    Source source = statement.engine() == null ? null : source(statement.engine(), login);
    if (Catalog.isSystem(name) || RESERVED.matcher(name).matches()) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, "The name " + name + " is reserved");
    }
    Map<String, Table> listing =
        source == null ? Map.of() : outside.outside().listing(source, name);
    changes.commit(
        draft -> {
          if (!draft.catalog().databases().containsKey(name)) {
            draft.addDatabase(
                name, source, Objects.requireNonNullElse(statement.collation(), Collation.SERVER));
            OutsideStatements.fill(draft, name, listing);
          } else if (!statement.ifAbsent()) {
            throw new WeftException(
                ErrorCode.DATABASE_ALREADY_EXISTS, "Database " + name + " already exists");
          }
        });
  }

  private @Nullable Source source(TableClause.Engine engine, Login login) {
    // These differ only in how ClickHouse keeps and copies definitions, which here is the catalog's
    // job.
    if (engine.name().last().matches("(?i)Atomic|Ordinary|Memory|Replicated|Shared")) {
      return null;
    }
    return Source.ofDatabase(
        outside
            .kind(engine, login)
            .orElseThrow(
                () ->
                    engine
                        .name()
                        .span()
                        .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "The database engine "
                                + engine.name().last()
                                + " is not supported; use MySQL or PostgreSQL, or leave ENGINE out")),
        Source.arguments(engine.arguments()));
  }

  void drop(Ddl.Drop statement, SessionState session) {
    String name = statement.names().getFirst().last();
    Duration keeping = Trash.keeping(statement.sync(), session);
    changes.commit(
        draft -> {
          Catalog catalog = draft.catalog();
          if (statement.ifPresent() && Names.find(name, catalog.databases()).isEmpty()) {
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
