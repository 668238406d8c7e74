package dev.weft.planner.distribute;

import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.JoinDistribution;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Places the exchanges that each operator needs, and splits aggregates, sorts and limits into their
 * phases.
 */
public final class Distributor {

  private final AggregatePlacement aggregates;
  private final Layout layout;
  private final JoinPlacement joins;
  private final Map<Integer, PlacedRelation> definitions = new HashMap<>();

  public Distributor(
      Estimator estimator,
      Variables variables,
      Layout layout,
      JoinDistribution choice,
      Set<Integer> oversized) {
    this.layout = layout;
    this.aggregates = new AggregatePlacement(estimator, variables, layout);
    this.joins = new JoinPlacement(estimator, variables, layout, choice, oversized);
  }

  /** A plan with its exchanges, and where its last stage runs. */
  public record Distributed(Relation relation, Stage.Placement placement) {}

  /** Unless {@code gathered}, each row of the result is left in whichever task made it. */
  public Distributed distribute(Relation relation, boolean gathered) {
    PlacedRelation placed = gathered ? place(relation).gathered() : place(relation);
    return new Distributed(placed.relation(), placed.spread().source());
  }

  private PlacedRelation place(Relation relation) {
    return switch (relation) {
      case Relation.Scan scan -> new PlacedRelation(scan, Partitioning.of(scan));
      case Relation.Values values -> new PlacedRelation(values, Partitioning.REPLICATED);
      case Relation.Generator generator -> new PlacedRelation(generator, Partitioning.SINGLE);
      case Relation.EngineSelect select ->
          (select.partition() == null
                  ? place(select.input())
                  : layout.together(place(select.input()), select.partition()))
              .once()
              .under(select);
      case Relation.WorkingRows working -> new PlacedRelation(working, Partitioning.SINGLE);
      case Relation.Recursion recursion ->
          new PlacedRelation(
              Relations.withInputs(
                  recursion, List.of(Relations.mapInputs(recursion.rounds(), this::inOneTask))),
              Partitioning.SINGLE);
      case Relation.Filter _, Relation.Project _, Relation.Expand _, Relation.Unnest _ ->
          place(relation.inputs().getFirst()).under(relation);
      case Relation.Join join -> joins.place(join, place(join.left()), place(join.right()));
      case Relation.Shared shared -> shared(shared);
      case Relation.Aggregate early when early.partial() -> place(early.input()).under(early);
      case Relation.Aggregate aggregate -> aggregates.place(aggregate, place(aggregate.input()));
      case Relation.Window window ->
          layout.together(place(window.input()), window.partition()).once().under(window);
      case Relation.Sort sort -> {
        PlacedRelation merged = place(sort.input()).under(sort).gathered(sort.order());
        boolean whole =
            sort.limit() == Relations.NO_LIMIT || merged.relation() instanceof Relation.Sort;
        yield whole ? merged : merged.under(new Relation.Limit(sort, 0, sort.limit()));
      }
      case Relation.Limit limit -> limit(limit, place(limit.input()));
      case Relation.Union union -> union(union);
      case Relation.Exchange _ ->
          throw new IllegalStateException("The plan is already distributed");
    };
  }

  private PlacedRelation shared(Relation.Shared use) {
    PlacedRelation definition = definitions.get(use.id());
    if (definition == null) {
      definition = place(use.definition()).kept();
      definitions.put(use.id(), definition);
    }
    Partitioning spread =
        definition
            .spread()
            .keyedBy(definition.spread().key().stream().map(use::standingFor).toList());
    return new PlacedRelation(
        new Relation.Shared(use.id(), use.columns(), definition.relation()),
        spread.keepingOnly(use.outputs()));
  }

  /**
   * What changes from round to round of a recursion stays in its task. The rest is computed once,
   * and sent there.
   */
  private Relation inOneTask(Relation relation) {
    if (Relations.readsWorkingRows(relation)) {
      return Relations.mapInputs(relation, this::inOneTask);
    }
    PlacedRelation placed = place(relation);
    return placed.spread().isWhole() ? placed.movedToOwnStage() : placed.gathered().relation();
  }

  private PlacedRelation limit(Relation.Limit limit, PlacedRelation input) {
    long needed = Relations.lastRow(limit.offset(), limit.count());
    if (input.relation() instanceof Relation.Limit(Relation rows, long offset, long count)
        && offset == 0
        && count == needed) {
      return new PlacedRelation(rows, input.spread()).gathered().under(limit);
    }
    boolean whole = input.spread().isWhole() || needed == Relations.NO_LIMIT;
    return (whole ? input : input.under(new Relation.Limit(limit, 0, needed)))
        .gathered()
        .under(limit);
  }

  private PlacedRelation union(Relation.Union union) {
    List<PlacedRelation> inputs = union.inputs().stream().map(this::place).toList();
    Optional<Stage.Placement> target =
        inputs.stream()
            .map(PlacedRelation::spread)
            .filter(spread -> !spread.isWhole())
            .map(Partitioning::source)
            .findFirst();
    if (target.isEmpty()) {
      boolean replicated = inputs.stream().allMatch(input -> input.spread().isReplicated());
      return new PlacedRelation(
          Relations.withInputs(union, inputs.stream().map(PlacedRelation::relation).toList()),
          replicated ? Partitioning.REPLICATED : Partitioning.SINGLE);
    }
    return new PlacedRelation(
        Relations.withInputs(
            union, inputs.stream().map(input -> input.movedTo(target.get())).toList()),
        Partitioning.unkeyed(target.get()));
  }
}
