package dev.weft.planner.clickhouse;

import dev.weft.block.Field;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ClickHouseTypes;
import dev.weft.planner.print.Formulas;
import dev.weft.planner.print.OpaqueValues;
import dev.weft.planner.print.Translations;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The aggregate calls of one SELECT, with their arguments in variables. */
final class AggregateCalls {
  /** The functions whose result does not depend on the order of their rows. */
  private static final Pattern ORDERLESS =
      Pattern.compile(
          "(count|sum|avg|min|max|uniq|var|stddev|covar|corr|groupBit|quantiles?Exact|windowFunnel|retention).*");

  private record Call(QueryTree node, List<Typed> arguments) {}

  private final Context context;
  private final List<Call> calls = new ArrayList<>();

  /**
   * @param arguments those of all the calls, in turn
   */
  AggregateCalls(Context context, List<QueryTree> nodes, List<Typed> arguments) {
    this.context = context;
    int start = 0;
    for (QueryTree node : nodes) {
      calls.add(new Call(node, arguments.subList(start, start + node.arguments().size())));
      start += node.arguments().size();
    }
  }

  /** A grouping of some rows, and the result of each call in it. */
  record Groups(Relation relation, List<Variable> results) {}

  /**
   * In two phases if that gives the same, and otherwise by one statement that has all the rows of
   * its groups.
   */
  Groups over(Relation input, List<Variable> keys, List<OrderKey> order) {
    boolean ordered =
        !order.isEmpty()
            && calls.stream()
                .anyMatch(call -> !ORDERLESS.matcher(call.node().function()).matches());
    if (!ordered && keys.stream().map(Variable::type).allMatch(ExactTypes::hasSameEquality)) {
      Optional<Groups> phased = inPhases(input, keys);
      if (phased.isPresent()) {
        return phased.get();
      }
    }
    Map<Variable, Scalar> columns = Relations.identity(keys);
    List<Variable> results =
        calls.stream()
            .map(call -> context.variables.fresh(call.node().function(), call.node().type()))
            .toList();
    for (int index = 0; index < calls.size(); index++) {
      Formula formula = new Formula();
      QueryTree node = calls.get(index).node();
      columns.put(
          results.get(index),
          formula
              .call(
                  node.function(),
                  applied(node, calls.get(index).arguments(), formula),
                  node.type())
              .scalar());
    }
    // Without keys there is one row, even if no call is left to say so.
    Relation.Clause grouping =
        new Relation.Clause(
            keys.isEmpty()
                ? "HAVING count() >= 0"
                : "GROUP BY " + Formulas.placeholders(1, keys.size()),
            List.copyOf(keys));
    return new Groups(
        new Relation.EngineSelect(
            input,
            "Aggregate",
            columns,
            ordered ? Relation.Clause.orderBy(order) : Relation.Clause.NONE,
            grouping,
            ExactTypes.hashable(keys)),
        results);
  }

  /** The text of a call of an aggregate or a window function. */
  static String applied(QueryTree node, List<Typed> arguments, Formula formula) {
    List<Typed> parameters = node.list("PARAMETERS").stream().map(Constants::verbatim).toList();
    return node.function()
        + (parameters.isEmpty() ? "" : "(" + formula.of(parameters) + ")")
        + "("
        + formula.of(arguments)
        + ")";
  }

