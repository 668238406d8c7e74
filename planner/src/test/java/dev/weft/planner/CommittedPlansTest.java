package dev.weft.planner;

import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Holds what EXPLAIN says of each query of TPC-H and TPC-DS, under the statistics of scale 1. */
class CommittedPlansTest extends GoldenTest {
  private static final Set<Integer> TWO_PART_QUERIES = Set.of(14, 23, 24, 39);

  @TestFactory
  Stream<DynamicTest> tpch() {
    return IntStream.rangeClosed(1, 22).mapToObj(number -> test(TestDatabase.TPCH, number, ""));
  }

  @TestFactory
  Stream<DynamicTest> tpcds() {
    return IntStream.rangeClosed(1, 99)
        .boxed()
        .flatMap(
            number ->
                (TWO_PART_QUERIES.contains(number) ? Stream.of("a", "b") : Stream.of(""))
                    .map(part -> test(TestDatabase.TPCDS, number, part)));
  }

  /** The build unpacks the queries' texts. */
  private static DynamicTest test(TestDatabase database, int number, String part) {
    String plan =
        String.format(Locale.ROOT, "plans/%s/q%02d%s.plan", database.name(), number, part);
    String sql = TestDatabase.text(database.name() + "/q" + number + part + ".sql");
    return DynamicTest.dynamicTest(
        plan,
        () -> assertCommitted(RESOURCES.resolve(plan), explain(database, database.session(), sql)));
  }
}
