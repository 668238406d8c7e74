package dev.weft.planner.bind;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.function.Comparisons;
import dev.weft.planner.function.ScalarFunctions;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.planner.resolved.TimeStep;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Binds the expressions of one clause. */
final class ExpressionBinder {
  private static final Map<String, Kernel> COMPARISONS =
      Map.of(
          "equals",
          Kernel.EQUAL,
          "notequals",
          Kernel.NOT_EQUAL,
          "less",
          Kernel.LESS,
          "lessorequals",
          Kernel.LESS_OR_EQUAL,
          "greater",
          Kernel.GREATER,
          "greaterorequals",
          Kernel.GREATER_OR_EQUAL,
          "isnotdistinctfrom",
          Kernel.NOT_DISTINCT);

  /** The functions that add an interval, and whether they go backward. */
  private static final Map<String, Boolean> SHIFTS =
      Map.of(
          "plus",
          false,
          "date_add",
          false,
          "adddate",
          false,
          "dateadd",
          false,
          "minus",
          true,
          "date_sub",
          true,
          "subdate",
          true,
          "datesub",
          true);

  private final Binding binding;
  private final Subqueries subqueries;
  private final String clause;
  private final @Nullable GroupingBinder grouping;
  private final @Nullable WindowBinder windows;
  private final IdentityHashMap<Term, Scalar> bound = new IdentityHashMap<>();
  private Map<String, Variable> lambdaParameters = Map.of();

  /** Whether the literals being bound may become a parameter. */
  private boolean lifting;

  /** For a clause that allows neither aggregates nor windows. */
  ExpressionBinder(Binding binding, Subqueries subqueries, String clause) {
    this(binding, subqueries, clause, null, null);
  }

  ExpressionBinder(
      Binding binding,
      Subqueries subqueries,
      String clause,
      @Nullable GroupingBinder grouping,
      @Nullable WindowBinder windows) {
    this.binding = binding;
    this.subqueries = subqueries;
    this.clause = clause;
    this.grouping = grouping;
    this.windows = windows;
  }

  /** The order that some {@link Form.Order} terms give, once their keys are variables. */
  static List<OrderKey> order(List<Term> terms, List<Variable> keys) {
    return IntStream.range(0, keys.size())
        .mapToObj(
            index -> {
              Form.Order order = (Form.Order) terms.get(index).form();
              terms.get(index).place().locating(() -> Comparisons.ordered(keys.get(index)));
              return new OrderKey(keys.get(index), order.descending(), order.nullsFirst());
            })
        .toList();
  }

  /** The conjuncts of a filter, in which NULL may as well be false. */
  List<Scalar> conditions(Term term) {
    if (term.calls("and")) {
      return term.operands().stream().flatMap(operand -> conditions(operand).stream()).toList();
    }
    if (term.form() instanceof Form.Subquery(Form.Use.Any(Kernel comparison), Query query)
        && (grouping == null || grouping.key(term) == null)) {
      return List.of(
          subquery(
              () ->
                  subqueries.anyIsTrue(comparison, bindAll(term.operands()), query, term.place())));
    }
    return Scalars.conjuncts(condition(term));
  }

  Scalar condition(Term term) {
    Scalar value = bind(term);
    return term.place().locating(() -> binding.coercions.condition(value));
  }

  List<Scalar> bindAll(List<Term> terms) {
    return terms.stream().map(this::bind).toList();
  }

  Scalar bind(Term term) {
    Scalar result = bound.get(term);
    if (result == null) {
      result = grouping == null ? null : grouping.intercept(term);
      result = result == null ? bindAnew(term) : result;
      bound.put(term, result);
    }
    // An alias or BETWEEN repeats a term, and later steps walk every repetition.
    binding.variables.count(result);
    return result;
  }

