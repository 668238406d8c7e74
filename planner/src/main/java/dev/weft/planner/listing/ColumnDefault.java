package dev.weft.planner.listing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.catalog.TableColumn;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.util.Objects;
import java.util.Optional;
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
    Phrase phrase = Phrase.of(sql);
    Token first = phrase.at(0);
    Matcher now = NOW.matcher(sql);
    if (now.matches()) {
      String digits = Objects.requireNonNullElse(now.group(1), "0");
      return new ColumnDefault(
          "CURRENT_TIMESTAMP" + (digits.equals("0") ? "" : "(" + digits + ")"), Kind.CURRENT_TIME);
    }
    if (phrase.size() == 1
        && first.kind() == Token.Kind.STRING
        && UTF_8.newEncoder().canEncode(first.text())) {
      return new ColumnDefault(first.text(), Kind.CONSTANT);
    }
    if (phrase.size() == 1 && (first.is("true") || first.is("false"))) {
      return new ColumnDefault(first.is("true") ? "1" : "0", Kind.CONSTANT);
    }
    return new ColumnDefault(sql, NUMBER.matcher(sql).matches() ? Kind.CONSTANT : Kind.EXPRESSION);
  }
}
