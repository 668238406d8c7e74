package dev.weft.master.show;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.lexer.Phrase;
import dev.weft.plan.settings.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table, a view or a query, in the shapes that clients know.
 *
 * @param declarations a table's, in the order of its columns; otherwise empty
 */
record ColumnListings(
    List<TableColumn> columns, List<Phrase> declarations, List<String> sortingKey) {
  private static final int MYSQL_DECIMAL_DIGITS = 65;
  private static final int MYSQL_TIME_DIGITS = 6;

  static ColumnListings of(Table table) {
    return new ColumnListings(table.columns(), CreateText.declarations(table), table.sortingKey());
  }

  static ColumnListings of(List<Field> fields) {
    return new ColumnListings(
        fields.stream()
            .map(
                field ->
                    new TableColumn(field.name(), field.type(), TableColumn.Kind.ORDINARY, "", ""))
            .toList(),
        List.of(),
        List.of());
  }

  Listing describe(Dialect dialect) {
    if (dialect == Dialect.MYSQL) {
      return show(dialect, false);
    }
    List<List<@Nullable String>> rows = new ArrayList<>();
    for (TableColumn column : columns) {
      Phrase declaration = declarations.isEmpty() ? Phrase.of("") : declarations.get(rows.size());
      rows.add(
          Listing.row(
              column.name(),
              column.type().sql(),
              kind(column),
              column.defaultExpression(),
              column.comment(),
              codec(declaration),
              ttl(declaration)));
    }
    return new Listing(
        List.of(
            "name",
            "type",
            "default_type",
            "default_expression",
            "comment",
            "codec_expression",
            "ttl_expression"),
        rows);
  }

  Listing show(Dialect dialect, boolean full) {
    List<List<@Nullable String>> rows = new ArrayList<>();
    boolean mysql = dialect == Dialect.MYSQL;
    for (TableColumn column : columns) {
      String type = mysql ? mysqlType(column.type()) : column.type().sql();
      boolean sorted =
          sortingKey.stream()
              .anyMatch(
                  key ->
                      key.equals(column.name()) || key.equals(SqlText.identifier(column.name())));
      rows.add(
          Listing.row(
              column.name(),
              type,
              column.type().allowsNull() ? "YES" : "NO",
              // To MySQL's tools PRI means unique, which a sorting key is not.
              sorted ? (mysql ? "MUL" : "PRI SOR") : "",
              column.defaultExpression().isEmpty() ? null : column.defaultExpression(),
              column.kind() == TableColumn.Kind.DEFAULT ? "" : kind(column),
              mysql && type.equals("text") ? "utf8mb4_bin" : null,
              column.comment(),
              mysql ? "select,insert,update" : ""));
    }
    if (mysql) {
      Listing all =
          new Listing(
              List.of(
                  "Field",
                  "Type",
                  "Null",
                  "Key",
                  "Default",
                  "Extra",
                  "Collation",
                  "Comment",
                  "Privileges"),
              rows);
      return full
          ? all.select(
              "Field",
              "Type",
              "Collation",
              "Null",
              "Key",
              "Default",
              "Extra",
              "Privileges",
              "Comment")
          : all.select("Field", "Type", "Null", "Key", "Default", "Extra");
    }
    Listing all =
        new Listing(
            List.of(
                "field",
                "type",
                "null",
                "key",
                "default",
                "extra",
                "collation",
                "comment",
                "privileges"),
            rows);
    return full ? all : all.select("field", "type", "null", "key", "default", "extra");
  }

  private static String kind(TableColumn column) {
    return column.kind() == TableColumn.Kind.ORDINARY ? "" : column.kind().name();
  }

  private static String codec(Phrase declaration) {
    return after(declaration, "CODEC")
        .map(rest -> rest.slice(1, rest.find(")").getFirst()).sql())
        .orElse("");
  }

  private static String ttl(Phrase declaration) {
    return after(declaration, "TTL")
        .map(
            rest ->
                rest.slice(0, rest.find("SETTINGS").stream().findFirst().orElse(rest.size())).sql())
        .orElse("");
  }

  /** ClickHouse prints a keyword in capitals. */
  private static Optional<Phrase> after(Phrase declaration, String keyword) {
    return declaration.find(keyword).stream()
        .filter(
            index ->
                declaration.at(index).text().equals(keyword)
                    && (keyword.equals("TTL") || declaration.has(index + 1, "(")))
        .findFirst()
        .map(index -> declaration.from(index + 1));
  }

  /** What MySQL has no type for reaches its clients as text. */
  private static String mysqlType(Type type) {
    return switch (type.bare()) {
      case Type.Bool _ -> "tinyint(1)";
      case Type.Int(int bits, boolean signed) when bits <= Long.SIZE ->
          requireNonNull(Map.of(8, "tinyint", 16, "smallint", 32, "int", 64, "bigint").get(bits))
              + (signed ? "" : " unsigned");
      case Type.Floating(int bits) -> bits == Float.SIZE ? "float" : "double";
      case Type.Decimal(int precision, int scale) when precision <= MYSQL_DECIMAL_DIGITS ->
          "decimal(" + precision + "," + scale + ")";
      case Type.Date _, Type.Date32 _ -> "date";
      case Type.DateTime _ -> "datetime";
      case Type.DateTime64(int precision, _) ->
          "datetime(" + Math.min(precision, MYSQL_TIME_DIGITS) + ")";
      default -> "text";
    };
  }
}
