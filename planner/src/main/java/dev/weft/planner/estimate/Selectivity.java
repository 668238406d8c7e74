package dev.weft.planner.estimate;

import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Estimates the selectivity of conditions, assuming independent columns . */
final class Selectivity {
  private static final double UNKNOWN = 0.25;
  private static final double PATTERN = 0.05;
  private static final double MOST_OF_A_FUNCTION = 50;

  /** A sample that finds only frequent values may have missed this share of others. */
  private static final double LEAST_REST = 0.001;

  private final Estimate input;

  private final Function<Scalar.Parameter, Value> parameters;

  Selectivity(Estimate input) {
    this(input, Scalar.Parameter::example);
  }

  private Selectivity(Estimate input, Function<Scalar.Parameter, Value> parameters) {
    this.input = input;
    this.parameters = parameters;
  }

  /** The estimator for the same statement with other literals. */
  Selectivity with(List<Value> literals) {
    return new Selectivity(input, parameter -> literals.get(parameter.slot().literal()));
  }

  static boolean hasParameter(Scalar condition) {
    return Scalars.contains(condition, Scalar.Parameter.class::isInstance);
  }

  Estimate filter(List<Scalar> conditions) {
    Map<Variable, List<Scalar>> bySubject = new LinkedHashMap<>();
    List<Scalar> others = new ArrayList<>();
    for (Scalar condition : conditions) {
      Set<Variable> read = Scalars.variables(condition);
      (read.size() == 1
              ? bySubject.computeIfAbsent(read.iterator().next(), _ -> new ArrayList<>())
              : others)
          .add(condition);
    }
    Map<Variable, Double> shares = new HashMap<>();
    bySubject.forEach((subject, tests) -> shares.put(subject, ofAll(tests)));
    double all = shares.values().stream().reduce(ofAll(others), (left, right) -> left * right);
    Estimate result = input.thinned(all);
    shares.forEach(
        (subject, share) -> {
          Estimate.Values before = input.column(subject);
          result
              .columns()
              .put(
                  subject,
                  before
                      .with(
                          Math.min(result.column(subject).distinct(), before.distinct() * share),
                          before.domain() * share)
                      .evenlySpread());
        });
    return result;
  }

  /** A lower and an upper bound on one column cut one range, and are not independent. */
  double ofAll(List<Scalar> conditions) {
    Map<Scalar, double[]> ranges = new HashMap<>();
    double share = 1;
    for (Scalar condition : conditions) {
      Optional<Cut> cut = cut(condition);
      if (cut.isEmpty()) {
        share *= of(condition);
      } else {
        double[] range = ranges.computeIfAbsent(cut.get().subject(), _ -> new double[] {0, 1});
        if (cut.get().keepsBelow()) {
          range[1] = Math.min(range[1], cut.get().at());
        } else {
          range[0] = Math.max(range[0], cut.get().at());
        }
      }
    }
    for (Map.Entry<Scalar, double[]> range : ranges.entrySet()) {
      share *=
          Math.max(
              range.getValue()[1] - range.getValue()[0], 1 / input.of(range.getKey()).distinct());
    }
    return share;
  }

  private double of(Scalar condition) {
    if (!(condition instanceof Scalar.Call(Kernel kernel, List<Scalar> arguments, _))) {
      return condition instanceof Scalar.KeyTest ? 1 : 0.5;
    }
    Scalar first = arguments.getFirst();
    return switch (kernel) {
      case AND -> ofAll(arguments);
      case OR ->
          1
              - arguments.stream()
                  .mapToDouble(branch -> 1 - ofAll(List.of(branch)))
                  .reduce(1, (left, right) -> left * right);
      case NOT -> Math.max(0.01, 1 - ofAll(arguments));
      case EQUAL, NOT_DISTINCT -> equality(arguments);
      case NOT_EQUAL -> Math.max(0.5, 1 - equality(arguments));
      case IN_SET ->
          arguments.getLast() instanceof Scalar.Constant(Value.Items(List<Value> items), _)
              ? Math.min(1, items.stream().mapToDouble(item -> share(first, item)).sum())
              : UNKNOWN;
      case IS_NULL -> Math.max(0.01, input.of(first).nullShare());
      case LIKE -> Math.max(PATTERN, 1 / input.of(first).distinct());
      default -> arguments.stream().allMatch(Variable.class::isInstance) ? 0.5 : UNKNOWN;
    };
  }

  private double equality(List<Scalar> sides) {
    Scalar first = resolved(sides.getFirst());
    Scalar last = resolved(sides.getLast());
    return last instanceof Scalar.Constant(Value value, _)
        ? share(first, value)
        : first instanceof Scalar.Constant(Value value, _)
            ? share(last, value)
            : 1 / Math.max(distinct(first), distinct(last));
  }

  /**
   * The selectivity of an equality. The values that are not frequent divide the rest of the rows
   * evenly.
   */
  private double share(Scalar subject, Value value) {
    Map<Value, Double> frequent = input.of(subject).frequent();
    Double known = frequent.get(value);
    if (known != null) {
      return known;
    }
    double rest = 1;
    for (double share : frequent.values()) {
      rest -= share;
    }
    return Math.max(rest, LEAST_REST) / Math.max(1, distinct(subject) - frequent.size());
  }

  private Scalar resolved(Scalar side) {
    return side instanceof Scalar.Parameter parameter && Scalars.isLiteral(parameter)
        ? new Scalar.Constant(parameters.apply(parameter), side.type())
        : side;
  }

  /** A function that is tested for equality usually has far fewer values than its argument. */
  private double distinct(Scalar side) {
    double most = Math.max(1, input.of(side).distinct());
    return CollationKeys.source(side) instanceof Variable || Scalars.is(side, Kernel.CAST)
        ? most
        : Math.min(most, MOST_OF_A_FUNCTION);
  }

  /** A bound on a column, as the share of the rows that are below it. */
  private record Cut(Scalar subject, double at, boolean keepsBelow) {}

  private Optional<Cut> cut(Scalar condition) {
    boolean less =
        Scalars.is(condition, Kernel.LESS) || Scalars.is(condition, Kernel.LESS_OR_EQUAL);
    if (!less
        && !Scalars.is(condition, Kernel.GREATER)
        && !Scalars.is(condition, Kernel.GREATER_OR_EQUAL)) {
      return Optional.empty();
    }
    boolean constantFirst = Scalars.isLiteral(condition.arguments().getFirst());
    Scalar subject = condition.arguments().get(constantFirst ? 1 : 0);
    boolean keepsBelow = less != constantFirst;
    boolean strict = Scalars.is(condition, Kernel.LESS) || Scalars.is(condition, Kernel.GREATER);
    double at =
        input
            .of(subject)
            .histogram()
            .below(
                magnitude(resolved(condition.arguments().get(constantFirst ? 0 : 1))),
                keepsBelow != strict);
    return Double.isNaN(at) ? Optional.empty() : Optional.of(new Cut(subject, at, keepsBelow));
  }

  private static double magnitude(Scalar scalar) {
    return switch (scalar) {
      case Scalar.Constant(Value.Whole(BigInteger stored), Type type) ->
          new BigDecimal(
                  stored,
                  type instanceof Type.DateTime64 time ? time.precision() : Numbers.scale(type))
              .doubleValue();
      case Scalar.Constant(Value.Real(double number), _) -> number;
      default -> Double.NaN;
    };
  }
}
