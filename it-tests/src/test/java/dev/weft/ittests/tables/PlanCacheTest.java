package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.type.Value;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.physical.Caption;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class PlanCacheTest extends OneProcessTest {
  @Test
  void onePlanServesOtherLiteralsUnlessTheyShapedIt() {
    weft.define("CREATE TABLE t (k Int32, d Date, s String) ORDER BY k SETTINGS buckets = 1");
    weft.fill(
        "t",
        0,
        "SELECT number, toDate('2020-01-01') + number, toString(number) FROM numbers(1000)");
    String join =
        "SELECT a.s FROM t a JOIN t b ON a.k = b.k WHERE a.d < DATE '%s' + INTERVAL '%s' DAY AND b.s <> '%s' LIMIT %s";
    MasterReply.Planned first = plan(join.formatted("2021-01-01", 1, "x", 5));

    MasterReply.Planned second = plan(join.formatted("2021-02-01", 30, "it''s", 5));

    assertThat(second.plan()).isSameAs(first.plan());
    assertThat(second.literals())
        .containsExactly(Value.of(LocalDate.of(2021, 3, 3).toEpochDay()), Value.of("it's"));
    assertThat(plan(join.formatted("2021-01-01", 1, "x", 6)).plan())
        .as("another limit")
        .isNotSameAs(first.plan());
    assertThat(plan(join.formatted("2020-01-02", 1, "x", 5)).plan())
        .as("far fewer rows")
        .isNotSameAs(first.plan());
    assertThat(plan(join.formatted("2021-01-05", 1, "y", 5)).plan())
        .as("as many again")
        .isSameAs(first.plan());

    weft.define("CREATE TABLE other (k Int8)");
    assertThat(plan(join.formatted("2021-01-01", 1, "x", 5)).plan())
        .as("another table")
        .isSameAs(first.plan());
    weft.define("ALTER TABLE t ADD COLUMN more Int8");
    assertThat(plan(join.formatted("2021-01-01", 1, "x", 5)).plan())
        .as("its own table")
        .isNotSameAs(first.plan());
  }

  @Test
  void aPlanEndsWithATableBehindItsView() {
    weft.define("CREATE TABLE behind (k Int32) ORDER BY k");
    weft.define("CREATE VIEW front AS SELECT k FROM behind");
    MasterReply.Planned first = plan("SELECT k FROM FRONT");
    weft.define("CREATE OR REPLACE TABLE behind (k Int32) ORDER BY k");
    assertThat(plan("SELECT k FROM FRONT").plan().scans()).isNotEqualTo(first.plan().scans());
  }

  @Test
  void inClickHousesDialectOnlyALiteralThatIsJustComparedMayChange() {
    weft.define("CREATE TABLE hits (k UInt8, at DateTime) ORDER BY k SETTINGS buckets = 1");
    String query = "SELECT k FROM hits WHERE k = %s AND at >= '%s'";
    MasterReply.Planned first = plan(query.formatted(7, "2024-01-01 00:00:00"), Settings.DEFAULTS);
    MasterReply.Planned second = plan(query.formatted(9, "2024-01-02"), Settings.DEFAULTS);
    assertThat(second.plan()).isSameAs(first.plan());
    assertThat(second.literals()).containsExactly(Value.of(9), Value.of(1_704_153_600));
    assertThat(plan(query.formatted(300, "2024-01-02"), Settings.DEFAULTS).plan())
        .as("out of range")
        .isNotSameAs(first.plan());
    String selected = "SELECT chosen FROM hits WHERE (k = %s AS chosen)";
    assertThat(plan(selected.formatted(3), Settings.DEFAULTS).plan())
        .isNotSameAs(plan(selected.formatted(4), Settings.DEFAULTS).plan());
  }

  @Test
  void aRunCorrectsAGuess() {
    weft.define("CREATE TABLE notes (note String) ORDER BY note SETTINGS buckets = 1");
    weft.fill("notes", 0, "SELECT toString(number) FROM numbers(1000)");
    Supplier<Caption> scan =
        () ->
            plan("SELECT note FROM notes WHERE note LIKE '%1%'").plan().captions().stream()
                .filter(caption -> caption.guess() != null)
                .findFirst()
                .orElseThrow();
    Caption guessed = scan.get();
    weft.send(new MasterRequest.Misjudged(Login.DEFAULT, guessed.guess(), 1000.0 / guessed.rows()));
    assertThat(List.of(guessed.rows(), scan.get().rows())).containsExactly(50L, 1000L);
  }

  private MasterReply.Planned plan(String sql) {
    return plan(sql, Settings.DEFAULTS.standard());
  }

  private MasterReply.Planned plan(String sql, Settings settings) {
    return weft.send(
        new MasterRequest.Plan(sql, new SessionState(Login.DEFAULT, "default", settings), 0));
  }
}
