package dev.weft.planner.logical;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.PlanParameter;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds, walks and rewrites scalars. What is built here is already folded. */
public final class Scalars {
  public static final Scalar TRUE = new Scalar.Constant(Value.of(1), Types.BOOL);
  public static final Scalar FALSE = new Scalar.Constant(Value.of(0), Types.BOOL);

  /**
   * The largest scalar, in nodes, that may be inlined at each of its uses; nested copies multiply.
   */
  public static final int LARGEST_COPY = 64;

  private Scalars() {}

  public static Scalar.Constant integer(long value) {
    return new Scalar.Constant(Value.of(value), Types.INT64);
  }

  public static Scalar.Constant string(String text) {
    return new Scalar.Constant(Value.of(text), Types.STRING);
  }

  public static Scalar.Constant none(Type type) {
    return new Scalar.Constant(Value.NULL, type);
  }

  public static Scalar call(Kernel kernel, Type type, Scalar... arguments) {
    return call(kernel, type, List.of(arguments));
  }

  public static Scalar call(Kernel kernel, Type type, List<Scalar> arguments) {
    return ConstantFolding.fold(new Scalar.Call(kernel, arguments, type));
  }

  /** A call that gives a Bool. */
  public static Scalar test(Kernel kernel, Scalar... arguments) {
    return call(kernel, Types.BOOL, arguments);
  }

  public static Scalar and(List<Scalar> conditions) {
    return call(Kernel.AND, Types.BOOL, conditions);
  }

  public static Scalar or(List<Scalar> conditions) {
    return call(Kernel.OR, Types.BOOL, conditions);
  }

  public static Scalar not(Scalar condition) {
    return test(Kernel.NOT, condition);
  }

  public static Scalar choose(Scalar condition, Scalar then, Scalar otherwise) {
    return call(Kernel.CASE, then.type(), condition, then, otherwise);
  }

  public static boolean is(Scalar scalar, Kernel kernel) {
    return scalar instanceof Scalar.Call call && call.kernel() == kernel;
  }

  public static boolean isNull(Scalar scalar) {
    return scalar instanceof Scalar.Constant constant && constant.isNull();
  }

  public static List<Scalar> conjuncts(Scalar condition) {
    return is(condition, Kernel.AND)
        ? condition.arguments()
        : condition.equals(TRUE) ? List.of() : List.of(condition);
  }

  public static boolean contains(Scalar scalar, Predicate<Scalar> test) {
    return test.test(scalar)
        || scalar.arguments().stream().anyMatch(argument -> contains(argument, test));
  }

  public static Set<Variable> variables(Scalar scalar) {
    return variables(List.of(scalar));
  }

  public static Set<Variable> variables(Collection<? extends Scalar> scalars) {
    Set<Variable> found = new LinkedHashSet<>();
    scalars.forEach(scalar -> collect(scalar, found));
    return found;
  }

  private static void collect(Scalar scalar, Set<Variable> found) {
    if (scalar instanceof Variable variable) {
      found.add(variable);
    }
    for (Scalar argument : scalar.arguments()) {
      collect(argument, found);
    }
    if (scalar instanceof Scalar.Lambda lambda) {
      lambda.parameters().forEach(found::remove);
    }
  }

  public static Scalar substitute(
      Scalar scalar, Map<? extends Scalar, ? extends Scalar> replacements) {
    return rewrite(scalar, part -> part instanceof Variable ? replacements.get(part) : null);
  }

  /** Replaces the outermost parts for which the rule gives a scalar. */
  public static Scalar rewrite(Scalar scalar, Function<Scalar, @Nullable Scalar> rule) {
    Scalar replacement = rule.apply(scalar);
    if (replacement != null) {
      return replacement;
    }
    if (scalar.arguments().isEmpty()) {
      return scalar;
    }
    List<Scalar> arguments =
        scalar.arguments().stream().map(argument -> rewrite(argument, rule)).toList();
    return switch (scalar) {
      case Scalar.Call call -> call(call.kernel(), call.type(), arguments);
      case Scalar.EngineCall call ->
          new Scalar.EngineCall(
              call.name(),
              call.formula(),
              arguments,
              call.argumentTypes(),
              call.type(),
              call.nullable());
      case Scalar.Lambda lambda -> new Scalar.Lambda(lambda.parameters(), arguments.getFirst());
      case Scalar.KeyTest test ->
          new Scalar.KeyTest(test.runtimeFilter(), arguments.getFirst(), test.sorted());
      case Variable _, Scalar.Constant _, Scalar.Parameter _ -> scalar;
    };
  }

  /** The number of nodes in a scalar's tree. */
  public static int size(Scalar scalar) {
    return 1 + scalar.arguments().stream().mapToInt(Scalars::size).sum();
  }

  /** The conditions that two rows are not distinct, so that NULL matches NULL. */
  public static List<Scalar> sameValues(List<Variable> left, List<Variable> right) {
    return IntStream.range(0, left.size())
        .mapToObj(index -> test(Kernel.NOT_DISTINCT, left.get(index), right.get(index)))
        .toList();
  }

  /** Whether a scalar is a constant, or a parameter that stands for one of the statement's. */
  public static boolean isLiteral(Scalar scalar) {
    return scalar instanceof Scalar.Constant
        || (scalar instanceof Scalar.Parameter parameter
            && parameter.slot().source() == PlanParameter.Source.LITERAL);
  }
}
