package dev.weft.planner.validate;

import dev.weft.block.Field;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.View;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.Schema;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.schema.lookup.LikePattern;
import org.apache.calcite.schema.lookup.Lookup;
import org.apache.calcite.schema.lookup.Named;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The catalog as Calcite reads it. Every column is of Calcite's type ANY: Calcite resolves names,
 * and the binder gives each expression its exact type.
 */
final class CatalogSchema {
  /** A table's or a view's columns. */
  abstract static class Entry extends AbstractTable {
    abstract List<String> columnNames();

    @Override
    public RelDataType getRowType(RelDataTypeFactory factory) {
      return rowType(factory, columnNames());
    }
  }

  static final class TableEntry extends Entry {
    final Table table;
    final List<TableColumn> columns;

    TableEntry(Table table) {
      this.table = table;
      this.columns =
          table.columns().stream()
              .filter(column -> column.kind() != TableColumn.Kind.EPHEMERAL)
              .toList();
    }

    @Override
    List<String> columnNames() {
      return columns.stream().map(TableColumn::name).toList();
    }
  }

  static final class ViewEntry extends Entry {
    final View view;

    ViewEntry(View view) {
      this.view = view;
    }

    @Override
    List<String> columnNames() {
      return view.columns().stream().map(Field::name).toList();
    }
  }

  private static final CalciteConnectionConfig ANY_CASE =
      CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "false");

  private CatalogSchema() {}

  static CalciteCatalogReader reader(Catalog catalog, String database, RelDataTypeFactory factory) {
    Schema root =
        new AbstractSchema() {
          @Override
          public Lookup<Schema> subSchemas() {
            return new NameLookup<>(catalog.databases()).map((found, _) -> schema(found));
          }
        };
    List<String> path =
        Names.find(database, catalog.databases()).map(Database::name).stream().toList();
    return new CalciteCatalogReader(
        CalciteSchema.createRootSchema(false, false, "", root), path, factory, ANY_CASE);
  }

  static RelDataType rowType(RelDataTypeFactory factory, List<String> names) {
    return factory.createStructType(
        Collections.nCopies(names.size(), factory.createSqlType(SqlTypeName.ANY)), names);
  }

  private static Schema schema(Database database) {
    return new AbstractSchema() {
      @Override
      public Lookup<org.apache.calcite.schema.Table> tables() {
        Map<String, Supplier<Entry>> entries = new HashMap<>();
        database.tables().forEach((name, table) -> entries.put(name, () -> new TableEntry(table)));
        database.views().forEach((name, view) -> entries.put(name, () -> new ViewEntry(view)));
        return new NameLookup<>(entries).map((entry, _) -> entry.get());
      }
    };
  }

  /** Finds a name by Weft's rule, whichever way Calcite asks. */
  private record NameLookup<T>(Map<String, T> byName) implements Lookup<T> {
    @Override
    public @Nullable T get(String name) {
      return byName.get(name);
    }

    @Override
    public @Nullable Named<T> getIgnoreCase(String name) {
      return Names.find(name, byName).map(found -> new Named<>(name, found)).orElse(null);
    }

    @Override
    public Set<String> getNames(LikePattern pattern) {
      return byName.keySet();
    }
  }
}
