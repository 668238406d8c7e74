package dev.weft.planner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.plan.settings.Settings;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.lower.LogicalPlanText;
import dev.weft.sql.parser.Parser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs the golden file of each rule: see {@link RuleCase}. */
class RulesTest extends GoldenTest {
  static List<Path> files() throws IOException {
    try (Stream<Path> paths = Files.walk(RESOURCES.resolve("rules"))) {
      return paths.filter(path -> path.toString().endsWith(".test")).sorted().toList();
    }
  }

  @TestFactory
  Stream<DynamicTest> plansAreAsCommitted() throws IOException {
    return files().stream()
        .map(
            file ->
                DynamicTest.dynamicTest(RESOURCES.relativize(file).toString(), () -> check(file)));
  }

  @Test
  void eachRuleHasACaseWhereItAppliesAndOneWhereItDoesNot() throws IOException {
    for (Path file : files()) {
      assertThat(RuleCase.read(file))
          .as("the cases of %s", file)
          .extracting(each -> each.head().getFirst())
          .allMatch(
              line -> line.startsWith(RuleCase.APPLIES) || line.startsWith(RuleCase.DOES_NOT_APPLY))
          .anyMatch(line -> line.startsWith(RuleCase.APPLIES))
          .anyMatch(line -> line.startsWith(RuleCase.DOES_NOT_APPLY));
    }
  }

  @Test
  void eachPhaseHasACase() throws IOException {
    Set<Phase> shown = EnumSet.noneOf(Phase.class);
    for (Path file : files()) {
      RuleCase.read(file).forEach(each -> each.phase().ifPresent(shown::add));
    }
    assertThat(shown).containsExactly(Phase.values());
  }

  private static void check(Path file) throws IOException {
    List<String> lines = new ArrayList<>();
    for (RuleCase each : RuleCase.read(file)) {
      if (!lines.isEmpty()) {
        lines.add("");
      }
      lines.addAll(each.head());
      lines.addAll(plan(each));
    }
    assertCommitted(file, lines);
  }

  private static List<String> plan(RuleCase each) {
    if (each.phase().isEmpty()) {
      return explain(TestDatabase.SHOP, each.session(), each.sql());
    }
    Map<Phase, LogicalPlan> plans = new EnumMap<>(Phase.class);
    planner(TestDatabase.SHOP)
        .reportingTo(plans::put)
        .plan(
            Parser.query(each.sql(), each.session().settings().get(Settings.SQL_DIALECT)),
            each.session(),
            TestDatabase.SHOP.catalog());
    // A phase that has nothing to do may be left out.
    return LogicalPlanText.of(
        plans.entrySet().stream()
            .filter(entry -> entry.getKey().compareTo(each.phase().get()) <= 0)
            .toList()
            .getLast()
            .getValue());
  }
}
