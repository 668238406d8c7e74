package dev.weft.bench.oracle;

import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Token;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A query in the MySQL dialect, respelt for DuckDB and parted from its outermost LIMIT.
 *
 * @param body the query up to the end of its ORDER BY
 * @param ordered whether it has an outermost ORDER BY
 */
record DuckDbText(String body, boolean ordered, long offset, long limit) {
  private static final Pattern LIMIT =
      Pattern.compile(
          "(?i)(?:LIMIT (?:(?<skip>\\d+) , )?(?<limit>\\d+) )?(?:OFFSET (?<offset>\\d+) (?:ROWS? )?)?"
              + "(?:FETCH (?:FIRST|NEXT) (?<fetch>\\d+) ROWS? ONLY )?(?:; )?");

  static DuckDbText of(String sql) {
    List<Token> tokens = Lexer.tokens(sql, Dialect.MYSQL);
    boolean ordered = false;
    int depth = 0;
    int end = 0;
    for (; tokens.get(end).kind() != Token.Kind.END; end++) {
      Token token = tokens.get(end);
      Token next = tokens.get(end + 1);
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      boolean counted =
          (token.is("LIMIT") || token.is("OFFSET")) && next.kind() == Token.Kind.NUMBER;
      boolean fetch = token.is("FETCH") && (next.is("FIRST") || next.is("NEXT"));
      if (depth == 0 && (counted || fetch || token.is(";"))) {
        break;
      }
      ordered |= depth == 0 && token.is("ORDER") && next.is("BY");
    }
    String tail =
        tokens.subList(end, tokens.size() - 1).stream()
            .map(token -> token.text() + " ")
            .collect(Collectors.joining());
    Matcher limit = LIMIT.matcher(tail);
    if (!limit.matches()) {
      throw new IllegalArgumentException("The oracle does not understand " + tail);
    }
    return new DuckDbText(
        respell(sql, tokens.subList(0, end)),
        ordered,
        number(limit, "skip", "offset").orElse(0L),
        number(limit, "limit", "fetch").orElse((long) Integer.MAX_VALUE));
  }

  private static Optional<Long> number(Matcher matcher, String... groups) {
    return Stream.of(groups)
        .map(matcher::group)
        .filter(Objects::nonNull)
        .findFirst()
        .map(
            digits ->
                new BigInteger(digits).min(BigInteger.valueOf(Integer.MAX_VALUE)).longValue());
  }

  private static String respell(String sql, List<Token> tokens) {
    StringBuilder text = new StringBuilder();
    int end = 0;
    for (Token token : tokens) {
      text.append(token.start() > end ? " " : "");
      end = token.end();
      // TPC-DS uses two of DuckDB's reserved words as names.
      if (token.kind() == Token.Kind.QUOTED_NAME || token.is("returns") || token.is("at")) {
        text.append('"').append(token.text().replace("\"", "\"\"")).append('"');
      } else if (token.kind() == Token.Kind.STRING) {
        text.append('\'').append(token.text().replace("'", "''")).append('\'');
      } else {
        text.append(sql, token.start(), token.end());
      }
    }
    return text.toString();
  }

  /** The body, with the rows that tie under its ORDER BY sorted by all of their columns. */
  String withTiesSorted(int columns, String direction) {
    return IntStream.rangeClosed(1, columns)
        .mapToObj(column -> ", " + column + " " + direction)
        .collect(Collectors.joining("", body, ""));
  }

  String whole() {
    return body
        + (limit == Integer.MAX_VALUE ? "" : " LIMIT " + limit)
        + (offset == 0 ? "" : " OFFSET " + offset);
  }
}
