package dev.weft.catalog;

import dev.weft.block.collation.Collation;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Value;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.parser.Parser;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table, as ClickHouse describes it.
 *
 * @param defaultExpression ClickHouse's SQL for the value, or empty
 * @param mySql null unless it was declared with one of MySQL's types
 */
public record TableColumn(
    String name,
    Type type,
    Kind kind,
    String defaultExpression,
    String comment,
    @Nullable MySqlColumn mySql) {
  public TableColumn(String name, Type type, Kind kind, String defaultExpression, String comment) {
    this(name, type, kind, defaultExpression, comment, null);
  }

  public enum Kind {
    ORDINARY,
    DEFAULT,
    MATERIALIZED,
    ALIAS,
    EPHEMERAL
  }

  /**
   * Builds a column from a row of {@code system.columns}: name, type, default_kind,
   * default_expression and comment.
   */
  public static TableColumn described(List<Value> row) {
    List<String> texts = row.stream().map(SqlText::printed).toList();
    return new TableColumn(
        texts.get(0),
        TypeParser.parse(texts.get(1)),
        texts.get(2).isEmpty() ? Kind.ORDINARY : Kind.valueOf(texts.get(2)),
        texts.get(3),
        texts.get(4));
  }

  /** The column's declaration, as CREATE TABLE takes it. */
  public String declaration() {
    return SqlText.identifier(name)
        + " "
        + type.sql()
        + (defaultExpression.isEmpty() ? "" : " " + kind + " " + defaultExpression)
        + (comment.isEmpty() ? "" : " COMMENT " + SqlText.string(comment));
  }

  /** Whether its default, or the expression that computes it, names another column. */
  public boolean dependsOn(String column) {
    return !defaultExpression.isEmpty() && Parser.expression(defaultExpression).mentions(column);
  }

  public TableColumn declaredAs(@Nullable MySqlColumn declared) {
    return new TableColumn(name, type, kind, defaultExpression, comment, declared);
  }

  /** How its text compares. A column without a collation of its own compares by bytes. */
  public Collation collation() {
    return mySql == null
        ? Collation.OF_STRING
        : Objects.requireNonNullElse(mySql.type().collation(), Collation.OF_STRING);
  }

  /** Whether a row that has no value for it gets one that the table's definition gives. */
  public boolean hasDefault() {
    return !defaultExpression.isEmpty()
        || (mySql != null
            && (mySql.autoIncrement() || !mySql.defaultExpression().isEmpty() || isGenerated()));
  }

  /** Whether it is one of MySQL's generated columns. */
  public boolean isGenerated() {
    return mySql != null && !mySql.generated().isEmpty();
  }
}
