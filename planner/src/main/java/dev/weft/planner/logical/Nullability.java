package dev.weft.planner.logical;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.WindowCall;
import dev.weft.plan.physical.JoinKind;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Infers what can be NULL. When in doubt, it says nullable. */
public final class Nullability {
  private final IdentityHashMap<Relation, Set<Variable>> known = new IdentityHashMap<>();

  /** Whether any NULL argument makes the result NULL. */
  public static boolean isStrict(Kernel kernel) {
    return switch (kernel) {
      case AND, OR, NOT_DISTINCT, IS_NULL, CASE, COALESCE, TOO_MANY_ROWS -> false;
      default -> true;
    };
  }

  public static boolean of(Scalar scalar, Predicate<Variable> nullable) {
    Predicate<Scalar> test = argument -> of(argument, nullable);
    return switch (scalar) {
      case Variable variable -> nullable.test(variable);
      case Scalar.Constant constant -> constant.isNull();
      case Scalar.Parameter _, Scalar.Lambda _, Scalar.KeyTest _ -> false;
      case Scalar.EngineCall call -> call.nullable() || holdsOwnNull(call.type());
      case Scalar.Call(Kernel kernel, List<Scalar> arguments, _) ->
          switch (kernel) {
            case IS_NULL, NOT_DISTINCT, TOO_MANY_ROWS -> false;
            case DIVIDE, INTEGER_DIVIDE, MODULO ->
                test.test(arguments.getFirst())
                    || Numbers.valueOf(arguments.getLast()).map(BigDecimal::signum).orElse(0) == 0;
            case TUPLE_ELEMENT ->
                test.test(arguments.getFirst())
                    || ((Type.Tuple) arguments.getFirst().type())
                        .elements().stream().anyMatch(Type::allowsNull);
            case COALESCE -> arguments.stream().allMatch(test);
            case CASE ->
                IntStream.range(0, arguments.size())
                    .filter(index -> index % 2 == 1 || index == arguments.size() - 1)
                    .anyMatch(index -> test.test(arguments.get(index)));
            default -> arguments.stream().anyMatch(test);
          };
    };
  }

  /**
   * Whether a condition is null-rejecting: it cannot be true of a row in which all these variables
   * are NULL.
   */
  public static boolean rejectsNulls(Scalar condition, Set<Variable> padded) {
    Scalar folded =
        Scalars.rewrite(
            condition,
            part ->
                part instanceof Variable variable && padded.contains(variable)
                    ? Scalars.none(part.type())
                    : null);
    return neverTrue(folded);
  }

  private static boolean neverTrue(Scalar condition) {
    if (Scalars.is(condition, Kernel.AND)) {
      return condition.arguments().stream().anyMatch(Nullability::neverTrue);
    }
    if (Scalars.is(condition, Kernel.OR)) {
      return condition.arguments().stream().allMatch(Nullability::neverTrue);
    }
    return condition instanceof Scalar.Constant && !condition.equals(Scalars.TRUE);
  }

  /** The outputs that can be NULL, of a relation that reads nothing from outside. */
  public Set<Variable> outputs(Relation relation) {
    Set<Variable> nullable = known.get(relation);
    if (nullable == null) {
      nullable = derive(relation);
      known.put(relation, nullable);
    }
    return nullable;
  }

  private Set<Variable> derive(Relation relation) {
    Set<Variable> below = new HashSet<>();
    relation.inputs().forEach(input -> below.addAll(outputs(input)));
    Predicate<Variable> nullable =
        switch (relation) {
          case Relation.Scan scan ->
              output -> requireNonNull(scan.columns().get(output)).type().allowsNull();
          case Relation.Values values ->
              output ->
                  values.rows().stream()
                      .anyMatch(
                          row -> row.get(values.outputs().indexOf(output)) instanceof Value.Null);
          case Relation.Project project ->
              output -> of(requireNonNull(project.assignments().get(output)), below::contains);
          case Relation.EngineSelect select ->
              output -> of(requireNonNull(select.columns().get(output)), below::contains);
          case Relation.Generator generator -> generator.nullable()::contains;
          case Relation.Expand expand ->
              output -> {
                int index = expand.added().indexOf(output);
                return index < 0
                    ? below.contains(output)
                    : expand.variants().stream()
                        .anyMatch(variant -> of(variant.get(index), below::contains));
              };
          case Relation.Join join -> {
            if (join.kind() == JoinKind.LEFT || join.kind() == JoinKind.FULL) {
              below.addAll(join.right().outputs());
            }
            if (join.kind() == JoinKind.RIGHT || join.kind() == JoinKind.FULL) {
              below.addAll(join.left().outputs());
            }
            yield below::contains;
          }
          case Relation.Aggregate aggregate ->
              output -> {
                Aggregation call = aggregate.calls().get(output);
                if (call == null) {
                  return below.contains(output);
                }
                boolean hasValue =
                    !call.inEngine()
                        && !aggregate.keys().isEmpty()
                        && call.filter() == null
                        && Collections.disjoint(below, call.arguments());
                return call.nullable() && !hasValue;
              };
          case Relation.Window window ->
              output -> {
                WindowCall call = window.calls().get(output);
                return call == null ? below.contains(output) : call.type().allowsNull();
              };
          case Relation.Union union ->
              output ->
                  union.columns().stream()
                      .anyMatch(
                          columns -> below.contains(columns.get(union.outputs().indexOf(output))));
          case Relation.WorkingRows _, Relation.Recursion _ -> _ -> true;
          case Relation.Shared shared -> shared.standingFor(outputs(shared.definition()))::contains;
          case Relation.Unnest unnest ->
              output -> {
                Variable array = unnest.arrays().get(output);
                return array == null
                    ? below.contains(output)
                    : unnest.keepsEmpty()
                        || (array.type() instanceof Type.Array(Type element)
                            && element.allowsNull());
              };
          case Relation.Filter _, Relation.Sort _, Relation.Limit _, Relation.Exchange _ ->
              below::contains;
        };
    return relation.outputs().stream()
        .filter(output -> holdsOwnNull(output.type()) || nullable.test(output))
        .collect(Collectors.toSet());
  }

  /** A Variant, say, has a NULL without being Nullable. */
  private static boolean holdsOwnNull(Type type) {
    return type instanceof Type.Nothing || type instanceof Type.Opaque;
  }
}
