package dev.weft.bench.oracle;

import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.math.BigInteger;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A query in the MySQL dialect, respelt for DuckDB and parted from its outermost LIMIT.
 *
 * @param body the query up to the end of its ORDER BY
 * @param ordered whether it has an outermost ORDER BY
 */
record DuckDbText(String body, boolean ordered, long offset, long limit) {
  /** TPC-DS uses two of DuckDB's reserved words as names. */
  private static final Set<String> RESERVED = Set.of("RETURNS", "AT");

  static DuckDbText of(String sql) {
    Query query = Parser.select(sql, Dialect.MYSQL).query();
    Query last = query instanceof Query.With with ? with.body() : query;
    Query.Limit limit = last instanceof Query.Ordered ordered ? ordered.limit() : null;
    Span whole = query.span();
    Span body =
        limit == null
            ? whole
            : new Span(sql, Dialect.MYSQL, whole.start(), limit.span().start(), false);
    return new DuckDbText(
        SqlPrinter.standard(body, RESERVED),
        last instanceof Query.Ordered ordered && !ordered.order().isEmpty(),
        number(limit == null ? null : limit.offset(), 0),
        number(limit == null ? null : limit.count(), Integer.MAX_VALUE));
  }

  private static long number(@Nullable Expression count, long otherwise) {
    return count == null
        ? otherwise
        : new BigInteger(count.span().text())
            .min(BigInteger.valueOf(Integer.MAX_VALUE))
            .longValue();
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