  private Scalar bindAnew(Term term) {
    SourceLocation place = term.place();
    return switch (term.form()) {
      case Form.Literal(Value value, Type type) -> {
        if (!lifting) {
          binding.literals.fix(term);
        }
        yield new Scalar.Constant(value, type);
      }
      case Form.SystemVariable(String name) ->
          place.locating(() -> binding.functions.variable(name));
      case Form.Column column -> binding.column(column);
      case Form.ColumnOrAlias _ -> {
        boolean column =
            grouping == null ? !clause.equals("HAVING") : grouping.allows(term.part(0));
        yield bind(term.part(column ? 0 : 1));
      }
      case Form.LambdaParameter(String name) ->
          Optional.ofNullable(lambdaParameters.get(name))
              .orElseThrow(
                  () ->
                      place.error(
                          ErrorCode.UNKNOWN_IDENTIFIER,
                          "The parameter "
                              + name
                              + " can be used only in its lambda, and there in no subquery, aggregate or arrayJoin"));
      case Form.Cast(Type type) -> cast(bind(term.part(0)), type, place);
      case Form.Call call -> call(call.name(), term);
      case Form.Subquery(Form.Use use, Query query) ->
          subquery(() -> subqueries.bind(use, bindAll(term.operands()), query, place));
      case Form.Over _ -> {
        if (windows == null) {
          throw place.error(ErrorCode.BAD_ARGUMENTS, "A window function cannot stand in " + clause);
        }
        yield windows.bind(term);
      }
      case Form.Filtered _ -> {
        bind(term.part(0));
        throw place.error(ErrorCode.BAD_ARGUMENTS, "FILTER must follow an aggregate");
      }
      case Form.Ambiguous(String name) ->
          throw place.error(
              ErrorCode.AMBIGUOUS_IDENTIFIER,
              "The name " + name + " is ambiguous; qualify it with its table");
      case Form.Interval _ ->
          throw place.error(
              ErrorCode.BAD_ARGUMENTS,
              "An interval must be added to a date or a time, or be a function's argument");
      case Form.Lambda _ ->
          throw place.error(
              ErrorCode.BAD_ARGUMENTS,
              "A lambda must be the first argument of a function, before arrays");
      case Form.Unresolved _ ->
          throw place.error(ErrorCode.BAD_ARGUMENTS, "A frame's distance must be a constant");
      case Form.Order _, Form.LimitBy _, Form.Groups _, Form.GroupsOfItems _ ->
          throw new IllegalStateException("Not an expression: " + term.form());
    };
  }

  private Scalar subquery(Supplier<Scalar> step) {
    return filtersRows() ? step.get() : binding.literals.withoutLifting(step);
  }

  private boolean filtersRows() {
    return clause.equals("WHERE") || clause.equals("ON");
  }

  private Scalar cast(Scalar value, Type type, SourceLocation place) {
    return place.locating(() -> binding.coercions.written(value, type));
  }

  private Scalar call(String written, Term term) {
    String name = written.toLowerCase(Locale.ROOT);
    List<Term> operands = term.operands();
    SourceLocation place = term.place();
    if (binding.aggregates.isAggregate(written) || name.equals("grouping")) {
      throw place.error(
          ErrorCode.NOT_AN_AGGREGATE, "The aggregate " + written + " cannot stand in " + clause);
    }
    Variable element = binding.rowCalls.get(term);
    if (element != null) {
      return element;
    }
    if (binding.functions.isRandom(written)) {
      throw place.error(
          ErrorCode.NOT_IMPLEMENTED,
          "The function "
              + written
              + " in FROM, in a frame or in WITH FILL is not supported under use_mpp_engine = 1");
    }
    Kernel comparison = COMPARISONS.get(name);
    if (comparison != null && operands.size() == 2) {
      return compare(comparison, operands.getFirst(), operands.getLast(), place);
    }
    if (name.equals("in") && operands.getFirst().calls("tuple")) {
      return Scalars.or(
          operands.stream()
              .skip(1)
              .map(row -> compare(Kernel.EQUAL, operands.getFirst(), row, place))
              .toList());
    }
    Boolean backward = SHIFTS.get(name);
    if (backward != null && operands.size() == 2) {
      int interval = !backward && operands.getFirst().form() instanceof Form.Interval ? 0 : 1;
      if (operands.get(interval).form() instanceof Form.Interval(TimeStep unit)) {
        Scalar start = bind(operands.get(1 - interval));
        Scalar amount = bind(operands.get(interval).part(0));
        return place.locating(
            () -> binding.functions.arithmetic().shifted(start, unit, amount, backward));
      }
    }
    List<Scalar> arguments = arguments(operands);
    return place.locating(
        () ->
            binding.functions.apply(
                written,
                arguments,
                index ->
                    arguments.get(index) instanceof Scalar.Constant
                        && isUntyped(operands.get(index))));
  }

