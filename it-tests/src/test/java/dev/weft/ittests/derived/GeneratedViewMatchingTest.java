package dev.weft.ittests.derived;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.weft.ittests.SharedCluster;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Generated queries give the same names, types and rows with view matching on and off. */
class GeneratedViewMatchingTest {
  private static final List<String> DIALECTS = List.of("clickhouse", "standard", "mysql");

  @Test
  void aFew() {
    compare(0, 3, 8);
  }

  @Test
  @Tag("full")
  @Tag("views")
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void many() {
    compare(Integer.getInteger("seed", 3), Integer.getInteger("views", 240), 15);
  }

  private static void compare(int firstSeed, int views, int queriesEach) {
    Session weft = Session.in(SharedCluster.get(), "generated_views_" + firstSeed);
    ViewQueries.TABLES.forEach(weft::run);
    Multiset<String> matched = TreeMultiset.create();
    for (int seed = firstSeed; seed < firstSeed + views; seed++) {
      String dialect = DIALECTS.get(seed % DIALECTS.size());
      Session session = weft.with("sql_dialect", dialect, "default_format", "TSVWithNamesAndTypes");
      ViewQueries queries = new ViewQueries(seed, dialect.equals("clickhouse"));
      String view = queries.view();
      session.run(
          "CREATE OR REPLACE MATERIALIZED VIEW stored REFRESH EVERY 1 YEAR ENGINE = MergeTree ORDER BY tuple() SETTINGS buckets = 2 AS "
              + view,
          "SYSTEM WAIT VIEW stored");
      for (int count = 0; count < queriesEach; count++) {
        String query = queries.query();
        if (weft.with("sql_dialect", dialect).usesView(query)) {
          matched.add(dialect);
          assertThat(session.rows(query))
              .as("seed %d, %s%n%s%n%s", seed, dialect, view, query)
              .containsExactlyInAnyOrderElementsOf(session.with("mpp_use_views", "0").rows(query));
        }
      }
    }
    System.out.printf("Of %d queries, views answered %s%n", views * queriesEach, matched);
    assertThat(matched.size()).isGreaterThan(views * queriesEach / 4);
  }
}
