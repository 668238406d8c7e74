package dev.weft.ittests.generated;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.SharedCluster;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Compares Weft with DuckDB on generated schemas, data and queries, under random switches. The
 * differences go to {@code target/generated}. System properties:
 *
 * <ul>
 *   <li>{@code generated.seed}
 *   <li>{@code generated.count}: how many queries
 *   <li>{@code generated.query}: the numbers of the only queries to run, with commas
 *   <li>{@code generated.shrink}: how many errors of each kind to shrink; of wrong answers, ten
 *       times as many
 * </ul>
 */
class GeneratedQueriesTest {
  @Test
  void hundredsAgreeWithDuckDb() throws Exception {
    compare(1, 0, 200, "quick");
  }

  @Test
  @Tag("full")
  @Tag("generated-1")
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  void thousandsAgreeWithDuckDb() throws Exception {
    compare(2, 0, 10_000, "first");
  }

  @Test
  @Tag("full")
  @Tag("generated-2")
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  void thousandsMoreAgreeWithDuckDb() throws Exception {
    compare(2, 10_000, 10_000, "second");
  }

  private static void compare(long seed, int first, int count, String name) throws Exception {
    String chosen = System.getProperty("generated.query");
    Campaign campaign =
        new Campaign(
            SharedCluster.get(),
            Long.getLong("generated.seed", seed),
            Integer.getInteger("generated.shrink", 2));
    Path folder = Path.of("target", "generated", name);
    try {
      campaign.run(
          chosen == null
              ? IntStream.range(first, first + Integer.getInteger("generated.count", count))
              : Stream.of(chosen.split(",")).mapToInt(Integer::parseInt));
    } finally {
      campaign.report(folder);
    }
    assertThat(campaign.kinds.size()).as("%sSee %s", campaign.summary(), folder).isZero();
    if (chosen == null) {
      assertThat(campaign.agreements.count("rows"))
          .as("Queries with rows")
          .isGreaterThan(campaign.agreements.size() / 2);
    }
  }
}
