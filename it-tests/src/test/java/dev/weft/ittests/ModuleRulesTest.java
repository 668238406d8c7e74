package dev.weft.ittests;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ModuleRulesTest {
  /** A module may use only those on later lines. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("deploy"),
          List.of("bench"),
          List.of("protocols"),
          List.of("master", "initiator", "worker"),
          List.of("planner", "storage"),
          List.of("ckbridge"),
          List.of("catalog", "shuffle"),
          List.of("plan"),
          List.of("sql"),
          List.of("block"));

  /** The packages of the phases, the last first. The binders call the decorrelator. */
  private static final List<String> PLANNER_PHASES =
      List.of("lower", "distribute", "optimize", "bind", "clickhouse", "decorrelate", "validate");

  private static final JavaClasses WEFT = Product.CLASSES;

  @Test
  void aModuleUsesOnlyTheLayersBelowIt() {
    List<String> notBelow = new ArrayList<>();
    for (List<String> layer : LAYERS) {
      notBelow.addAll(layer);
      for (String module : layer) {
        noClasses()
            .that()
            .resideInAPackage(packageOf(module))
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(packages(notBelow.stream().filter(other -> !other.equals(module))))
            .check(WEFT);
      }
    }
  }

  @Test
  void everyClassIsInALayer() {
    classes()
        .should()
        .resideInAnyPackage(packages(LAYERS.stream().flatMap(List::stream)))
        .check(WEFT);
  }

  @Test
  void packagesHaveNoCycle() {
    slices().matching("dev.weft.(**)").should().beFreeOfCycles().check(WEFT);
  }

  @Test
  void thePlannerUsesNoNetworkAndNoZooKeeper() {
    noClasses()
        .that()
        .resideInAPackage(packageOf("planner"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.weft.shuffle..",
            "dev.weft.catalog.store..",
            "dev.weft.catalog.commit..",
            "org.apache.curator..",
            "org.apache.zookeeper..",
            "io.netty..")
        .check(WEFT);
  }

  @Test
  void aPhaseOfThePlannerIsUsedOnlyByLaterPhases() {
    List<String> users = new ArrayList<>(List.of("dev.weft.planner"));
    for (String phase : PLANNER_PHASES) {
      users.add(packageOf("planner." + phase));
      classes()
          .that()
          .resideInAPackage(users.getLast())
          .should()
          .onlyHaveDependentClassesThat()
          .resideInAnyPackage(users.toArray(String[]::new))
          .check(WEFT);
    }
  }

  @Test
  void onlyTheSqlModuleSeesTokens() {
    onlyModuleUses("sql", "dev.weft.sql.lexer..");
  }

  @Test
  void onlyThePlannerSeesCalcite() {
    onlyModuleUses("planner", "org.apache.calcite..");
  }

  @Test
  void onlyTheBenchmarksSeeDuckDb() {
    onlyModuleUses("bench", "org.duckdb..");
  }

  private static void onlyModuleUses(String module, String library) {
    noClasses()
        .that()
        .resideOutsideOfPackage(packageOf(module))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(WEFT);
  }

  private static String[] packages(Stream<String> modules) {
    return modules.map(ModuleRulesTest::packageOf).toArray(String[]::new);
  }

  private static String packageOf(String module) {
    return "dev.weft." + module + "..";
  }
}
