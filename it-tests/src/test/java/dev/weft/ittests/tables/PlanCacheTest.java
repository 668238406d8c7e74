package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.type.Value;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import java.time.LocalDate;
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
        .as("another catalog")
        .isNotSameAs(first.plan());
  }

  private MasterReply.Planned plan(String sql) {
    return weft.send(
        new MasterRequest.Plan(
            sql, new SessionState(Login.DEFAULT, "default", Settings.DEFAULTS.standard()), 0));
  }
}