  /** Whether no cast, column or function of ClickHouse's has a say in the term's type. */
  private static boolean isUntyped(Term term) {
    return term.form() instanceof Form.Literal
        || (term.form() instanceof Form.Call call
            && ScalarFunctions.isStandard(call.name())
            && term.operands().stream().allMatch(ExpressionBinder::isUntyped));
  }

  private Scalar compare(Kernel comparison, Term left, Term right, SourceLocation place) {
    if (filtersRows()
        && lambdaParameters.isEmpty()
        && binding.literals.mayLift(right)
        && bind(left) instanceof Variable column
        && binding.stored.contains(column)) {
      return liftedComparison(comparison, column, right, place);
    }
    boolean rows = left.calls("tuple") && right.calls("tuple");
    List<Scalar> first = bindAll(rows ? left.operands() : List.of(left));
    List<Scalar> second = bindAll(rows ? right.operands() : List.of(right));
    return place.locating(
        () -> binding.functions.comparisons().compareRows(comparison, first, second));
  }

  /**
   * Binds a comparison whose constant may become a plan parameter. The constant has a binder of its
   * own, so that any other use of its term is noticed.
   */
  private Scalar liftedComparison(
      Kernel comparison, Variable column, Term constant, SourceLocation place) {
    ExpressionBinder binder = new ExpressionBinder(binding, subqueries, clause);
    binder.lifting = true;
    Scalar value = binder.bind(constant);
    Scalar test =
        place.locating(() -> binding.functions.comparisons().compare(comparison, column, value));
    return binding.literals.lift(test, comparison, column, constant);
  }

  private List<Scalar> arguments(List<Term> operands) {
    if (operands.size() > 1
        && operands.getFirst().form() instanceof Form.Lambda(List<String> names)) {
      List<Scalar> rest = bindAll(operands.subList(1, operands.size()));
      return Relations.concatenate(List.of(lambda(names, operands.getFirst(), rest)), rest);
    }
    return operands.stream().map(this::argument).toList();
  }

  private Scalar argument(Term term) {
    if (!(term.form() instanceof Form.Interval(TimeStep unit))) {
      return bind(term);
    }
    Scalar amount = cast(bind(term.part(0)), Types.INT64, term.place());
    return term.place()
        .locating(() -> binding.functions.apply("toInterval" + unit.name(), List.of(amount)));
  }

  /**
   * The parameters stand for the elements of the arrays, or a map's keys and values, after any
   * accumulator.
   */
  private Scalar lambda(List<String> names, Term lambda, List<Scalar> arguments) {
    List<Type> types = new ArrayList<>();
    for (Scalar argument : arguments) {
      if (argument.type() instanceof Type.Array(Type element)) {
        types.add(element);
      } else if (argument.type() instanceof Type.Map(Type key, Type value)) {
        types.addAll(List.of(key, value));
      }
    }
    // arrayFold's last argument starts its first parameter.
    int elements =
        arguments.getLast().type() instanceof Type.Array ? types.size() - 1 : types.size();
    if (names.size() == elements + 1 && names.size() != types.size()) {
      types.addFirst(arguments.getLast().type());
    }
    if (names.size() > types.size()) {
      throw lambda
          .place()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "The lambda has "
                  + names.size()
                  + " parameters, but "
                  + types.size()
                  + " arrays follow it");
    }
    Map<String, Variable> outer = lambdaParameters;
    lambdaParameters = new HashMap<>(outer);
    List<Variable> parameters =
        IntStream.range(0, names.size())
            .mapToObj(index -> binding.lambdaParameter(names.get(index), types.get(index)))
            .toList();
    parameters.forEach(parameter -> lambdaParameters.put(parameter.name(), parameter));
    Scalar body = bind(lambda.part(0));
    lambdaParameters = outer;
    return new Scalar.Lambda(parameters, body);
  }
}
