package dev.weft.initiator.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.plan.message.QueryProfile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The limits of the history, on a real engine. */
class StatementHistoryTest {
  @TempDir Path folder;

  @Test
  void oldStatementsExpireAndTheOldestGiveWayToASizeLimit() {
    try (EmbeddedEngine engine = EmbeddedEngine.open(folder.resolve("engine"), 1L << 30, 1);
        StatementHistory history = new StatementHistory(engine, folder.resolve("engine"), 7)) {
      for (int days : List.of(9, 6, 3, 0)) {
        history.add(ended(days), 1);
        assertThat(history.find(null, "day-" + days)).hasSize(days < 7 ? 1 : 0);
      }
      engine.execute(EngineCall.internal(), "OPTIMIZE TABLE weft_history.statements FINAL");
      assertThat(stored(engine)).containsExactly("day-0", "day-3", "day-6");

      history.trim(
          Value.whole(
                  engine
                      .rows(
                          EngineCall.internal(),
                          "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND rows > 0")
                      .getFirst()
                      .getFirst())
              - 1);
      assertThat(stored(engine)).containsExactly("day-0", "day-3");
    }
  }

  private static List<String> stored(Engine engine) {
    return engine
        .rows(EngineCall.internal(), "SELECT query_id FROM weft_history.statements ORDER BY 1")
        .stream()
        .map(row -> row.getFirst().toString())
        .toList();
  }

  private static QueryProfile ended(int daysAgo) {
    return new QueryProfile(
        "day-" + daysAgo,
        "node-0",
        "default",
        "default",
        "SELECT 1",
        false,
        "",
        "",
        Map.of(),
        QueryProfile.State.FINISHED,
        -1,
        Instant.now().minus(Duration.ofDays(daysAgo)).toEpochMilli(),
        1,
        StageProfiles.totals(List.of(), null, -1, -1),
        0,
        "",
        List.of());
  }
}
