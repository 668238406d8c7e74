package dev.weft.ittests.generated;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.ittests.SharedCluster;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares Weft with one ClickHouse that holds all rows, on generated tables of every stored type.
 * The differences go to {@code target/generated}. System properties: {@code generated.seed}, and
 * {@code generated.rounds}, or {@code generated.round} with the numbers of the only rounds to run.
 */
class GeneratedTypesTest {
  @TempDir Path folder;

  @Test
  void eachFamilyAgreesWithClickHouse() throws IOException {
    compare(1, Family.values().length, "quick");
  }

  @Test
  @Tag("full")
  @Tag("generated-types")
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  void hundredsOfTablesAgreeWithClickHouse() throws IOException {
    compare(2, 400, "full");
  }

  private void compare(long seed, int rounds, String name) throws IOException {
    String chosen = System.getProperty("generated.round");
    try (Engine oracle = EmbeddedEngine.open(folder, 1L << 30, 1);
        Engine weft = new ServerEngine(SharedCluster.get().processes().httpUrl(0), Login.DEFAULT)) {
      FamilyCampaign campaign =
          new FamilyCampaign(weft, oracle, Long.getLong("generated.seed", seed));
      (chosen == null
              ? IntStream.range(0, Integer.getInteger("generated.rounds", rounds))
              : Stream.of(chosen.split(",")).mapToInt(Integer::parseInt))
          .parallel()
          .forEach(campaign::run);
      Path report =
          Files.createDirectories(Path.of("target", "generated", name)).resolve("types.txt");
      String summary = "Agreed on " + campaign.agreed + ". Refused: " + campaign.refused;
      Files.write(report, Scope.both(List.of(summary), List.copyOf(campaign.differences)));
      assertThat(campaign.differences.size()).as("The differences in %s", report).isZero();
      assertThat(campaign.agreed.size()).as(summary).isGreaterThan(2 * campaign.refused.size());
    }
  }
}
