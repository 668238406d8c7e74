package dev.weft.master.distribute;

import dev.weft.master.logical.OrderKey;
import dev.weft.master.logical.Relation;
import dev.weft.master.logical.Relations;
import dev.weft.master.logical.Variable;
import dev.weft.plan.physical.Stage;
import java.util.List;

/** A relation with its exchanges in place, and where its rows then lie. */
record Placed(Relation relation, Spread spread) {
  /** An operator that leaves rows where they are, over this relation. */
  Placed under(Relation operator) {
    Relation above = Relations.withInputs(operator, List.of(relation));
    return new Placed(above, spread.keepingOnly(above.outputs()));
  }

  Placed gathered(List<OrderKey> order) {
    return new Placed(
        spread.isWhole() ? relation : sent(new Stage.Output.Gather(), List.of(), order),
        Spread.SINGLE);
  }

  Placed gathered() {
    return gathered(List.of());
  }

  Placed hashed(Stage.Placement target, List<Variable> key) {
    return new Placed(
        sent(new Stage.Output.Hash(List.of()), key, List.of()), Spread.hashed(target, key));
  }

  /** Hashed but for some keys, so that nothing is known of where a key lies. */
  Placed hashedAroundSkew(
      Stage.Placement target, List<Variable> key, List<Long> dealtOut, List<Long> copied) {
    return new Placed(
        sent(new Stage.Output.Hash(List.of(), dealtOut, copied), key, List.of()),
        Spread.unkeyed(target));
  }

  Relation broadcast(Stage.Output.Broadcast output) {
    return spread.isReplicated() ? relation : sent(output, List.of(), List.of());
  }

  /** In a stage of its own, whose rows stay where they are made. */
  Placed kept() {
    return new Placed(
        sent(new Stage.Output.Keep(), List.of(), List.of()),
        new Spread(spread.source(), spread.key(), spread.function()));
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
