package dev.weft.ckbridge;

import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Value;
import java.util.List;
import java.util.stream.Collectors;

/** Pieces of SQL that every engine writes. */
public final class EngineSql {
  private EngineSql() {}

  /** Such as {@code `a` Int64, `b` String}, in the types that ClickHouse sees. */
  public static String structure(List<Field> fields) {
    return ClickHouseForm.fields(fields).stream()
        .map(field -> SqlText.identifier(field.name()) + " " + field.type().sql())
        .collect(Collectors.joining(", "));
  }

  /** Has ClickHouse parse a column list such as {@code id Int64, name String}. */
  public static List<Field> columns(Engine engine, String structure) {
    return described(
        engine.rows(EngineCall.internal(), "DESCRIBE null(" + SqlText.string(structure) + ")"));
  }

  /** The columns in the answer to a DESCRIBE. */
  public static List<Field> described(List<List<Value>> rows) {
    return rows.stream()
        .map(row -> new Field(row.get(0).toString(), TypeParser.parse(row.get(1).toString())))
        .toList();
  }

  public static String create(EngineCall.TemporaryTable table) {
    return "CREATE TEMPORARY TABLE " + SqlText.identifier(table.name()) + " " + definition(table);
  }

  /** The part of a temporary table's CREATE statement that follows its name. */
  public static String definition(EngineCall.TemporaryTable table) {
    return (table.fields().isEmpty() ? "" : "(" + structure(table.fields()) + ") ")
        + "ENGINE = "
        + table.engine();
  }

  public static String drop(EngineCall.TemporaryTable table) {
    return "DROP TEMPORARY TABLE " + SqlText.identifier(table.name());
  }
}
