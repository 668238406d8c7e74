package dev.weft.planner.distribute;

import dev.weft.plan.physical.Stage;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variable;
import java.util.List;

/** A relation with its exchanges in place, and its resulting partitioning. */
record PlacedRelation(Relation relation, Partitioning spread) {
  /** Puts an operator that moves no rows on top of this relation. */
  PlacedRelation under(Relation operator) {
    Relation above = Relations.withInputs(operator, List.of(relation));
    return new PlacedRelation(
        above,
        (above instanceof Relation.Project project ? spread.after(project) : spread)
            .keepingOnly(above.outputs()));
  }

  PlacedRelation gathered(List<OrderKey> order) {
    return new PlacedRelation(
        spread.isWhole() ? relation : sent(new Stage.Output.Gather(), List.of(), order),
        Partitioning.SINGLE);
  }

  PlacedRelation gathered() {
    return gathered(List.of());
  }

  /** For an operator whose copies might not agree. */
  PlacedRelation once() {
    return spread.isReplicated() ? gathered() : this;
  }

  PlacedRelation hashed(Stage.Placement target, List<Variable> key) {
    return new PlacedRelation(
        sent(new Stage.Output.Hash(List.of()), key, List.of()), Partitioning.hashed(target, key));
  }

  /**
   * A hash exchange that treats skewed keys specially, so that the result has no known
   * partitioning.
   */
  PlacedRelation hashedAroundSkew(
      Stage.Placement target, List<Variable> key, List<Long> dealtOut, List<Long> copied) {
    return new PlacedRelation(
        sent(new Stage.Output.Hash(List.of(), dealtOut, copied), key, List.of()),
        Partitioning.unkeyed(target));
  }

  Relation broadcast(Stage.Output.Broadcast output) {
    return spread.isReplicated() ? relation : sent(output, List.of(), List.of());
  }

  /** Materializes the relation in a stage of its own, whose rows stay where they are made. */
  PlacedRelation kept() {
    return new PlacedRelation(
        sent(new Stage.Output.Keep(), List.of(), List.of()),
        new Partitioning(spread.source(), spread.key(), spread.function(), spread.collations()));
  }

  Relation movedTo(Stage.Placement target) {
    return target.equals(spread.placement())
        ? relation
        : sent(new Stage.Output.Anywhere(), List.of(), List.of());
  }

  Relation movedToOwnStage() {
    return sent(new Stage.Output.Gather(), List.of(), List.of());
  }

  private Relation sent(Stage.Output route, List<Variable> key, List<OrderKey> order) {
    return new Relation.Exchange(relation, spread.source(), route, key, order);
  }
}
