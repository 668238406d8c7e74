package dev.weft.master.show;

import dev.weft.block.ErrorCode;
import dev.weft.block.Field;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Names;
import dev.weft.plan.lexer.Token;
import dev.weft.plan.lexer.TokenCursor;
import dev.weft.plan.physical.PhysicalPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A small table of text, as SHOW gives. A cell may be null. */
record Listing(List<String> headings, List<List<@Nullable String>> rows) {
  static List<@Nullable String> row(@Nullable String... cells) {
    return Arrays.asList(cells);
  }

  /** Only these columns, by their headings, in this order. */
  Listing select(String... wanted) {
    List<List<@Nullable String>> narrowed = new ArrayList<>();
    for (List<@Nullable String> row : rows) {
      List<@Nullable String> cells = new ArrayList<>();
      for (String heading : wanted) {
        cells.add(row.get(headings.indexOf(heading)));
      }
      narrowed.add(cells);
    }
    return new Listing(List.of(wanted), narrowed);
  }

  /** Takes any LIKE, which tests the first column; or a WHERE that tests one; and any LIMIT. */
  Listing filtered(TokenCursor cursor) {
    Stream<List<@Nullable String>> kept = rows.stream();
    if (cursor.accept("WHERE")) {
      String heading = cursor.name();
      List<String> found = Names.matches(heading, headings, Function.identity());
      if (found.isEmpty()) {
        throw cursor.error(
            cursor.previous(), ErrorCode.UNKNOWN_IDENTIFIER, "Unknown column " + heading);
      }
      kept = kept.filter(test(cursor, headings.indexOf(found.getFirst())));
    } else if (cursor.at("LIKE") || cursor.at("ILIKE") || cursor.at("NOT")) {
      kept = kept.filter(test(cursor, 0));
    }
    if (cursor.accept("LIMIT")) {
      if (!cursor.peek().text().matches("\\d{1,18}")) {
        throw cursor.unexpected("a number");
      }
      kept = kept.limit(Long.parseLong(cursor.next().text()));
    }
    return new Listing(headings, kept.toList());
  }

  PhysicalPlan plan(long catalogVersion) {
    List<Field> fields =
        IntStream.range(0, headings.size())
            .mapToObj(
                index ->
                    new Field(
                        headings.get(index),
                        Types.STRING.nullableIf(
                            rows.stream().anyMatch(row -> row.get(index) == null))))
            .toList();
    List<List<Value>> values = new ArrayList<>();
    for (List<@Nullable String> row : rows) {
      List<Value> cells = new ArrayList<>();
      for (String cell : row) {
        cells.add(cell == null ? Value.NULL : Value.of(cell));
      }
      values.add(cells);
    }
    return PhysicalPlan.ofRows(catalogVersion, fields, values);
  }

  private static Predicate<List<@Nullable String>> test(TokenCursor cursor, int column) {
    boolean negated = cursor.accept("NOT") || cursor.at("!=") || cursor.at("<>");
    Token operator = cursor.peek();
    if (Stream.of("LIKE", "ILIKE", "=", "!=", "<>").noneMatch(cursor::accept)) {
      throw cursor.unexpected("LIKE, = or !=");
    }
    if (cursor.peek().kind() != Token.Kind.STRING) {
      throw cursor.unexpected("a string");
    }
    String text = cursor.next().text();
    Predicate<String> matches = operator.isName() ? like(text, operator.is("ILIKE")) : text::equals;
    return row -> {
      String cell = row.get(column);
      return cell != null && matches.test(cell) != negated;
    };
  }

  /**
   * Each piece between percent signs is matched once, at its first place, so nothing backtracks.
   */
  private static Predicate<String> like(String pattern, boolean anyCase) {
    StringBuilder regex = new StringBuilder("(?>");
    for (int index = 0; index < pattern.length(); index++) {
      char character = pattern.charAt(index);
      if (character == '%') {
        regex.append(")(?>.*?");
      } else if (character == '_') {
        regex.append('.');
      } else {
        index += character == '\\' && index + 1 < pattern.length() ? 1 : 0;
        int literal = pattern.codePointAt(index);
        index += Character.charCount(literal) - 1;
        regex.append("\\x{").append(Integer.toHexString(literal)).append('}');
      }
    }
    int flags = Pattern.DOTALL | (anyCase ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0);
    return Pattern.compile(regex + "\\z)", flags).asMatchPredicate();
  }
}
