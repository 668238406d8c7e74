package dev.weft.planner.listing;

import dev.weft.catalog.TableColumn;
import dev.weft.sql.RawBytes;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column's default as MySQL's tools are told it.
 *
 * @param text a constant's value, without quotes; or else SQL
 */
record ColumnDefault(String text, Kind kind) {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
  private static final Pattern NOW = Pattern.compile("now\\(\\)|now64\\((\\d)\\)");

  enum Kind {
    CONSTANT,
    CURRENT_TIME,
    EXPRESSION
  }

  static Optional<ColumnDefault> of(TableColumn column) {
    return column.kind() == TableColumn.Kind.DEFAULT && !column.defaultExpression().equals("NULL")
        ? Optional.of(parse(column.defaultExpression()))
        : Optional.empty();
  }

  private static ColumnDefault parse(String sql) {
    Expression value = Parser.expression(sql);
    Matcher now = NOW.matcher(sql);
    if (now.matches()) {
      String digits = Objects.requireNonNullElse(now.group(1), "0");
      return new ColumnDefault(
          "CURRENT_TIMESTAMP" + (digits.equals("0") ? "" : "(" + digits + ")"), Kind.CURRENT_TIME);
    }
    Optional<String> text = value.string().filter(Predicate.not(RawBytes::areIn));
    if (text.isPresent()) {
      return new ColumnDefault(text.get(), Kind.CONSTANT);
    }
    if (value instanceof Expression.Literal literal
        && literal.kind() == Expression.Literal.Kind.BOOLEAN) {
      return new ColumnDefault(literal.text().equals("TRUE") ? "1" : "0", Kind.CONSTANT);
    }
    return new ColumnDefault(sql, NUMBER.matcher(sql).matches() ? Kind.CONSTANT : Kind.EXPRESSION);
  }
}
