package dev.weft.planner.optimize;

import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The equivalence classes of variables that some conditions make equal. */
final class Equalities {
  private static final Set<Kernel> ORDERINGS =
      EnumSet.of(
          Kernel.EQUAL,
          Kernel.NOT_EQUAL,
          Kernel.LESS,
          Kernel.LESS_OR_EQUAL,
          Kernel.GREATER,
          Kernel.GREATER_OR_EQUAL);

  private final Map<Variable, Set<Variable>> classes = new LinkedHashMap<>();

  /** Records the condition if it equates two variables. */
  boolean add(Scalar condition) {
    if (!Scalars.is(condition, Kernel.EQUAL)
        || !(condition.arguments().getFirst() instanceof Variable left)
        || !(condition.arguments().getLast() instanceof Variable right)
        || left.equals(right)) {
      return false;
    }
    Set<Variable> merged = new LinkedHashSet<>(classes.getOrDefault(left, Set.of(left)));
    merged.addAll(classes.getOrDefault(right, Set.of(right)));
    merged.forEach(member -> classes.put(member, merged));
    return true;
  }

  List<Set<Variable>> classes() {
    return classes.values().stream().distinct().toList();
  }

  /** Transitive inference: each bound on a variable, repeated for the variables that equal it. */
  static List<Scalar> infer(List<Scalar> conditions) {
    Equalities equalities = new Equalities();
    conditions.forEach(equalities::add);
    List<Scalar> inferred = new ArrayList<>();
    for (Scalar condition : conditions) {
      Set<Variable> read = Scalars.variables(condition);
      if (read.size() == 1 && isBound(condition)) {
        Variable subject = read.iterator().next();
        boolean anyType = !Scalars.contains(condition, part -> Scalars.is(part, Kernel.IN_SET));
        equalities.classes.getOrDefault(subject, Set.of()).stream()
            .filter(
                other -> !other.equals(subject) && (anyType || other.type().equals(subject.type())))
            .forEach(other -> inferred.add(Scalars.substitute(condition, Map.of(subject, other))));
      }
    }
    return inferred;
  }

  private static boolean isBound(Scalar condition) {
    if (!(condition instanceof Scalar.Call(Kernel kernel, List<Scalar> arguments, _))) {
      return false;
    }
    if (kernel == Kernel.AND || kernel == Kernel.OR) {
      return arguments.stream().allMatch(Equalities::isBound);
    }
    return (ORDERINGS.contains(kernel) || kernel == Kernel.IN_SET)
        && arguments.stream().allMatch(side -> side instanceof Variable || Scalars.isLiteral(side));
  }
}
