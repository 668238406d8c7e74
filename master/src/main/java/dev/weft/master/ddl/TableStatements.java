package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.View;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.TokenCursor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The statements that make, name and remove whole tables, each from after its first words. */
record TableStatements(
    CatalogChanges changes,
    ScratchTables scratch,
    ExpressionChecker confinement,
    OutsideStatements outside) {
  void create(TokenCursor cursor, boolean orReplace, SessionState session) {
    String database = session.database();
    OnNameConflict whenTaken = OnNameConflict.parse(cursor, orReplace);
    ObjectName written = ObjectName.parse(cursor, database);
    if (outside.createTable(cursor, written, whenTaken, session.login())) {
      return;
    }
    Optional<ObjectName> model = model(cursor, database);
    Phrase rest = Phrase.rest(cursor);
    TableClauses clauses = TableClauses.parse(rest);
    confinement.check(rest);
    if (model.isEmpty() && !rest.has(0, "(")) {
      throw rest.error(
          0, ErrorCode.SYNTAX_ERROR, "Syntax error: expected the table's columns in brackets");
    }
    changes.commit(
        draft -> {
          Catalog catalog = draft.catalog();
          ObjectName name = written.forCreating(catalog);
          if (!whenTaken.goesAhead(name, catalog)) {
            return;
          }
          Optional<Table> copied = model.map(other -> other.table(catalog).requireOwn());
          TableShape shape =
              copied
                  .map(other -> scratch.createLike(name, other, clauses.forClickHouse()))
                  .orElseGet(() -> scratch.create(name, clauses.forClickHouse()));
          Distribution distribution =
              Distributions.choose(
                  clauses,
                  shape,
                  copied.filter(_ -> !clauses.namesEngine()).map(Table::distribution),
                  catalog.activeNodes().size());
          Trash.put(draft, name, Trash.keeping(session));
          draft.put(shape.toTable(draft.newTableId(), name, distribution, List.of()));
        });
  }

  /** Takes {@code AS table}, but leaves a query or a table function to be refused. */
  private static Optional<ObjectName> model(TokenCursor cursor, String database) {
    boolean named =
        cursor.peek(1).isName()
            && !cursor.peek(1).is("SELECT")
            && !cursor.peek(1).is("WITH")
            && !cursor.peek(2).is("(");
    return named && (cursor.accept("AS") || cursor.accept("LIKE"))
        ? Optional.of(ObjectName.parse(cursor, database))
        : Optional.empty();
  }

  /** As in ClickHouse, DROP TABLE also drops a view. All the names go, or none. */
  void drop(TokenCursor cursor, boolean onlyViews, SessionState session) {
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    List<ObjectName> names = new ArrayList<>();
    do {
      names.add(ObjectName.parse(cursor, session.database()));
    } while (cursor.accept(","));
    Duration keeping = Trash.keeping(cursor, session);
    Definitions.expectEnd(cursor);
    changes.commit(
        draft -> {
          Catalog catalog = draft.catalog();
          for (ObjectName written : names) {
            if (ifPresent && written.find(catalog).isEmpty()) {
              continue;
            }
            ObjectName name = written.resolve(catalog);
            if (onlyViews && name.view(catalog).isEmpty()) {
              throw new WeftException(ErrorCode.BAD_ARGUMENTS, name + " is a table, not a view");
            }
            Trash.put(draft, name, keeping);
            draft.remove(name.database(), name.name());
          }
        });
  }

  void undrop(TokenCursor cursor, String database) {
    ObjectName dropped = ObjectName.parse(cursor, database);
    ObjectName wanted = cursor.accept("AS") ? ObjectName.parse(cursor, database) : dropped;
    Definitions.expectEnd(cursor);
    changes.commit(draft -> Trash.undrop(draft, dropped, wanted));
  }

  /** A new id makes it one step for the whole cluster. */
  void truncate(TokenCursor cursor, SessionState session) {
    cursor.accept("TABLE");
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    ObjectName name = ObjectName.parse(cursor, session.database());
    Duration keeping = Trash.keeping(cursor, session);
    Definitions.expectEnd(cursor);
    changes.commit(
        draft -> {
          Catalog catalog = draft.catalog();
          if (!ifPresent || name.find(catalog).isPresent()) {
            Table table = name.table(catalog).requireOwn();
            Trash.put(draft, List.of(table), keeping);
            draft.put(table.emptied(draft.newTableId()));
          }
        });
  }

  /** The renames happen in order and in one version, so three of them swap two tables. */
  void rename(TokenCursor cursor, String database) {
    List<Consumer<CatalogDraft>> renames = new ArrayList<>();
    do {
      ObjectName from = ObjectName.parse(cursor, database);
      cursor.expect("TO");
      ObjectName to = ObjectName.parse(cursor, database);
      renames.add(draft -> rename(draft, from, to));
    } while (cursor.accept(","));
    Definitions.expectEnd(cursor);
    changes.commit(draft -> renames.forEach(rename -> rename.accept(draft)));
  }

  static void rename(CatalogDraft draft, ObjectName written, ObjectName wanted) {
    Catalog catalog = draft.catalog();
    ObjectName from = written.resolve(catalog);
    ObjectName to = wanted.forCreating(catalog);
    if (to.taken(catalog)) {
      throw to.alreadyExists();
    }
    draft.remove(from.database(), from.name());
    from.view(catalog)
        .ifPresentOrElse(
            view ->
                draft.put(
                    to.database(),
                    new View(
                        to.name(), view.columns(), view.sql(), view.dialect(), view.database())),
            () -> draft.put(from.table(catalog).renamed(to.database(), to.name())));
  }
}
