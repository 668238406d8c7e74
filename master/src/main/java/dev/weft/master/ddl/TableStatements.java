package dev.weft.master.ddl;

import static com.google.common.base.Preconditions.checkArgument;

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
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.TableDefinition;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The statements that make, name and remove whole tables. */
record TableStatements(
    CatalogChanges changes,
    ScratchTables scratch,
    ExpressionChecker confinement,
    OutsideStatements outside) {
  void create(Ddl.CreateTable statement, SessionState session) {
    checkArgument(statement.query() == null, "The initiator fills a table from a query");
    ObjectName written = ObjectName.of(statement.name(), session.database());
    if (outside.createTable(statement, written, session.login())) {
      return;
    }
    Optional<ObjectName> model =
        Optional.ofNullable(statement.model()).map(name -> ObjectName.of(name, session.database()));
    TableDefinition definition = statement.definition();
    TableClauses clauses = TableClauses.of(definition);
    confinement.check(definition);
    if (model.isEmpty() && definition.elements().isEmpty()) {
      throw definition
          .span()
          .error(ErrorCode.SYNTAX_ERROR, "Syntax error: expected the table's columns in brackets");
    }
    changes.commit(
        draft -> {
          Catalog catalog = draft.catalog();
          ObjectName name = written.forCreating(catalog);
          if (!goesAhead(statement.onConflict(), name, catalog)) {
            return;
          }
          Optional<Table> copied = model.map(other -> other.table(catalog).requireOwn());
          TableShape shape =
              copied
                  .map(other -> scratch.createLike(name, other, clauses.forClickHouse()))
                  .orElseGet(() -> scratch.create(name, clauses.forClickHouse()));
          int usual = Distributions.usualBuckets(catalog);
          Distribution distribution =
              Distributions.choose(
                  clauses,
                  shape,
                  copied.filter(_ -> !clauses.namesEngine()).map(Table::distribution),
                  usual);
          Trash.put(draft, name, Trash.keeping(false, session));
          boolean grows =
              clauses.buckets().isEmpty()
                  && distribution.buckets() > 1
                  && copied
                      .filter(_ -> !clauses.namesEngine() && clauses.distribution().isEmpty())
                      .map(Table::grows)
                      .orElse(true);
          draft.put(
              shape.toTable(draft.newTableId(), name, distribution, List.of()).withGrowth(grows));
        });
  }

  /**
   * Whether a CREATE of this name is to be carried out. It throws if the name is in use and the
   * statement does not allow for that.
   */
  static boolean goesAhead(Ddl.OnConflict onConflict, ObjectName name, Catalog catalog) {
    boolean taken = name.taken(catalog);
    if (taken && onConflict == Ddl.OnConflict.FAIL) {
      throw name.alreadyExists();
    }
    return !taken || onConflict == Ddl.OnConflict.REPLACE;
  }

  /** As in ClickHouse, DROP TABLE also drops a view. All the names go, or none. */
  void drop(Ddl.Drop statement, SessionState session) {
    List<ObjectName> names =
        statement.names().stream().map(name -> ObjectName.of(name, session.database())).toList();
    Duration keeping = Trash.keeping(statement.sync(), session);
    changes.commit(
        draft -> {
          Catalog catalog = draft.catalog();
          for (ObjectName written : names) {
            if (statement.ifPresent() && written.find(catalog).isEmpty()) {
              continue;
            }
            ObjectName name = written.resolve(catalog);
            if (statement.kind() == Ddl.ObjectKind.VIEW && name.view(catalog).isEmpty()) {
              throw new WeftException(ErrorCode.BAD_ARGUMENTS, name + " is a table, not a view");
            }
            Trash.put(draft, name, keeping);
            draft.remove(name.database(), name.name());
          }
        });
  }

  void undrop(Ddl.Undrop statement, String database) {
    changes.commit(
        draft ->
            Trash.undrop(
                draft,
                ObjectName.of(statement.dropped(), database),
                ObjectName.of(statement.wanted(), database)));
  }

  /** A new id makes it one step for the whole cluster. */
  void truncate(Ddl.Truncate statement, SessionState session) {
    ObjectName name = ObjectName.of(statement.table(), session.database());
    Duration keeping = Trash.keeping(statement.sync(), session);
    changes.commit(
        draft -> {
          Catalog catalog = draft.catalog();
          if (!statement.ifPresent() || name.find(catalog).isPresent()) {
            Table table = name.table(catalog).requireOwn();
            Trash.put(draft, List.of(table), keeping);
            draft.put(table.emptied(draft.newTableId()));
          }
        });
  }

  /** The renames happen in order and in one version, so three of them swap two tables. */
  void rename(Ddl.Rename statement, String database) {
    changes.commit(
        draft ->
            statement
                .renamings()
                .forEach(
                    each ->
                        rename(
                            draft,
                            ObjectName.of(each.from(), database),
                            ObjectName.of(each.to(), database))));
  }

  private static void rename(CatalogDraft draft, ObjectName written, ObjectName wanted) {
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
