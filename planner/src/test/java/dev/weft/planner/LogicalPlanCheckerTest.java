package dev.weft.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.block.type.Types;
import dev.weft.catalog.Table;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.Stage;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LogicalPlanCheckerTest {
  private static final Stage.Placement ALL = new Stage.Placement.AllNodes();

  private final Variables variables = new Variables();
  private final Variable id = variables.fresh("id", Types.INT64);
  private final Variable name = variables.fresh("name", Types.STRING);
  private final Variable otherId = variables.fresh("other_id", Types.INT32);
  private final Variable otherName = variables.fresh("other_name", Types.STRING);
  private final Relation left = Relations.empty(List.of(id, name));
  private final Relation right = Relations.empty(List.of(otherId, otherName));

  @Test
  void assertionsAreOnSoThatEveryPlanIsChecked() {
    assertThat(BackEnd.class.desiredAssertionStatus()).isTrue();
  }

  @Test
  void aVariableIsReadOnlyFromAnInput() {
    assertValid(Phase.BIND, new Relation.Filter(left, List.of(equal(id, id))));
    assertBroken(
        Phase.BIND,
        new Relation.Filter(left, List.of(equal(id, otherId))),
        "name=other_id",
        "no input has it");
    assertBroken(
        Phase.BIND,
        new Relation.Filter(new Relation.Project(left, Map.of(name, name)), List.of(equal(id, id))),
        "no input has it");
    assertThatIllegalStateException()
        .isThrownBy(
            () -> LogicalPlanChecker.check(Phase.BIND, new LogicalPlan(left, List.of(otherId))))
        .withMessageContaining("no input has it");
  }

  @Test
  void noCorrelationIsLeft() {
    assertBroken(
        Phase.BIND,
        new Relation.Join(
            JoinKind.INNER,
            left,
            new Relation.Filter(right, List.of(equal(id, otherId))),
            List.of()),
        "name=id",
        "no input has it");
  }

  @Test
  void aVariableIsDefinedOnceAndKeepsItsType() {
    assertBroken(
        Phase.BIND, new Relation.Join(JoinKind.SEMI, left, left, List.of()), "defined twice");
    assertBroken(
        Phase.BIND, new Relation.Project(left, Map.of(id, Scalars.integer(1))), "defined twice");
    assertBroken(
        Phase.BIND, new Relation.Aggregate(left, List.of(id, id), Map.of()), "is repeated");
    assertBroken(
        Phase.BIND,
        Relations.distinct(left, List.of(new Variable(id.id(), "id", Types.STRING))),
        "is defined as");
  }

  @Test
  void typesAgree() {
    assertBroken(Phase.BIND, new Relation.Filter(left, List.of(id)), "is not a Bool");
    assertBroken(
        Phase.BIND, new Relation.Project(left, Map.of(otherName, id)), "a projection gives");
    assertBroken(
        Phase.BIND,
        new Relation.Expand(left, List.of(otherName), List.of(List.of(name), List.of(id))),
        "a grouping set gives");
    assertBroken(Phase.BIND, new Relation.Values(List.of(id), List.of(List.of())), "does not fit");
    assertValid(Phase.BIND, join(JoinKind.INNER, equal(id, otherId)));
    assertBroken(Phase.BIND, join(JoinKind.INNER, equal(id, otherName)), "differ in type");
    assertBroken(Phase.BIND, join(JoinKind.MARK, equal(id, otherId)), "has the mark null");
  }

  @Test
  void eachSideOfAUnionGivesItsOwnColumnsInTheUnionsTypes() {
    assertValid(Phase.BIND, union(name, otherName));
    assertBroken(Phase.BIND, union(name, otherId), "a union gives");
    assertBroken(Phase.BIND, union(otherName, name), "no input has it");
  }

  @Test
  void exchangesComeWithDistribution() {
    Relation gathered = exchange(left, new Stage.Output.Gather());
    assertValid(Phase.DISTRIBUTE, gathered);
    assertBroken(Phase.PRUNE_COLUMNS, gathered, "before distribution");
    assertBroken(
        Phase.DISTRIBUTE, exchange(left, new Stage.Output.Hash(List.of())), "hashes without keys");
  }

  @Test
  void whatAPhaseRemovesStaysAway() {
    Relation distinct =
        new Relation.Aggregate(
            left,
            List.of(),
            Map.of(
                variables.like(id),
                new Aggregation(
                    new Aggregation.InWorker(AggregateCall.Function.COUNT),
                    List.of(name),
                    true,
                    null)));
    assertValid(Phase.PUSH_DOWN_ARRAY_CALLS, distinct);
    assertBroken(Phase.REWRITE_DISTINCT_AGGREGATES, distinct, "still DISTINCT");

    Relation acrossSides =
        join(
            JoinKind.LEFT,
            new Scalar.EngineCall(
                "startsWith",
                null,
                List.of(name, otherName),
                List.of(Types.STRING, Types.STRING),
                Types.BOOL,
                false));
    assertValid(Phase.SIMPLIFY, acrossSides);
    assertBroken(Phase.LIFT_ENGINE_CALLS, acrossSides, "columns of both sides");

    Relation computedKey =
        join(JoinKind.INNER, equal(id, Scalars.call(Kernel.CAST, Types.INT64, otherName)));
    assertValid(Phase.PRUNE_COLUMNS, computedKey);
    assertBroken(Phase.DISTRIBUTE, computedKey, "computes its key");
  }

  @Test
  void theUsesOfASharedSubplanAgree() {
    Relation first = new Relation.Shared(0, Map.of(id, id), left);
    Map<Variable, Variable> columns = Map.of(variables.like(id), id);
    Relation both =
        new Relation.Join(JoinKind.INNER, first, new Relation.Shared(0, columns, left), List.of());
    assertValid(Phase.SHARE_SUBPLANS, both);
    assertBroken(Phase.SIMPLIFY, both, "too early");
    assertBroken(Phase.DISTRIBUTE, both, "no stage of its own");
    assertBroken(
        Phase.SHARE_SUBPLANS,
        new Relation.Join(
            JoinKind.INNER,
            first,
            new Relation.Shared(0, columns, new Relation.Limit(left, 0, 1)),
            List.of()),
        "differ");
    assertBroken(
        Phase.SHARE_SUBPLANS,
        new Relation.Shared(0, Map.of(otherId, otherId), left),
        "lacks some of");
  }

  @Test
  void workingRowsStayInTheirRecursionsTask() {
    Relation working = new Relation.WorkingRows(List.of(otherName));
    assertValid(Phase.DISTRIBUTE, recursion(working));
    assertBroken(Phase.BIND, working, "not the columns of a recursion");
    assertBroken(
        Phase.DISTRIBUTE,
        recursion(exchange(working, new Stage.Output.Gather())),
        "cross an exchange");
    assertBroken(Phase.BIND, new Relation.Recursion(left, false), "a seed and a step");
  }

  /** A scan on the build side would wait for the filter that needs its rows. */
  @Test
  void aRuntimeFilterIsTestedOnAScanOfItsJoinsProbeSide() {
    Table table = TestDatabase.SHOP.catalog().table("shop", "orders");
    Relation tested =
        new Relation.Filter(
            new Relation.Scan(table, Map.of(id, table.columns().getFirst()), false),
            List.of(new Scalar.KeyTest(1, id, false)));
    List<Scalar> on = List.of(equal(id, otherId));
    Relation probing =
        new Relation.Join(
            JoinKind.INNER,
            tested,
            right,
            on,
            null,
            List.of(new Relation.KeyFilter(1, otherId, true, 10)));
    assertValid(Phase.ADD_RUNTIME_FILTERS, probing);
    assertBroken(Phase.DISTRIBUTE, probing, "too early");
    assertBroken(
        Phase.ADD_RUNTIME_FILTERS,
        new Relation.Join(
            JoinKind.INNER,
            right,
            tested,
            on,
            null,
            List.of(new Relation.KeyFilter(1, id, true, 10))),
        "below the probe side");
  }

  private Relation join(JoinKind kind, Scalar condition) {
    return new Relation.Join(kind, left, right, List.of(condition));
  }

  private Relation union(Variable fromLeft, Variable fromRight) {
    return new Relation.Union(
        List.of(left, right),
        List.of(List.of(fromLeft), List.of(fromRight)),
        List.of(variables.like(name)));
  }

  private Relation recursion(Relation step) {
    return new Relation.Recursion(
        Relations.withInputs(union(name, otherName), List.of(left, step)), false);
  }

  private static Relation exchange(Relation input, Stage.Output route) {
    return new Relation.Exchange(input, ALL, route, List.of(), List.of());
  }

  private static Scalar equal(Scalar first, Scalar second) {
    return new Scalar.Call(Kernel.EQUAL, List.of(first, second), Types.BOOL);
  }

  private static void assertValid(Phase phase, Relation relation) {
    assertThatCode(() -> LogicalPlanChecker.check(phase, new LogicalPlan(relation, List.of())))
        .doesNotThrowAnyException();
  }

  private static void assertBroken(Phase phase, Relation relation, String... message) {
    assertThatIllegalStateException()
        .isThrownBy(() -> LogicalPlanChecker.check(phase, new LogicalPlan(relation, List.of())))
        .withMessageStartingWith("Invalid plan after " + phase)
        .withMessageContainingAll(message);
  }
}