  private Optional<Groups> inPhases(Relation input, List<Variable> keys) {
    Computed before = new Computed(context.variables, input.outputs());
    Map<Variable, Aggregation> aggregations = new LinkedHashMap<>();
    Map<Variable, Scalar> after = Relations.identity(keys);
    List<Variable> results = new ArrayList<>();
    for (Call call : calls) {
      Type type = call.node().type();
      boolean counts =
          call.node().calls("count")
              && call.arguments().stream()
                  .allMatch(
                      argument ->
                          ClickHouseTypes.canBeNull(argument.type())
                              && !(argument.type().bare() instanceof Type.Nothing));
      boolean distinct =
          call.node().calls("uniqExact")
              && call.arguments().size() == 1
              && type.equals(Types.UINT64)
              && Translations.hasSameOrder(call.arguments().getFirst().type().bare());
      counts |= distinct;
      Aggregation aggregation =
          counts
              ? new Aggregation(
                  new Aggregation.InWorker(AggregateCall.Function.COUNT),
                  before.variablesFor(call.arguments().stream().map(Typed::scalar).toList()),
                  distinct,
                  null)
              : inEngine(call, before);
      if (aggregation == null) {
        return Optional.empty();
      }
      boolean givesState =
          aggregation.method() instanceof Aggregation.InEngine engine && engine.phase().givesState;
      Variable raw =
          context.variables.fresh(
              call.node().function(), counts ? Types.INT64 : givesState ? Types.STRING : type);
      aggregations.put(raw, aggregation);
      Scalar result =
          counts
              ? Scalars.call(Kernel.CAST, Types.UINT64, raw)
              : givesState ? new Typed(raw, Types.STRING).castTo(type).scalar() : raw;
      results.add(result.equals(raw) ? raw : context.variables.fresh(raw.name(), type));
      after.put(results.getLast(), result);
    }
    return Optional.of(
        new Groups(
            new Relation.Project(
                new Relation.Aggregate(before.over(input), keys, aggregations), after),
            results));
  }

  /**
   * Null unless ClickHouse can compute it from states. A user's own -State and -Merge are phases of
   * the function before them.
   */
  private @Nullable Aggregation inEngine(Call call, Computed before) {
    Matcher name =
        Pattern.compile("(\\w+?)(Merge)?((?<!Simple)State)?").matcher(call.node().function());
    if (!name.matches() || name.group(1).matches(".*(Merge|State|nothing).*")) {
      return null;
    }
    String stem = name.group(1);
    boolean readsStates = name.group(2) != null;
    boolean givesState = name.group(3) != null;
    Type type = call.node().type();
    List<QueryTree> written = call.node().list("PARAMETERS");
    String parameters =
        written.isEmpty()
            ? ""
            : written.stream().map(Constants::literal).collect(Collectors.joining(", ", "(", ")"));
    List<Type> types =
        call.arguments().stream().map(argument -> ExactTypes.plain(argument.type())).toList();
    List<Field> columns =
        IntStream.rangeClosed(0, types.size())
            .mapToObj(
                index ->
                    new Field("c" + index, index < types.size() ? types.get(index) : Types.BOOL))
            .toList();
    try {
      String state =
          readsStates
              ? types.getFirst().sql()
              : context.functions.typeOf(
                  stem
                      + "State"
                      + parameters
                      + columns.stream()
                          .limit(types.size())
                          .map(Field::name)
                          .collect(Collectors.joining(", ", "(", ")")),
                  columns);
      Type stateType = TypeParser.parse(state);
      if (!(stateType instanceof Type.Opaque opaque && OpaqueValues.isState(opaque))
          || !ExactTypes.parse(
                  context.functions.typeOf(
                      stem + (givesState ? "MergeState" : "Merge") + parameters + "(state)",
                      List.of(new Field("state", stateType))))
              .equals(ExactTypes.plain(type))) {
        return null;
      }
      Aggregation.InEngine method =
          new Aggregation.InEngine(
              stem,
              parameters,
              types,
              state,
              type.allowsNull(),
              Value.NULL,
              readsStates ? Aggregation.Phase.MERGE : Aggregation.Phase.WHOLE);
      List<Scalar> arguments =
          call.arguments().stream()
              .map(
                  argument ->
                      readsStates ? argument.castTo(Types.STRING).scalar() : argument.scalar())
              .toList();
      return new Aggregation(
          givesState ? method.givingState() : method, before.variablesFor(arguments), false, null);
    } catch (WeftException _) {
      return null;
    }
  }
}
