package dev.weft.planner.listing;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.message.MasterRequest;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import dev.weft.sql.text.LikePatterns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A catalog with information_schema in it, and the tables of {@code system} that came with the
 * query. A query is bound as if those were stored. Their scans then become the rows themselves.
 */
public final class ListedTables {
  static final String DATABASE = "information_schema";

  private static final String SYSTEM = "system";

  /** The table that holds a SHOW's rows for its WHERE. */
  static final String SHOWN = "shown";

  /** The column that numbers those rows, which {@code *} leaves out. */
  static final String POSITION = "row number";

  private static final Map<String, Table> TABLES =
      Arrays.stream(SchemaTable.values())
          .collect(
              Collectors.toUnmodifiableMap(
                  Enum::name, table -> table(DATABASE, table.name(), columns(table.headings()))));

  private final Catalog catalog;
  private final @Nullable Listing shown;
  private final Map<String, MasterRequest.SystemTable> system;

  public ListedTables(Catalog catalog) {
    this(catalog, new Database(DATABASE, TABLES), null, Map.of());
  }

  private ListedTables(
      Catalog stored,
      Database listed,
      @Nullable Listing shown,
      Map<String, MasterRequest.SystemTable> system) {
    Map<String, Database> databases = new HashMap<>(stored.databases());
    databases.put(listed.name(), listed);
    this.catalog = stored.withDatabases(databases);
    this.shown = shown;
    this.system = system;
  }

  public ListedTables withSystem(List<MasterRequest.SystemTable> given) {
    if (given.isEmpty()) {
      return this;
    }
    Map<String, Table> listed = new HashMap<>();
    for (MasterRequest.SystemTable table : given) {
      List<TableColumn> columns =
          table.fields().stream().map(field -> column(field.name(), field.type())).toList();
      Table declared = table(SYSTEM, table.name(), columns);
      listed.put(
          table.name(),
          table.scanned() == null
              ? declared
              : declared.laidOut(new Distribution.OnEachNode(), new HistoryTable(table.scanned())));
    }
    return new ListedTables(
        catalog,
        new Database(SYSTEM, listed),
        shown,
        Maps.uniqueIndex(given, MasterRequest.SystemTable::name));
  }

  /** With one more table, {@link #SHOWN}. */
  ListedTables with(Listing listing) {
    List<TableColumn> columns = new ArrayList<>();
    listing.fields().forEach(field -> columns.add(column(field.name(), field.type())));
    columns.add(new TableColumn(POSITION, Types.INT64, TableColumn.Kind.MATERIALIZED, "", ""));
    Map<String, Table> listed = new HashMap<>(TABLES);
    listed.put(SHOWN, table(DATABASE, SHOWN, columns));
    List<List<Value>> rows = new ArrayList<>();
    listing.rows.forEach(row -> rows.add(Relations.concatenate(row, Listing.row(rows.size()))));
    return new ListedTables(
        catalog,
        new Database(DATABASE, listed),
        new Listing(
            Relations.concatenate(
                listing.headings, List.of(new Heading(POSITION, Heading.Kind.NUMBER))),
            rows),
        system);
  }

  public Catalog catalog() {
    return catalog;
  }

  public static boolean areReadBy(Relation relation) {
    return Relations.scans(relation).anyMatch(ListedTables::isListed);
  }

  /** Has their columns of {@link Heading.Kind#TEXT} compare with constants in any letter case. */
  public Relation inAnyCase(Relation relation) {
    Set<Variable> text = new HashSet<>();
    Relations.scans(relation)
        .filter(scan -> scan.table().database().equals(DATABASE))
        .forEach(
            scan -> {
              List<Heading> headings =
                  scan.table().name().equals(SHOWN)
                      ? requireNonNull(shown).headings
                      : SchemaTable.valueOf(scan.table().name()).headings();
              scan.columns()
                  .forEach(
                      (variable, column) -> {
                        if (headings.contains(new Heading(column.name(), Heading.Kind.TEXT))) {
                          text.add(variable);
                        }
                      });
            });
    CaseInsensitiveFilters anyCase = new CaseInsensitiveFilters(text);
    return anyCase.apply(Relations.mapShared(relation, anyCase::apply));
  }

