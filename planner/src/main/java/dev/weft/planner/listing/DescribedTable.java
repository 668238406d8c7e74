package dev.weft.planner.listing;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import dev.weft.block.Field;
import dev.weft.block.collation.Collation;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.catalog.Database;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.View;
import dev.weft.catalog.mysql.ColumnDefault;
import dev.weft.catalog.mysql.ListedKeys;
import dev.weft.catalog.mysql.ListedTypes;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlTable;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.mysql.TableKey;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table or a view, and the rows that information_schema has of it. The catalog holds no sizes and
 * no times, so those are NULL.
 */
record DescribedTable(
    String database,
    String name,
    List<TableColumn> columns,
    @Nullable Table table,
    @Nullable View view) {
  static final String CATALOG = "def";

  static DescribedTable of(Database database, String name) {
    Table table = database.tables().get(name);
    View view = database.views().get(name);
    return new DescribedTable(
        database.name(),
        name,
        table != null ? table.columns() : columnsOf(requireNonNull(view).columns()),
        table,
        view);
  }

  /** The names that listings show. */
  static Stream<String> offered(Database database) {
    return database.names().stream()
        .filter(
            name -> {
              Table table = database.tables().get(name);
              return table == null || table.kind().isListed();
            });
  }

  /** A query's result. */
  static DescribedTable of(List<Field> fields) {
    return new DescribedTable("", "", columnsOf(fields), null, null);
  }

  private static List<TableColumn> columnsOf(List<Field> fields) {
    return fields.stream()
        .map(
            field -> new TableColumn(field.name(), field.type(), TableColumn.Kind.ORDINARY, "", ""))
        .toList();
  }

  String tableType() {
    return database.equals(ListedTables.DATABASE)
        ? "SYSTEM VIEW"
        : table == null ? "VIEW" : "BASE TABLE";
  }

  List<List<Value>> tables() {
    Table stored = stored();
    return List.of(
        Listing.row(
            CATALOG,
            database,
            name,
            tableType(),
            stored == null ? null : stored.engine(),
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            stored == null || stored.autoIncrementColumn().isEmpty()
                ? null
                : Math.max(1, stored.mySql().autoIncrement()),
            null,
            null,
            null,
            stored == null
                ? null
                : Objects.requireNonNullElse(stored.mySql().collation(), Collation.OF_STRING).sql(),
            null,
            "",
            stored == null ? "" : CreateText.comment(stored)));
  }

  /** No query can read an EPHEMERAL column, and tools read all that they are told of. */
  List<List<Value>> columnRows() {
    List<TableKey> keys = constraints().keys();
    List<List<Value>> rows = new ArrayList<>();
    for (TableColumn column : columns) {
      if (column.kind() != TableColumn.Kind.EPHEMERAL) {
        rows.add(columnRow(column, rows.size() + 1, keys));
      }
    }
    return rows;
  }

  private List<Value> columnRow(TableColumn column, int position, List<TableKey> keys) {
    MySqlType type = ListedTypes.of(column);
    MySqlColumn declared = column.mySql();
    Collation collation = type.name().isText() ? type.collation() : null;
    Long characters = characters(type);
    boolean computed =
        column.kind() == TableColumn.Kind.MATERIALIZED || column.kind() == TableColumn.Kind.ALIAS;
    String generated =
        computed ? column.defaultExpression() : declared == null ? "" : declared.generated();
    String extra =
        !generated.isEmpty()
            ? (column.kind() == TableColumn.Kind.ALIAS || (declared != null && declared.virtual())
                    ? "VIRTUAL"
                    : "STORED")
                + " GENERATED"
            : declared == null
                ? ""
                : declared.autoIncrement()
                    ? "auto_increment"
                    : declared.onUpdateNow()
                        ? "on update " + ColumnDefault.now(type.fractionDigits())
                        : "";
    boolean timed =
        Set.of(MySqlType.Name.TIME, MySqlType.Name.DATETIME, MySqlType.Name.TIMESTAMP)
            .contains(type.name());
    boolean scaled = type.name().isInteger() || type.scale() != MySqlType.UNSTATED;
    return Listing.row(
        CATALOG,
        database,
        name,
        column.name(),
        position,
        ColumnDefault.of(column).map(ColumnDefault::text).orElse(null),
        column.type().allowsNull() ? "YES" : "NO",
        Ascii.toLowerCase(type.name().name()),
        characters,
        characters == null
            ? null
            : characters
                * (collation == null || type.mostBytes() > 0
                    ? 1
                    : collation.characterSet().widest()),
        precision(type),
        scaled ? type.fractionDigits() : null,
        timed ? type.fractionDigits() : null,
        collation == null ? null : collation.characterSet().sql(),
        collation == null ? null : collation.sql(),
        type.sql(),
        ListedConstraints.mark(column.name(), keys),
        extra,
        stored() == null ? "select" : "select,insert,update",
        column.comment(),
        generated,
        null);
  }

  private static @Nullable Long characters(MySqlType type) {
    IntSummaryStatistics members =
        type.members().stream()
            .mapToInt(member -> member.codePointCount(0, member.length()))
            .summaryStatistics();
    return switch (type.name()) {
      case ENUM -> (long) members.getMax();
      case SET -> members.getSum() + members.getCount() - 1;
      case CHAR, VARCHAR, BINARY, VARBINARY -> (long) type.length();
      default -> type.mostBytes() == 0 ? null : type.mostBytes();
    };
  }

  private static @Nullable Integer precision(MySqlType type) {
    return switch (type.name()) {
      case MEDIUMINT -> type.unsigned() ? 8 : 7;
      case TINYINT, SMALLINT, INT, BIGINT ->
          ((Type.Int) type.stored()).maximum().toString().length();
      case DECIMAL, BIT -> type.length();
      case FLOAT, DOUBLE ->
          type.length() != MySqlType.UNSTATED
              ? type.length()
              : type.name() == MySqlType.Name.FLOAT ? 12 : 22;
      default -> null;
    };
  }

  List<List<Value>> views() {
    return view == null
        ? List.of()
        : List.of(
            Listing.row(
                CATALOG,
                database,
                name,
                view.sql(),
                "NONE",
                "NO",
                "",
                "INVOKER",
                ServerFacts.CHARACTER_SET,
                ServerFacts.COLLATION));
  }

  ListedConstraints constraints() {
    return new ListedConstraints(
        database,
        name,
        columns,
        table == null ? List.of() : ListedKeys.of(table),
        table == null ? MySqlTable.NONE : table.mySql());
  }

  private @Nullable Table stored() {
    return database.equals(ListedTables.DATABASE) ? null : table;
  }
}
