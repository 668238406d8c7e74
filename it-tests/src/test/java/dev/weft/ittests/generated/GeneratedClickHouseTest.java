package dev.weft.ittests.generated;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.ittests.Attached;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.TestServers;
import dev.weft.ittests.generated.ClickHouseCampaign.Asker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compares the dialect {@code clickhouse} on the stages with a ClickHouse that holds all rows: the
 * same names, types and values. The differences go to {@code target/generated}. System properties:
 * {@code generated.seed}, and {@code generated.rounds}, or {@code generated.round} with the numbers
 * of the only rounds to run.
 */
class GeneratedClickHouseTest {
  private static final int QUERIES_IN_ROUND = 50;

  @TempDir Path folder;

  @Test
  void aHundredQueriesAgreeOnEmbeddedNodes() throws IOException {
    compare(SharedCluster.get(), null, 1, 2);
  }

  @Tag("full")
  @Tag("attached")
  @Test
  void aHundredQueriesAgreeOnAnAttachedCluster() throws IOException {
    compare(Attached.get().weft(), Attached.get().servers(), 2, 2);
  }

  @Test
  @Tag("full")
  @Tag("meaning")
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  void tenThousandQueriesAgreeOnEmbeddedNodes() throws IOException {
    compare(SharedCluster.get(), null, 3, 200);
  }

  @Test
  @Tag("full")
  @Tag("meaning-attached")
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  void tenThousandQueriesAgreeOnAnAttachedCluster() throws IOException {
    compare(Attached.get().weft(), Attached.get().servers(), 4, 200);
  }

  @ParameterizedTest
  @CsvSource({"READ_ONLY, 5", "OLDER, 6"})
  @Tag("full")
  @Tag("attached-restricted")
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void aThousandQueriesAgreeForARestrictedUser(Asker asker, long seed) throws IOException {
    compare(Attached.get().weft(), Attached.get().servers(), asker, seed, 20);
  }

  private void compare(TestCluster weft, @Nullable TestServers servers, long usualSeed, int rounds)
      throws IOException {
    compare(weft, servers, Asker.DEFAULT, usualSeed, rounds);
  }

  private void compare(
      TestCluster weft, @Nullable TestServers servers, Asker asker, long usualSeed, int rounds)
      throws IOException {
    long seed = Long.getLong("generated.seed", usualSeed);
    String chosen = System.getProperty("generated.round");
    try (Engine oracle = EmbeddedEngine.open(folder, 1L << 30, 1)) {
      ClickHouseCampaign campaign =
          new ClickHouseCampaign(
              (parameters, sql) -> weft.http(1, parameters, sql), servers, oracle, asker, seed);
      (chosen == null
              ? IntStream.range(0, Integer.getInteger("generated.rounds", rounds))
              : Stream.of(chosen.split(",")).mapToInt(Integer::parseInt))
          .parallel()
          .forEach(round -> campaign.run(round, QUERIES_IN_ROUND));
      Path report =
          Files.createDirectories(Path.of("target", "generated"))
              .resolve("clickhouse-" + seed + ".txt");
      String summary =
          "Agreed on %s. ClickHouse refused %s.".formatted(campaign.agreed, campaign.invalid);
      Files.write(report, Scope.both(List.of(summary), List.copyOf(campaign.differences)));
      assertThat(campaign.differences.size()).as("The differences in %s", report).isZero();
      assertThat(campaign.agreed.get()).as(summary).isGreaterThan(campaign.invalid.get());
    }
  }
}
