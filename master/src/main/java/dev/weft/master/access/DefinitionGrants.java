package dev.weft.master.access;

import static dev.weft.catalog.access.Privilege.ALTER;
import static dev.weft.catalog.access.Privilege.CREATE;
import static dev.weft.catalog.access.Privilege.DELETE;
import static dev.weft.catalog.access.Privilege.DROP;
import static dev.weft.catalog.access.Privilege.INSERT;
import static dev.weft.catalog.access.Privilege.SELECT;
import static dev.weft.catalog.access.Privilege.UPDATE;

import dev.weft.catalog.Aliases;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.sql.tree.AccountDdl;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Expression;
import java.util.stream.Stream;

/**
 * Checks, before a statement is carried out, that its user may change what it names. One of a form
 * that is not listed here needs every privilege on tables.
 */
public record DefinitionGrants(Rights rights, String database, Catalog catalog) {
  /** What it takes to replace a table's rows by those of one like it. */
  private static final Privilege[] REFRESHING = {SELECT, INSERT, DROP};

  public void check(Ddl statement) {
    switch (statement) {
      case Ddl.CreateDatabase create -> rights.require(Scope.of(create.name()), CREATE);
      case Ddl.CreateTable create -> {
        create(create.name(), create.onConflict());
        if (create.model() != null) {
          Aliases.follow(ObjectName.of(create.model(), database), catalog)
              .forEach(model -> rights.require(Scopes.existing(model, catalog), SELECT));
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
      case Ddl.Truncate truncate -> change(truncate.table(), DROP);
      case Ddl.Undrop undrop ->
          move(
              new Scope(undrop.dropped().databaseOr(database), undrop.dropped().last()),
              undrop.wanted());
      case Ddl.Rename rename ->
          rename.renamings().forEach(renaming -> move(existing(renaming.from()), renaming.to()));
      // An expression over rows can tell their values in an error, so it needs SELECT.
      case Ddl.Alter alter -> change(alter.table(), ALTER, SELECT);
      case Ddl.Mutation mutation ->
          change(mutation.table(), mutation.assignments().isEmpty() ? DELETE : UPDATE, SELECT);
      case Ddl.AcceptLoss loss -> rights.require(existing(loss.table()), ALTER, DELETE);
      case Ddl.Optimize optimize when optimize.removesRows() ->
          rights.require(existing(optimize.table()), ALTER, DELETE);
      case Ddl.Optimize optimize -> rights.require(existing(optimize.table()), ALTER);
      case Ddl.Analyze analyze ->
          analyze.tables().forEach(name -> rights.require(existing(name), SELECT));
      case EmbeddedDdl.CreateMaterializedView create -> {
        create(create.name(), create.onConflict());
        Scope storage =
            create.target() == null
                ? created(create.name())
                : Scopes.existing(
                    Aliases.follow(ObjectName.of(create.target(), database), catalog).getLast(),
                    catalog);
        rights.require(
            storage,
            create.target() == null || (create.refresh() != null && !create.refresh().append())
                ? REFRESHING
                : new Privilege[] {INSERT});
      }
      case EmbeddedDdl.CreateDictionary create -> {
        create(create.name(), create.onConflict());
        rights.require(created(create.name()), REFRESHING);
      }
      // Every user's statements can call a function.
      case EmbeddedDdl.CreateFunction create ->
          rights.require(
              Scope.ALL,
              create.onConflict() == Ddl.OnConflict.REPLACE
                  ? new Privilege[] {CREATE, DROP}
                  : new Privilege[] {CREATE});
      case EmbeddedDdl.DropFunction _ -> rights.require(Scope.ALL, DROP);
      case EmbeddedDdl.Exchange exchange ->
          exchange
              .pairs()
              .forEach(
                  pair ->
                      Stream.of(pair.from(), pair.to())
                          .forEach(
                              name ->
                                  rights.require(existing(name), DROP, SELECT, CREATE, INSERT)));
      case EmbeddedDdl.CreateIndex create -> rights.require(existing(create.table()), ALTER);
      case EmbeddedDdl.DropIndex _,
          EmbeddedDdl.Temporary _,
          AccountDdl _,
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

  /** No grant lets a statement change a dictionary's rows. */
  private void change(Expression.Name table, Privilege... privileges) {
    rights.require(existing(table), privileges);
    ObjectName.of(table, database)
        .find(catalog)
        .ifPresent(name -> Dictionary.requireNone(name, catalog));
  }
}
