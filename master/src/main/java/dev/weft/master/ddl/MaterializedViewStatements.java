package dev.weft.master.ddl;

import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Aliases;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.FedView;
import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Schedule;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.TableDefinition;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** CREATE MATERIALIZED VIEW, and the end of a refresh. */
public record MaterializedViewStatements(
    CatalogChanges changes, TableStatements tables, ViewColumns columns) {
  void create(EmbeddedDdl.CreateMaterializedView statement, SessionState session) {
    EmbeddedDdl.Refresh refresh = statement.refresh();
    if (refresh == null && session.settings().meanStandard()) {
      throw statement
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "A materialized view that inserts feed is written in ClickHouse's dialect: SET sql_dialect = 'clickhouse', or give it a REFRESH clause");
    }
    if (statement.populate() && (statement.target() != null || refresh != null)) {
      throw statement
          .span()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "POPULATE goes with neither TO nor REFRESH; fill the table with INSERT ... SELECT");
    }
    if (statement.definer() != null && !statement.definer().equals(session.user())) {
      throw statement
          .span()
          .error(ErrorCode.NOT_IMPLEMENTED, "A view's DEFINER can only be the user who makes it");
    }
    if (statement.target() != null && !statement.definition().clauses().isEmpty()) {
      throw statement
          .definition()
          .span()
          .error(ErrorCode.BAD_ARGUMENTS, "A view with TO has no engine of its own");
    }
    ViewStatements.requireNoSource(statement.query().query());
    ObjectName written = ObjectName.of(statement.name(), session.database());
    changes.commit(
        draft -> {
          ObjectName name = written.forCreating(draft.catalog());
          if (!statement.adopts()
              && !TableStatements.goesAhead(statement.onConflict(), name, draft.catalog())) {
            return;
          }
          if (!statement.adopts()) {
            TableStatements.vacate(draft, name, session);
          }
          List<Field> fields =
              columns.of(
                  statement.query().query(),
                  session.with(Settings.USE_MPP_ENGINE, "1"),
                  draft.catalog());
          ObjectName target =
              statement.target() == null
                  ? null
                  : Aliases.follow(
                          ObjectName.of(statement.target(), session.database())
                              .resolve(draft.catalog()),
                          draft.catalog())
                      .getLast();
          Table storage;
          if (target != null) {
            storage = plainTable(target, draft.catalog());
            draft.put(name.database(), Aliases.view(name.name(), storage.fields(), target));
          } else if (statement.adopts()) {
            storage = plainTable(name, draft.catalog());
          } else {
            storage =
                tables.build(
                    draft,
                    name,
                    withColumns(statement.definition(), fields),
                    Optional.empty(),
                    session);
            draft.put(storage);
          }
          draft.derive(
              name,
              new MaterializedView(
                  session.user(),
                  target,
                  filled(fields, storage),
                  statement.queryText(),
                  session.settings().get(Settings.SQL_DIALECT),
                  session.database(),
                  refresh == null
                      ? null
                      : schedule(refresh, statement.empty(), draft, session.database())));
          if (refresh == null && !statement.adopts()) {
            checkFeeding(statement, storage, session, draft.catalog());
          }
        });
  }

  /** A table that is no view's or dictionary's own. */
  static Table plainTable(ObjectName name, Catalog catalog) {
    Table table = name.table(catalog).requireOwn();
    name.derivation(catalog)
        .ifPresent(
            derivation -> {
              throw new WeftException(
                  ErrorCode.BAD_ARGUMENTS,
                  name + " is a " + derivation.label() + ", not a plain table");
            });
    return table;
  }

  private static TableDefinition withColumns(TableDefinition definition, List<Field> fields) {
    if (!definition.elements().isEmpty()) {
      return definition;
    }
    String columns =
        fields.stream()
            .map(
                field ->
                    SqlText.identifier(field.name())
                        + " "
                        + (CarriedValues.is(field.type())
                                ? field.type().bare()
                                : ClickHouseForm.type(field.type()))
                            .sql())
            .collect(Collectors.joining(", "));
    return new TableDefinition(
        definition.span(), List.copyOf(Parser.columns(columns)), definition.clauses());
  }

  /** As in ClickHouse, the query's columns find the table's by their names. */
  private static List<String> filled(List<Field> fields, Table storage) {
    List<String> names = new ArrayList<>();
    for (Field field : fields) {
      if (names.contains(field.name())
          || storage.columns().stream()
              .noneMatch(
                  column ->
                      column.name().equals(field.name())
                          && column.kind() != TableColumn.Kind.ALIAS
                          && column.kind() != TableColumn.Kind.MATERIALIZED)) {
        throw new WeftException(
            ErrorCode.UNKNOWN_IDENTIFIER,
            "The query's column %s has no column of its own in %s; give it an alias"
                .formatted(field.name(), storage.shownName()));
      }
      names.add(field.name());
    }
    return names;
  }

  private static Schedule schedule(
      EmbeddedDdl.Refresh refresh, boolean empty, CatalogDraft draft, String database) {
    List<ObjectName> dependencies =
        refresh.dependencies().stream().map(name -> ObjectName.of(name, database)).toList();
    for (ObjectName dependency : dependencies) {
      if (dependency.derivation(draft.catalog()).map(Derivation::schedule).isEmpty()) {
        throw new WeftException(
            ErrorCode.UNKNOWN_TABLE,
            "DEPENDS ON names " + dependency + ", which is no refreshable view");
      }
    }
    return new Schedule(
        draft.newTableId(),
        refresh.aligned(),
        refresh.months(),
        refresh.seconds(),
        refresh.offsetSeconds(),
        dependencies,
        refresh.append(),
        empty ? Instant.now().toEpochMilli() : 0);
  }

  /** The old rows are not kept in the trash, which every refresh would fill. */
  public static void swap(MasterRequest.Swap request, CatalogChanges changes) {
    changes.commit(
        draft -> {
          Catalog catalog = draft.catalog();
          Table target = catalog.table(request.targetId()).orElse(null);
          Table filled = catalog.table(request.filledId()).orElse(null);
          if (target == null
              || filled == null
              || !target.definition().equals(filled.definition())
              || !filled.amendments().isEmpty()) {
            throw new WeftException(
                ErrorCode.ABORTED, "The table was changed or dropped during its refresh");
          }
          catalog
              .accounts()
              .rights(request.session().login())
              .require(
                  new Scope(target.database(), target.name()), Privilege.INSERT, Privilege.DROP);
          draft.remove(filled.database(), filled.name());
          draft.put(filled.renamed(target.database(), target.name()));
        });
  }

  private static void checkFeeding(
      EmbeddedDdl.CreateMaterializedView statement,
      Table storage,
      SessionState session,
      Catalog catalog) {
    if (statement.target() != null) {
      catalog
          .accounts()
          .rights(session.login())
          .require(new Scope(storage.database(), storage.name()), Privilege.INSERT);
    }
    ObjectName name =
        FedView.source(statement.query().query(), session.database(), catalog).orElse(null);
    if (name == null) {
      return;
    }
    if (Catalog.isSystem(name.database())
        || name.view(catalog).isPresent()
        || !name.table(catalog).hasBuckets()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The query begins with %s, which takes no inserts that could feed a view. Begin it with a table, or give the view a REFRESH clause"
              .formatted(name));
    }
    Set<ObjectName> reached = new HashSet<>();
    Deque<ObjectName> next =
        new ArrayDeque<>(List.of(new ObjectName(storage.database(), storage.name())));
    while (!next.isEmpty()) {
      ObjectName table = next.remove();
      if (reached.add(table) && table.taken(catalog) && table.view(catalog).isEmpty()) {
        FedView.of(table.table(catalog), catalog)
            .forEach(fed -> next.add(fed.view().storage(fed.name())));
      }
    }
    if (reached.contains(name)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "The view would feed " + name + " with its own rows");
    }
  }
}
