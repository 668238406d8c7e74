package dev.weft.catalog.mysql;

import dev.weft.block.text.ValueParser;
import dev.weft.block.type.Value;
import dev.weft.catalog.TableColumn;
import dev.weft.sql.Dialect;
import dev.weft.sql.RawBytes;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import java.math.BigInteger;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column's default as MySQL's tools are told it.
 *
 * @param text a constant's value, without quotes; or else SQL
 */
public record ColumnDefault(String text, Kind kind) {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
  private static final Pattern NOW = Pattern.compile("now\\(\\)|now64\\((\\d)\\)");

  public enum Kind {
    CONSTANT,
    BITS,
    CURRENT_TIME,
    EXPRESSION
  }

  public static Optional<ColumnDefault> of(TableColumn column) {
    MySqlColumn declared = column.mySql();
    if (declared != null && !declared.defaultExpression().isEmpty()) {
      return Optional.of(new ColumnDefault(declared.defaultExpression(), Kind.EXPRESSION));
    }
    if (declared != null
        && declared.type().name() == MySqlType.Name.BIT
        && NUMBER.matcher(column.defaultExpression()).matches()) {
      return Optional.of(
          new ColumnDefault(
              "b'" + new BigInteger(column.defaultExpression()).toString(2) + "'", Kind.BITS));
    }

    return column.kind() == TableColumn.Kind.DEFAULT && !column.defaultExpression().equals("NULL")
        ? Optional.of(parse(column.defaultExpression()))
        : Optional.empty();
  }

  private static ColumnDefault parse(String sql) {
    Expression value = Parser.expression(sql);
    Matcher now = NOW.matcher(sql);
    if (now.matches()) {
      return new ColumnDefault(
          now(Integer.parseInt(Objects.requireNonNullElse(now.group(1), "0"))), Kind.CURRENT_TIME);
    }
    // ClickHouse reads a date beyond its usual years only as a time.
    Optional<String> text =
        value instanceof Expression.Call call
                && sql.matches("toDateTime64\\('[-\\d]+', 0, 'UTC'\\)")
            ? call.arguments().getFirst().string()
            : value.string();
    if (text.isPresent()) {
      return new ColumnDefault(text.get(), Kind.CONSTANT);
    }
    if (value instanceof Expression.Literal literal
        && literal.kind() == Expression.Literal.Kind.BOOLEAN) {
      return new ColumnDefault(literal.text().equals("TRUE") ? "1" : "0", Kind.CONSTANT);
    }
    return new ColumnDefault(sql, NUMBER.matcher(sql).matches() ? Kind.CONSTANT : Kind.EXPRESSION);
  }

  public static String now(int digits) {
    return "CURRENT_TIMESTAMP" + (digits == 0 ? "" : "(" + digits + ")");
  }

  /** What follows DEFAULT. */
  public String sql() {
    return switch (kind) {
      case CONSTANT -> SqlPrinter.string(text, Dialect.MYSQL);
      case EXPRESSION -> "(" + text + ")";
      case BITS, CURRENT_TIME -> text;
    };
  }

  /** The value of a default that MySQL's DDL gave as a constant; null for any other. */
  public static @Nullable Value constant(TableColumn column) {
    return of(column)
        .filter(
            found ->
                column.mySql() != null
                    && (found.kind() == Kind.CONSTANT || found.kind() == Kind.BITS))
        .map(
            found -> {
              byte[] text =
                  RawBytes.encode(
                      found.kind() == Kind.BITS ? column.defaultExpression() : found.text());
              return ValueParser.parse(column.type(), text);
            })
        .orElse(null);
  }
}
