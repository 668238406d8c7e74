package dev.weft.master.ddl;

import static com.google.common.base.Preconditions.checkArgument;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Aliases;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableText;
import dev.weft.catalog.View;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.access.TemporaryDatabases;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.TableDefinition;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The statements that make, name and remove whole tables. */
record TableStatements(
    CatalogChanges changes,
    ScratchTables scratch,
    ExpressionChecker confinement,
    OutsideStatements outside,
    MySqlFormulas formulas) {
  void create(Ddl.CreateTable statement, SessionState session) {
    checkArgument(statement.query() == null, "The initiator fills a table from a query");
    ObjectName written = ObjectName.of(statement.name(), session.database());
    if (outside.createTable(statement, written, session.login())) {
      return;
    }
    Optional<ObjectName> model =
        Optional.ofNullable(statement.model()).map(name -> ObjectName.of(name, session.database()));
    TableDefinition definition = statement.definition();
    changes.commit(
        draft -> {
          ObjectName name = written.forCreating(draft.catalog());
          if (!goesAhead(statement.onConflict(), name, draft.catalog())) {
            return;
          }
          Optional<Table> copied =
              model.map(other -> other.table(Aliases.resolved(draft.catalog())).requireOwn());
          Optional<Derivation.Alias> alias = AliasTables.of(definition, name, session.database());
          if (alias.isPresent()) {
            ObjectName target = alias.get().target();
            draft
                .catalog()
                .accounts()
                .rights(session.login())
                .require(new Scope(target.database(), target.name()), Privilege.SELECT);
            List<Field> columns =
                definition.elements().isEmpty()
                    ? copied.orElseGet(() -> target.table(draft.catalog())).fields()
                    : build(
                            draft,
                            name,
                            withEngine(definition, TableText.NULL_ENGINE),
                            Optional.empty(),
                            session)
                        .fields();
            AliasTables.requireSameColumns(alias.get(), columns, draft.catalog());
            vacate(draft, name, session);
            draft.put(name.database(), Aliases.view(name.name(), columns, target));
            draft.derive(name, alias.get());
          } else {
            boolean plainTemporary =
                TemporaryDatabases.is(name.database())
                    && copied.isEmpty()
                    && definition.clauses().isEmpty()
                    && !Scripts.hasAnyWord(
                        DdlPrinter.FOR_CLICKHOUSE.print(definition), Set.of("PRIMARY"));
            Table table =
                build(
                    draft,
                    name,
                    plainTemporary ? withEngine(definition, "Memory") : definition,
                    copied,
                    session);
            vacate(draft, name, session);
            draft.put(table);
          }
        });
  }

  private static TableDefinition withEngine(TableDefinition definition, String engine) {
    return new TableDefinition(
        definition.span(),
        definition.elements(),
        Parser.definition("ENGINE = " + engine).clauses());
  }

  /** Frees a name for a CREATE OR REPLACE. */
  static void vacate(CatalogDraft draft, ObjectName name, SessionState session) {
    Trash.put(draft, name, Trash.keeping(false, session));
    draft.remove(name.database(), name.name());
  }

  /** The table that a definition makes in a draft, which does not have it yet. */
  Table build(
      CatalogDraft draft,
      ObjectName name,
      TableDefinition written,
      Optional<Table> model,
      SessionState session) {
    Optional<String> standIn = TableEngines.standIn(written);
    // Such an engine takes only the columns, where a MergeTree would take the keys too.
    Optional<Table> copied = model.filter(_ -> standIn.isEmpty());
    TableDefinition definition =
        TableEngines.translate(
            model.isEmpty() || copied.isPresent()
                ? written
                : new TableDefinition(
                    written.span(),
                    List.copyOf(Parser.definition(model.get().definition()).columns()),
                    written.clauses()),
            session.settings(),
            draft.catalog().storage());
    TableClauses clauses = TableClauses.of(definition);
    definition.settings().forEach(scratch::requireKnown);
    confinement.check(definition);
    if (model.isEmpty() && definition.elements().isEmpty()) {
      throw definition
          .span()
          .error(ErrorCode.SYNTAX_ERROR, "Syntax error: expected the table's columns in brackets");
    }
    TableShape shape =
        copied
            .map(other -> scratch.createLike(name, other, clauses.forClickHouse()))
            .orElseGet(() -> scratch.create(name, clauses.forClickHouse(), session.settings()));
    Optional<Table> inherited = copied.filter(_ -> !clauses.namesEngine());
    Distribution distribution =
        Distributions.choose(
            clauses,
            shape,
            inherited.map(Table::distribution),
            Distributions.usualBuckets(draft.catalog()));
    boolean grows =
        clauses.buckets().isEmpty()
            && distribution.buckets() > 1
            && inherited
                .filter(_ -> clauses.distribution().isEmpty())
                .map(Table::grows)
                .orElse(true);
    Table table =
        shape
            .labelled(standIn.or(() -> inherited.map(Table::engine)).orElse(""))
            .toTable(draft.newTableId(), name, distribution, List.of())
            .withGrowth(grows);
    Table declared =
        model
            .map(other -> MySqlDeclarations.like(table, other, inherited.isPresent()))
            .orElseGet(
                () ->
                    MySqlDeclarations.of(
                        table, written, draft.catalog().database(name.database()).collation()));
    formulas.check(declared, session);
    return declared.laidOut(
        Distributions.collated(distribution, clauses.distribution(), declared), declared.kind());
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
            Derivation derivation = name.derivation(catalog).orElse(null);
            if (statement.kind() == Ddl.ObjectKind.DICTIONARY
                && !(derivation instanceof Dictionary)) {
              throw new WeftException(ErrorCode.BAD_ARGUMENTS, name + " is not a dictionary");
            }
            if (statement.kind() == Ddl.ObjectKind.VIEW
                && !(derivation == null
                    ? name.view(catalog).isPresent()
                    : derivation instanceof MaterializedView)) {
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
    copy(draft, catalog, from, to);
    MySqlDeclarations.followRename(draft, from, to);
  }

  void exchange(EmbeddedDdl.Exchange statement, String database) {
    changes.commit(
        draft ->
            statement
                .pairs()
                .forEach(
                    pair -> {
                      Catalog catalog = draft.catalog();
                      ObjectName first =
                          ObjectName.of(pair.from(), database)
                              .resolve(catalog)
                              .forCreating(catalog);
                      ObjectName second =
                          ObjectName.of(pair.to(), database).resolve(catalog).forCreating(catalog);
                      draft.remove(first.database(), first.name());
                      draft.remove(second.database(), second.name());
                      copy(draft, catalog, first, second);
                      copy(draft, catalog, second, first);
                    }));
  }

  /** Puts what has one name in a catalog into the draft under another. */
  private static void copy(CatalogDraft draft, Catalog catalog, ObjectName from, ObjectName to) {
    from.view(catalog)
        .ifPresentOrElse(
            view ->
                draft.put(
                    to.database(),
                    new View(
                        to.name(), view.columns(), view.sql(), view.dialect(), view.database())),
            () -> draft.put(from.table(catalog).renamed(to.database(), to.name())));
    from.derivation(catalog).ifPresent(derivation -> draft.derive(to, derivation));
  }

  /**
   * An index without a TYPE is none of ClickHouse's, and changes no answer. The initiator has made
   * any other an ALTER TABLE.
   */
  void createIndex(EmbeddedDdl.CreateIndex statement, SessionState session) {
    // Under that setting ClickHouse ignores the whole statement, even if the table is absent.
    boolean ignored = session.settings().isOn("allow_create_index_without_type");
    if (!ignored) {
      var _ =
          ObjectName.of(statement.table(), session.database())
              .resolve(changes.cluster().latestCatalog());
    }
    if (statement.unique() && !session.settings().isOn("create_index_ignore_unique")) {
      throw statement
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "A UNIQUE index is supported only in the dialect mysql, and only on columns");
    }
    if (statement.type() != null
        || !(ignored || session.settings().get(Settings.SQL_DIALECT) == Dialect.MYSQL)) {
      throw statement
          .span()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "CREATE INDEX takes a TYPE, such as minmax; under allow_create_index_without_type = 1 one without is ignored");
    }
  }
}
