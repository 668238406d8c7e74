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
import dev.weft.sql.tree.AccountDdl;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import java.util.stream.Stream;

/**
 * Checks, before a statement is carried out, that its user may change what it names. One of a form
 * that is not listed here needs every privilege on tables.
 */
public record DefinitionGrants(Rights rights, String database, Catalog catalog) {
  public void check(Ddl statement) {
    switch (statement) {
      case Ddl.CreateDatabase create -> rights.require(Scope.of(create.name()), CREATE);
      case Ddl.CreateTable create -> {
        create(create.name(), create.onConflict());
        if (create.model() != null) {
          rights.require(existing(create.model()), SELECT);
        }
      }
      // A view's query is checked as it is planned.
      case Ddl.CreateView create -> create(create.name(), create.onConflict());
      case Ddl.Drop drop ->
          drop.names()
              .forEach(
                  name ->
                      rights.require(
                          drop.kind() == Ddl.ObjectKind.DATABASE
                              ? Scopes.database(name.last(), catalog)
                              : existing(name),
                          DROP));
      case Ddl.Truncate truncate -> rights.require(existing(truncate.table()), DROP);
      case Ddl.Undrop undrop ->
          move(
              new Scope(undrop.dropped().databaseOr(database), undrop.dropped().last()),
              undrop.wanted());
      case Ddl.Rename rename ->
          rename.renamings().forEach(renaming -> move(existing(renaming.from()), renaming.to()));
      // An expression over rows can tell their values in an error, so it needs SELECT.
      case Ddl.Alter alter -> rights.require(existing(alter.table()), ALTER, SELECT);
      case Ddl.Mutation mutation ->
          rights.require(
              existing(mutation.table()),
              mutation.assignments().isEmpty() ? DELETE : UPDATE,
              SELECT);
      case Ddl.AcceptLoss loss -> rights.require(existing(loss.table()), ALTER, DELETE);
      case Ddl.Optimize optimize -> rights.require(existing(optimize.table()), ALTER);
      case Ddl.Analyze analyze ->
          analyze.tables().forEach(name -> rights.require(existing(name), SELECT));
      case AccountDdl _,
          Ddl.Backup _,
          Ddl.Restore _,
          Ddl.ChangeNode _,
          Ddl.ChangeResourceGroup _,
          Ddl.EmptyTrash _,
          Ddl.Opaque _ ->
          rights.require(
              Scope.ALL,
              Stream.of(Privilege.values())
                  .filter(Privilege::concernsTables)
                  .toArray(Privilege[]::new));
    }
  }

  private void create(Expression.Name name, Ddl.OnConflict onConflict) {
    rights.require(
        created(name),
        onConflict == Ddl.OnConflict.REPLACE
            ? new Privilege[] {CREATE, DROP}
            : new Privilege[] {CREATE});
  }

  /** The rows come under the grants of the new name. */
  private void move(Scope from, Expression.Name to) {
    rights.require(from, DROP, SELECT);
    rights.require(created(to), CREATE, INSERT);
  }

  private Scope existing(Expression.Name name) {
    return Scopes.existing(ObjectName.of(name, database), catalog);
  }

  private Scope created(Expression.Name name) {
    return Scopes.created(ObjectName.of(name, database), catalog);
  }
}