  /** Puts rows in the place of their scans. It follows the pushing down of conditions. */
  public Relation withRows(Relation relation) {
    return fill(Relations.mapShared(relation, this::fill));
  }

  private Relation fill(Relation relation) {
    return switch (relation) {
      case Relation.Filter(Relation.Scan scan, List<Scalar> conditions) when isListed(scan) ->
          new Relation.Filter(rows(scan, conditions), conditions);
      case Relation.Scan scan when isListed(scan) -> rows(scan, List.of());
      default -> Relations.mapInputs(relation, this::fill);
    };
  }

  /** Tools ask about one table at a time, so a plan should not carry the rows of all. */
  private Relation rows(Relation.Scan scan, List<Scalar> conditions) {
    Table table = scan.table();
    List<List<Value>> rows =
        table.database().equals(SYSTEM)
            ? requireNonNull(system.get(table.name())).rows()
            : listing(scan, conditions).rows;
    List<Integer> positions =
        scan.columns().values().stream().map(table.columns()::indexOf).toList();
    return new Relation.Values(
        scan.outputs(),
        rows.stream().map(row -> positions.stream().map(row::get).toList()).toList());
  }

  private Listing listing(Relation.Scan scan, List<Scalar> conditions) {
    return scan.table().name().equals(SHOWN)
        ? requireNonNull(shown)
        : SchemaTable.valueOf(scan.table().name())
            .listing(
                new SchemaTable.Scope(
                    catalog,
                    mayPass(scan, "TABLE_SCHEMA", conditions),
                    mayPass(scan, "TABLE_NAME", conditions)));
  }

  /** False only of names that the conditions refuse in this column. */
  private static Predicate<String> mayPass(
      Relation.Scan scan, String name, List<Scalar> conditions) {
    Predicate<String> passes = _ -> true;
    for (Scalar condition : conditions) {
      if (condition instanceof Scalar.Call(Kernel kernel, List<Scalar> arguments, _)
          && arguments.getFirst() instanceof Variable variable
          && scan.columns().containsKey(variable)
          && scan.columns().get(variable).name().equals(name)
          && arguments.getLast() instanceof Scalar.Constant(Value constant, _)) {
        passes =
            passes.and(
                switch (constant) {
                  case Value.Bytes _ when kernel == Kernel.EQUAL ->
                      text -> Value.of(text).equals(constant);
                  case Value.Bytes _ when kernel == Kernel.LIKE ->
                      LikePatterns.compile(constant.toString(), false);
                  case Value.Items(List<Value> items) when kernel == Kernel.IN_SET ->
                      text -> items.contains(Value.of(text));
                  default -> _ -> true;
                });
      }
    }
    return passes;
  }

  private static boolean isListed(Relation.Scan scan) {
    return scan.table().kind() instanceof SystemTable;
  }

  private static List<TableColumn> columns(List<Heading> headings) {
    return headings.stream()
        .map(heading -> column(heading.name(), heading.type().nullable()))
        .toList();
  }

  private static TableColumn column(String name, Type type) {
    return new TableColumn(name, type, TableColumn.Kind.ORDINARY, "", "");
  }

  private static Table table(String database, String name, List<TableColumn> columns) {
    String definition =
        columns.stream()
            .map(TableColumn::declaration)
            .collect(Collectors.joining(", ", "(", ") ENGINE = Memory"));
    return new Table(
        -1,
        database,
        name,
        columns,
        "Memory",
        definition,
        List.of(),
        new Distribution.Broadcast(),
        List.of(),
        new SystemTable());
  }
}
