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
        spread.isWhole() ? relation : sent(Relation.Route.GATHER, List.of(), order), Spread.SINGLE);
  }

  Placed gathered() {
    return gathered(List.of());
  }

  Placed hashed(Stage.Placement target, List<Variable> key) {
    return new Placed(sent(Relation.Route.HASH, key, List.of()), Spread.hashed(target, key));
  }

  Relation broadcast() {
    return spread.isReplicated() ? relation : sent(Relation.Route.BROADCAST, List.of(), List.of());
  }

  Relation movedTo(Stage.Placement target) {
    return target.equals(spread.placement())
        ? relation
        : sent(Relation.Route.ANYWHERE, List.of(), List.of());
  }

  Relation movedToOwnStage() {
    return sent(Relation.Route.GATHER, List.of(), List.of());
  }

  private Relation sent(Relation.Route route, List<Variable> key, List<OrderKey> order) {
    return new Relation.Exchange(relation, spread.source(), route, key, order);
  }
}
