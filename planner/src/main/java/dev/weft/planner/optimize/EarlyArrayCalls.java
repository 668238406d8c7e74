package dev.weft.planner.optimize;

import com.google.common.collect.Maps;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Computes a call such as {@code length(array)} before the rows are unnested. Afterward, it would
 * need a copy of the array for each element.
 */
public record EarlyArrayCalls(Variables variables) {
  /** They cannot fail, so it does not matter that they also see the rows that have no elements. */
  private static final Set<String> HARMLESS =
      Set.of(
          "length",
          "empty",
          "notEmpty",
          "arrayElement",
          "has",
          "indexOf",
          "countEqual",
          "arrayUniq",
          "arraySum",
          "arrayMin",
          "arrayMax",
          "arrayAvg",
          "mapContainsKey");

  public Relation apply(Relation relation) {
    Relation done = Relations.mapInputs(relation, this::apply);
    Relation.Unnest unnest =
        done instanceof Relation.Project || done instanceof Relation.Filter
            ? unnestBelow(done)
            : null;
    if (unnest == null) {
      return done;
    }
    Set<Variable> available = Relations.outputSet(unnest.input());
    Computed early = new Computed(variables, available);
    UnaryOperator<Scalar> moved =
        scalar ->
            Scalars.rewrite(
                scalar, part -> isMovable(part, available) ? early.variableFor(part) : null);
    Relation above =
        switch (done) {
          case Relation.Project project ->
              new Relation.Project(
                  project.input(),
                  new LinkedHashMap<>(Maps.transformValues(project.assignments(), moved::apply)));
          case Relation.Filter filter ->
              new Relation.Filter(filter.input(), filter.conditions().stream().map(moved).toList());
          default -> done;
        };
    return withUnnestOver(above, early.over(unnest.input()));
  }

  private static boolean isMovable(Scalar scalar, Set<Variable> available) {
    return scalar instanceof Scalar.EngineCall call
        && HARMLESS.contains(call.name())
        && call.arguments().stream().anyMatch(available::contains)
        && call.arguments().stream()
            .allMatch(
                argument -> argument instanceof Scalar.Constant || available.contains(argument));
  }

  /** Only filters may stand between the two. */
  private static Relation.@Nullable Unnest unnestBelow(Relation relation) {
    return switch (relation.inputs().getFirst()) {
      case Relation.Unnest unnest -> unnest;
      case Relation.Filter filter -> unnestBelow(filter);
      default -> null;
    };
  }

  private static Relation withUnnestOver(Relation relation, Relation rows) {
    return Relations.withInputs(
        relation,
        List.of(
            relation instanceof Relation.Unnest
                ? rows
                : withUnnestOver(relation.inputs().getFirst(), rows)));
  }
}
