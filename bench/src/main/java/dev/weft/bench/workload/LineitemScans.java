package dev.weft.bench.workload;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Queries that need no join, on which a sharded ClickHouse is already at its best. */
final class LineitemScans {
  private static final List<String> TEXTS =
      List.of(
          "SELECT count(*) FROM lineitem WHERE l_shipdate < l_commitdate",
          "SELECT sum(l_extendedprice) FROM lineitem WHERE l_quantity < 10 AND l_shipdate >= '1996-01-01'",
          "SELECT count(*) FROM lineitem WHERE l_comment LIKE '%furiously%'",
          "SELECT l_shipmode, count(*), sum(l_quantity) FROM lineitem GROUP BY l_shipmode",
          "SELECT year(l_shipdate) AS y, l_returnflag, min(l_extendedprice), max(l_extendedprice) FROM lineitem GROUP BY y, l_returnflag",
          "SELECT l_suppkey, sum(l_extendedprice) AS s FROM lineitem GROUP BY l_suppkey ORDER BY s DESC LIMIT 10",
          "SELECT l_partkey, count(*) AS n FROM lineitem GROUP BY l_partkey ORDER BY n DESC, l_partkey LIMIT 10",
          "SELECT l_orderkey, l_extendedprice FROM lineitem WHERE l_discount > 0.05 ORDER BY l_extendedprice DESC LIMIT 10",
          // These two are approximate, so they ask what their estimates get exactly: a count under
          // 65,536, and a quantile among seven values.
          "SELECT l_shipmode, uniq(l_receiptdate) FROM lineitem GROUP BY l_shipmode",
          "SELECT l_returnflag, quantile(0.55)(l_linenumber) FROM lineitem GROUP BY l_returnflag");

  private LineitemScans() {}

  static List<Query> queries() {
    return IntStream.range(0, TEXTS.size())
        .mapToObj(
            index ->
                new Query(
                    String.format(Locale.ROOT, "q%02d", index + 1),
                    TEXTS.get(index),
                    TEXTS
                        .get(index)
                        .replace("uniq(", "count(DISTINCT ")
                        .replace(
                            "quantile(0.55)(l_linenumber)", "quantile_cont(l_linenumber, 0.55)")))
        .toList();
  }
}
