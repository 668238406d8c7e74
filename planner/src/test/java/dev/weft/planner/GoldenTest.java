package dev.weft.planner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.estimate.Statistics;
import dev.weft.sql.parser.Parser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares plans with committed files, so that a change of a rule reads as a diff. {@code ./verify
 * planner --regenerate} writes the files anew.
 */
abstract class GoldenTest {
  static final Path RESOURCES = Path.of("src/test/resources");
  private static final boolean REGENERATES = System.getProperty("regenerate") != null;

  /** The planner asks ClickHouse for the types of its functions. */
  private static EmbeddedEngine engine;

  private static QueryPlanner planner;

  @BeforeAll
  static void openEngine(@TempDir Path folder) {
    engine = EmbeddedEngine.open(folder, 1L << 30, 1);
    planner = new QueryPlanner(Statistics.GUESSED, engine);
  }

  @AfterAll
  static void closeEngine() {
    engine.close();
  }

  static QueryPlanner planner(TestDatabase database) {
    return planner.with(database);
  }

  static List<String> explain(TestDatabase database, SessionState session, String sql) {
    PhysicalPlan explained =
        planner(database)
            .plan(
                Parser.query("EXPLAIN " + sql, session.settings().get(Settings.SQL_DIALECT)),
                session,
                database.catalog());
    return ((PlanNode.Values) explained.stages().getFirst().root())
        .rows().stream().map(row -> row.getFirst().toString()).toList();
  }

  static void assertCommitted(Path file, List<String> lines) throws IOException {
    if (REGENERATES) {
      Files.write(file, lines);
    }
    assertThat(file)
        .as("if the change is meant, run ./verify planner --regenerate")
        .hasContent(String.join("\n", lines));
  }
}
