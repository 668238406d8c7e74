package dev.weft.master.ddl;

import com.google.common.collect.Sets;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Database;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.plan.outside.Source;
import dev.weft.plan.trust.Login;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The CREATE statements whose engine is an outside source, and the upkeep of such databases. */
public record OutsideStatements(CatalogChanges changes, OutsideTables outside) {
  private static final Logger LOG = LoggerFactory.getLogger(OutsideStatements.class);

  /** False, with nothing done, if the table's engine is no outside source. */
  boolean createTable(Ddl.CreateTable statement, ObjectName written, Login login) {
    TableDefinition definition = statement.definition();
    Source source =
        definition
            .clause(TableClause.Engine.class)
            .filter(_ -> statement.model() == null)
            .flatMap(
                engine ->
                    kind(engine, login)
                        .map(kind -> Source.of(kind, Source.arguments(engine.arguments()))))
            .orElse(null);
    if (source == null) {
      return false;
    }
    if (definition.clauses().size() > 1) {
      throw definition.clauses().stream()
          .filter(clause -> !(clause instanceof TableClause.Engine))
          .findFirst()
          .orElse(definition.clauses().getLast())
          .span()
          .error(
              ErrorCode.SYNTAX_ERROR,
              "Syntax error: an outside table has only its columns and one ENGINE");
    }
    List<Field> declared =
        definition.elements().isEmpty() ? List.of() : outside.declared(definition.elements());
    List<Field> fields = outside.columns(source, written.toString(), declared);
    changes.commit(
        draft -> {
          ObjectName name = written.forCreating(draft.catalog());
          if (TableStatements.goesAhead(statement.onConflict(), name, draft.catalog())) {
            draft.remove(name.database(), name.name());
            draft.put(
                OutsideTables.table(
                    draft.newOutsideId(), name.database(), name.name(), source, fields));
          }
        });
    return true;
  }

  /** The kind of outside source that an engine is, if it is one and the user may name it. */
  Optional<Source.Kind> kind(TableClause.Engine engine, Login login) {
    Optional<Source.Kind> kind = Source.Kind.named(engine.name().last());
    kind.ifPresent(
        found ->
            OutsideTables.requirePrivilege(
                found, changes.cluster().catalog().accounts().rights(login)));
    return kind;
  }

  /** Gives a database exactly the tables of a listing. */
  static void fill(CatalogDraft draft, String database, Map<String, Table> listing) {
    Map<String, Table> known = draft.catalog().database(database).tables();
    Sets.difference(known.keySet(), listing.keySet()).forEach(name -> draft.remove(database, name));
    listing.forEach(
        (name, table) -> {
          Table old = known.get(name);
          if (old == null || !old.definition().equals(table.definition())) {
            draft.put(table.emptied(draft.newOutsideId()));
          }
        });
  }

  /** On the leading master, has each outside database follow its server. */
  public void refresh() {
    for (Database database : changes.cluster().catalog().databases().values()) {
      Source source = database.source();
      try {
        if (source != null && !changes.cluster().follows()) {
          Map<String, Table> listing = outside.listing(source, database.name());
          changes.commit(
              draft -> {
                Database current = draft.catalog().databases().get(database.name());
                if (current != null && source.equals(current.source())) {
                  fill(draft, database.name(), listing);
                }
              });
        }
      } catch (WeftException failure) {
        LOG.warn(
            "The database {} keeps the tables that it had. {}",
            database.name(),
            failure.getMessage());
      }
    }
  }
}
