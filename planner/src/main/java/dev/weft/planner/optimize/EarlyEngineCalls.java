package dev.weft.planner.optimize;

import dev.weft.block.type.Type;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.FailureAnalysis;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Moves a call of ClickHouse's that reads one table from above the joins into that table's scan,
 * which spares the joined rows a round trip to the engine.
 */
public record EarlyEngineCalls(Estimator estimator, Variables variables) {
  /**
   * They fail for no value, so it does not matter that they also see the rows that the join drops.
   */
  private static final Pattern HARMLESS =
      Pattern.compile(
          String.join(
              "|",
              "to(Year|Quarter|Month|Week|YearWeek|ISOWeek|ISOYear|DayOf\\w+|Hour|Minute|Second|Monday|YYYYMM\\w*|StartOf\\w+|String)|dateTrunc|formatDateTime",
              "(lower|upper|length|substring|position|left|right)(UTF8)?|empty|notEmpty|concat|startsWith|endsWith|trim(Left|Right|Both)|replace(One|All)|splitBy(Char|String)",
              "domain\\w*|topLevelDomain|protocol|path\\w*|queryString|cut(WWW|QueryString\\w*|Fragment)|extractURLParameter|JSONExtract(String|U?Int|Float|Bool|Raw)|JSONHas",
              "(city|sip|int|xx)Hash(32|64)|has|hasAny|indexOf|arrayElement|tupleElement|mapContainsKey|if|multiIf|and|or|not|isNull|isNotNull|assumeNotNull"));

  /** These fail only for a decimal's overflow, or for text that is no value of another type. */
  private static final Pattern HARMLESS_ON_PLAIN_VALUES =
      Pattern.compile(
          "plus|minus|multiply|divide|negate|abs|(not)?[eE]quals|(less|greater)(OrEquals)?|in|notIn|toDate|toDateTime|toFloat64|toU?Int(8|16|32|64)");

  /** A join that keeps less of a table's rows than this makes the round trip the cheaper way. */
  private static final double LEAST_SHARE = 0.05;

  public Relation apply(Relation relation) {
    Relation done = Relations.mapInputs(relation, this::apply);
    if (!(done instanceof Relation.Project project) || Relations.isPlainScan(project.input())) {
      return done;
    }
    Relation[] input = {project.input()};
    Map<Scalar, Variable> moved = new HashMap<>();
    Map<Variable, Scalar> assignments = new LinkedHashMap<>(project.assignments());
    assignments.replaceAll(
        (_, value) ->
            Scalars.rewrite(
                value,
                part -> {
                  if (part instanceof Scalar.EngineCall call
                      && !moved.containsKey(call)
                      && isHarmless(call)
                      && !Scalars.variables(call).isEmpty()) {
                    Variable result = variables.fresh(call.name(), call.type());
                    computing(input[0], result, call, project.input())
                        .ifPresent(
                            extended -> {
                              input[0] = extended;
                              moved.put(call, result);
                            });
                  }
                  return moved.get(part);
                }));
    return moved.isEmpty() ? project : new Relation.Project(input[0], assignments);
  }

  private static boolean isHarmless(Scalar scalar) {
    return !FailureAnalysis.possibleIn(scalar instanceof Scalar.Call ? scalar : Scalars.TRUE)
        && scalar.arguments().stream().allMatch(EarlyEngineCalls::isHarmless)
        && switch (scalar) {
          case Scalar.EngineCall call ->
              call.formula() == null
                  && !(call.type() instanceof Type.Opaque)
                  && (HARMLESS.matcher(call.name()).matches()
                      || dividesByConstant(call)
                      || (HARMLESS_ON_PLAIN_VALUES.matcher(call.name()).matches()
                          && call.arguments().stream().allMatch(EarlyEngineCalls::isPlain))
                      || comparesTexts(call));
          case Scalar.Lambda _ -> false;
          default -> true;
        };
  }

  private static boolean isPlain(Scalar value) {
    return value instanceof Scalar.Constant
        ? !(value.type() instanceof Type.Decimal)
        : value.type() instanceof Type.Int
            || value.type() instanceof Type.Date
            || value.type() instanceof Type.DateTime;
  }

  private static boolean comparesTexts(Scalar.EngineCall call) {
    return call.name().matches("equals|notEquals")
        && call.arguments().stream().allMatch(side -> side.type() instanceof Type.Text);
  }

  private static boolean dividesByConstant(Scalar.EngineCall call) {
    return call.name().matches("intDiv|modulo")
        && call.arguments().getFirst().type() instanceof Type.Int
        && call.arguments().getLast().type() instanceof Type.Int
        && Numbers.valueOf(call.arguments().getLast())
            .filter(divisor -> divisor.signum() > 0)
            .isPresent();
  }

  /**
   * The relation with one more output, which the scan computes; or empty if no scan should. A side
   * that an outer join pads would lack the call's value for the padding.
   *
   * @param above the rows that the call would be computed for otherwise
   */
  private Optional<Relation> computing(
      Relation relation, Variable result, Scalar call, Relation above) {
    if (Relations.isPlainScan(relation)) {
      return estimator.rows(above) < LEAST_SHARE * estimator.rows(relation)
          ? Optional.empty()
          : Optional.of(Relations.extend(relation, Map.of(result, call)));
    }
    Set<Variable> read = Scalars.variables(call);
    return switch (relation) {
      case Relation.Filter filter ->
          computing(filter.input(), result, call, above)
              .map(input -> new Relation.Filter(input, filter.conditions()));
      case Relation.Project project
          when read.stream().allMatch(column -> column.equals(project.assignments().get(column))) ->
          computing(project.input(), result, call, above)
              .map(
                  input -> {
                    Map<Variable, Scalar> assignments = new LinkedHashMap<>(project.assignments());
                    assignments.put(result, result);
                    return new Relation.Project(input, assignments);
                  });
      case Relation.Join join
          when join.left().outputs().containsAll(read)
              && !JoinKinds.keepsUnmatchedRight(join.kind()) ->
          computing(join.left(), result, call, above)
              .map(left -> Relations.withInputs(join, List.of(left, join.right())));
      case Relation.Join join
          when join.right().outputs().containsAll(read)
              && !JoinKinds.keepsUnmatchedLeft(join.kind()) ->
          computing(join.right(), result, call, above)
              .map(right -> Relations.withInputs(join, List.of(join.left(), right)));
      default -> Optional.empty();
    };
  }
}
