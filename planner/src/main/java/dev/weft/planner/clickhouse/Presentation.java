package dev.weft.planner.clickhouse;

import dev.weft.block.Field;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.planner.print.OpaqueValues;
import java.util.List;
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
    String mark = "c" + fields.size();
    // Columns of one name are one column to ClickHouse.
    List<String> names = fields.stream().map(Field::name).toList();
    String columns =
        IntStream.range(0, fields.size())
            .map(index -> names.indexOf(names.get(index)))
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
                      + SqlText.identifier(fields.get(index).name());
                })
            .collect(Collectors.joining(", ", "SELECT ", " FROM "));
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
}
