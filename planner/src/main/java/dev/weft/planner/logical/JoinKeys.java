package dev.weft.planner.logical;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A join's conditions, split into equi-join keys and the residual. */
public record JoinKeys(List<Key> keys, List<Scalar> residual) {
  public record Key(Scalar left, Scalar right, boolean nullsMatch) {
    public Scalar condition() {
      return new Scalar.Call(
          nullsMatch ? Kernel.NOT_DISTINCT : Kernel.EQUAL, List.of(left, right), Types.BOOL);
    }
  }

  public static JoinKeys of(Relation.Join join) {
    return of(
        join.conditions(), Relations.outputSet(join.left()), Relations.outputSet(join.right()));
  }

  public static JoinKeys of(List<Scalar> conditions, Set<Variable> left, Set<Variable> right) {
    List<Key> keys = new ArrayList<>();
    List<Scalar> residual = new ArrayList<>();
    for (Scalar condition : conditions) {
      boolean nullsMatch = Scalars.is(condition, Kernel.NOT_DISTINCT);
      List<Scalar> sides = condition.arguments();
      boolean equality = nullsMatch || Scalars.is(condition, Kernel.EQUAL);
      if (equality && isOver(sides.getFirst(), left) && isOver(sides.getLast(), right)) {
        keys.add(new Key(sides.getFirst(), sides.getLast(), nullsMatch));
      } else if (equality && isOver(sides.getLast(), left) && isOver(sides.getFirst(), right)) {
        keys.add(new Key(sides.getLast(), sides.getFirst(), nullsMatch));
      } else {
        residual.add(condition);
      }
    }
    return new JoinKeys(keys, residual);
  }

  private static boolean isOver(Scalar scalar, Set<Variable> side) {
    Set<Variable> used = Scalars.variables(scalar);
    return !used.isEmpty() && side.containsAll(used);
  }
}
