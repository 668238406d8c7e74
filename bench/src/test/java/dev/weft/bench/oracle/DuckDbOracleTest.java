package dev.weft.bench.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.workload.Query;
import dev.weft.bench.workload.Workload;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DuckDbOracleTest {
  private static DuckDbOracle oracle;

  @BeforeAll
  static void open() throws SQLException {
    oracle = DuckDbOracle.inMemory();
    oracle.execute(
        "CREATE TABLE t AS FROM (VALUES ('a', NULL), ('b', 1), ('c', 2), ('d', 2), ('e', 2), ('f', 3)) v(name, rank)");
  }

  @AfterAll
  static void close() throws SQLException {
    oracle.close();
  }

  private static Answer column(Object... values) {
    return new Answer(Arrays.stream(values).map(Collections::singletonList).toList());
  }

  private static List<String> accepted(String sql, String... answers) throws SQLException {
    Expectation expectation = oracle.expect(sql);
    return Stream.of(answers)
        .filter(
            names ->
                expectation
                    .mismatch(column(names.chars().mapToObj(Character::toString).toArray()))
                    .isEmpty())
        .toList();
  }

  @Test
  void orderCountsOnlyUnderOrderBy() throws SQLException {
    assertThat(accepted("SELECT name FROM t", "fedcba", "abcde", "abcdee"))
        .containsExactly("fedcba");
    assertThat(
            accepted(
                "SELECT `name` FROM t ORDER BY rank; -- done",
                "abecdf",
                "bacdef",
                "abcdfe",
                "bcdefa"))
        .containsExactly("abecdf");
  }

  @Test
  void aLimitMayCutATieAnywhere() throws SQLException {
    assertThat(
            accepted(
                "SELECT name FROM t ORDER BY rank LIMIT 4", "abcd", "abec", "abcc", "abcf", "abc"))
        .containsExactly("abcd", "abec");
    assertThat(accepted("SELECT name FROM t ORDER BY rank DESC LIMIT 2, 3", "ceb", "fcb", "cde"))
        .containsExactly("ceb");
    assertThat(accepted("SELECT name FROM t LIMIT 2 OFFSET 5", "a", "ab", "z"))
        .containsExactly("a");
    assertThat(accepted("SELECT name FROM t ORDER BY 1 LIMIT 0", "", "a")).containsExactly("");
  }

  @Test
  void onlyFloatsHaveATolerance() throws SQLException {
    Expectation third = oracle.expect("SELECT 1 / 3");
    assertThat(third.mismatch(column(0.3333333333334))).isEmpty();
    assertThat(third.mismatch(column(0.33333333))).isPresent();
    assertThat(third.mismatch(column(Double.NaN))).isPresent();
    assertThat(third.mismatch(column((Object) null))).isPresent();
    assertThat(third.mismatch(column(new BigDecimal("0.33")))).isPresent();
    assertThat(third.mismatchToOwnScale(column(new BigDecimal("0.33")))).isEmpty();
    Expectation exact = oracle.expect("SELECT 100000000000.10");
    assertThat(exact.mismatch(column(new BigDecimal("100000000000.1")))).isEmpty();
    assertThat(exact.mismatch(column(new BigDecimal("100000000000.11")))).isPresent();
    assertThat(exact.mismatch(column("100000000000.10"))).isPresent();
    assertThat(oracle.expect("SELECT 1 / 0").mismatch(column((Object) null))).isEmpty();
    assertThat(oracle.expect("SELECT 1, 2.5e0").mismatch(column(BigDecimal.ONE))).isPresent();
  }

  @Test
  @Tag("full")
  @Tag("tpc")
  void answersEveryTpcdsQuery() throws SQLException {
    Workload workload = Workload.tpcds(0.01);
    oracle.load(workload);
    assertThat(workload.queries()).hasSize(103);
    for (Query query : workload.queries()) {
      Answer answer = oracle.answer(query.sql(), Duration.ofMinutes(1));
      assertThat(oracle.expect(query.sql()).mismatch(answer)).as(query.name()).isEmpty();
    }
  }
}
