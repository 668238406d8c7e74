package dev.weft.catalog.mysql;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.sql.Dialect;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlTable;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.parser.MySqlExpressions;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What else MySQL does to a row when some of its columns are set.
 *
 * @param stamped the columns that get the current time, if the row changes
 * @param generated those that are computed anew
 * @param checks those that may no longer hold
 */
public record UpdateEffects(
    List<TableColumn> stamped, List<TableColumn> generated, List<MySqlTable.Check> checks) {
  public static UpdateEffects of(Table table, Collection<TableColumn> assigned) {
    Set<String> changed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    assigned.forEach(column -> changed.add(column.name()));
    List<TableColumn> stamped =
        table.columns().stream()
            .filter(
                column ->
                    !assigned.isEmpty()
                        && column.mySql() != null
                        && column.mySql().onUpdateNow()
                        && !changed.contains(column.name()))
            .toList();
    stamped.forEach(column -> changed.add(column.name()));
    List<TableColumn> generated = new ArrayList<>();
    for (int known = -1; known < generated.size(); ) {
      known = generated.size();
      for (TableColumn column : table.columns()) {
        if (MySqlExpressions.columns(generation(column)).anyMatch(changed::contains)
            && changed.add(column.name())) {
          generated.add(column);
        }
      }
    }
    return new UpdateEffects(
        stamped,
        generated,
        table.mySql().checks().stream()
            .filter(
                check -> MySqlExpressions.columns(check.condition()).anyMatch(changed::contains))
            .toList());
  }

  /** The further columns that it writes. */
  public List<TableColumn> written() {
    return Stream.concat(stamped.stream(), generated.stream()).toList();
  }

  /** The columns that its expressions name. */
  public List<TableColumn> read(Table table) {
    Set<String> names =
        Stream.concat(
                generated.stream().map(UpdateEffects::generation),
                checks.stream().map(MySqlTable.Check::condition))
            .flatMap(MySqlExpressions::columns)
            .collect(Collectors.toCollection(() -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER)));
    return table.columns().stream().filter(column -> names.contains(column.name())).toList();
  }

  public boolean isEmpty() {
    return stamped.isEmpty() && generated.isEmpty() && checks.isEmpty();
  }

  /** Refuses an assignment that MySQL does. */
  public static void requireAssignable(TableColumn column, Expression value) {
    if (column.isGenerated() && !isDefault(value)) {
      throw value
          .span()
          .error(
              ErrorCode.GENERATED_COLUMN,
              "The column " + column.name() + " is generated, and can be set only to DEFAULT");
    }
  }

  /** Whether a value is the keyword DEFAULT. */
  public static boolean isDefault(Expression value) {
    return value instanceof Expression.Name && value.span().text().equalsIgnoreCase("DEFAULT");
  }

  /** A column's default in MySQL's dialect. */
  public static String defaultOf(TableColumn column) {
    if (column.isGenerated()) {
      return "(" + generation(column) + ")";
    }
    MySqlColumn declared = column.mySql();
    return ColumnDefault.of(column)
        .map(
            found ->
                found.kind() == ColumnDefault.Kind.BITS
                        || (found.kind() == ColumnDefault.Kind.CONSTANT
                            && column.type().bare() instanceof Type.Int)
                    ? column.defaultExpression()
                    : found.sql())
        .orElseGet(
            () -> {
              if (column.type().allowsNull()) {
                return "NULL";
              }
              if (declared != null && declared.type().name() == MySqlType.Name.ENUM) {
                return SqlPrinter.string(declared.type().members().getFirst(), Dialect.MYSQL);
              }
              throw noDefault(column);
            });
  }

  public static WeftException noDefault(TableColumn column) {
    return new WeftException(
        ErrorCode.NO_DEFAULT,
        "the column " + column.name() + " is NOT NULL and has no default, so it needs a value");
  }

  private static String generation(TableColumn column) {
    return column.mySql() == null ? "" : column.mySql().generated();
  }
}
