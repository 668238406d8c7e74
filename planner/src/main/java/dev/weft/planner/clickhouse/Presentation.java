package dev.weft.planner.clickhouse;

import dev.weft.block.Field;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.planner.print.OpaqueValues;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes the statement by which a node's ClickHouse formats a result: under its exact names and
 * types, and with its row of totals.
 */
final class Presentation {
  private Presentation() {}

  /**
   * @param totals whether a last column marks the row of totals
   */
  static SqlTemplate of(List<Field> fields, boolean totals) {
    List<String> names = fields.stream().map(Field::name).toList();
    boolean repeats = Set.copyOf(names).size() < names.size();
    String mark = "c" + fields.size();
    String columns =
        IntStream.range(0, fields.size())
            .mapToObj(
                index -> {
                  Type type = fields.get(index).type();
                  // In a tuple, a NULL is not skipped.
                  String column =
                      totals
                          ? "tupleElement(argMax(tuple(c" + index + "), " + mark + "), 1)"
                          : "c" + index;
                  return (type instanceof Type.Opaque opaque
                          ? OpaqueValues.decode(column, opaque)
                          : totals ? SqlText.cast(column, type) : column)
                      + " AS "
                      + SqlText.identifier(repeats ? "r" + index : names.get(index));
                })
            .collect(
                Collectors.joining(", ", (repeats ? header(fields) : "") + "SELECT ", " FROM "));
    // Only a grouping has totals. So each row is a group, and the marked one prevails in the
    // totals.
    return new SqlTemplate(
        List.of(
            new SqlTemplate.Text(
                columns + (totals ? "(SELECT *, rowNumberInAllBlocks() AS weft_row FROM " : "")),
            new SqlTemplate.Input(),
            new SqlTemplate.Text(
                totals
                    ? ") GROUP BY weft_row WITH TOTALS HAVING NOT max("
                        + mark
                        + ") ORDER BY weft_row"
                    : "")));
  }

  /**
   * One SELECT cannot give a name to two different columns, but a UNION takes its names from a
   * first one without rows.
   */
  private static String header(List<Field> fields) {
    List<Field> distinct = fields.stream().distinct().toList();
    Unsupported.refuseIf(
        distinct.stream().map(Field::name).distinct().count() < distinct.size(),
        "A result with two columns of one name and different types");
    String structure =
        IntStream.range(0, distinct.size())
            .mapToObj(index -> "weft_" + index + " " + distinct.get(index).type().sql())
            .collect(Collectors.joining(", "));
    return fields.stream()
        .map(field -> "weft_" + distinct.indexOf(field) + " AS " + SqlText.identifier(field.name()))
        .collect(
            Collectors.joining(
                ", ", "SELECT ", " FROM null(" + SqlText.string(structure) + ") UNION ALL "));
  }
}
