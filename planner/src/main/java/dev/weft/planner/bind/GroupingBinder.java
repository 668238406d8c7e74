package dev.weft.planner.bind;

import com.google.common.base.Suppliers;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.function.AggregateFunctions;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the keys and the aggregates of one SELECT, and resolves references to them in the
 * clauses after grouping.
 */
final class GroupingBinder {
  private record Fold(
      Aggregation.Method method,
      List<Scalar> arguments,
      boolean distinct,
      @Nullable Scalar filter) {}

  private final Binding binding;
  private final Relation input;
  private final OrderedAggregates ordered;
  private final AggregateTerms aggregates;
  private final Set<Variable> inputColumns;
  private final Subqueries subqueries;
  private final ExpressionBinder ungrouped;
  private final IdentityHashMap<Term, Scalar> keyTerms = new IdentityHashMap<>();
  private final IdentityHashMap<Term, Boolean> plainTerms = new IdentityHashMap<>();
  private final Map<Scalar, Variable> keys = new LinkedHashMap<>();
  private final List<Set<Scalar>> sets;
  private final Variable setNumber;
  private final Map<Fold, Variable> folds = new LinkedHashMap<>();
  private final Supplier<Set<Variable>> determined;

  /** {@code order} is that of the input, and may be empty. */
  GroupingBinder(Binding binding, Relation input, List<OrderKey> order, @Nullable Term groups) {
    this.ordered = new OrderedAggregates(binding.variables, order);
    this.aggregates = new AggregateTerms(binding.aggregates);
    this.binding = binding;
    this.input = input;
    this.inputColumns = Relations.outputSet(input);
    this.subqueries = new Subqueries(binding);
    this.ungrouped =
        new ExpressionBinder(binding, subqueries, "GROUP BY or inside another aggregate");
    this.setNumber = binding.fresh("grouping_set", Types.INT32, false);
    List<Term> terms = groups == null ? List.of() : groups.operands();
    List<Scalar> values = ungrouped.bindAll(terms);
    List<List<Integer>> written =
        groups == null ? List.of(List.of()) : ((Form.Groups) groups.form()).sets();
    this.sets =
        written.stream()
            .map(set -> set.stream().map(values::get).collect(Collectors.toSet()))
            .toList();
    for (int index = 0; index < terms.size(); index++) {
      Scalar value = values.get(index);
      boolean padded = sets.stream().anyMatch(set -> !set.contains(value));
      keyTerms.put(terms.get(index), value);
      keys.computeIfAbsent(
          value,
          _ ->
              binding.taken(
                  value instanceof Variable column ? column.name() : "key",
                  value.type(),
                  padded || binding.mayBeNull(value),
                  List.of(value)));
    }
    this.determined =
        Suppliers.memoize(
            () ->
                !binding.functions.isMySql() || sets.size() > 1
                    ? Set.of()
                    : Dependencies.closure(
                        input,
                        values.stream()
                            .filter(Variable.class::isInstance)
                            .map(Variable.class::cast)
                            .toList()));
  }

  /**
   * The term's value if it is a key or an aggregate; or null if it must be built from its operands.
   */
  @Nullable Scalar intercept(Term term) {
    Variable key = key(term);
    if (key != null) {
      return key;
    }
    if (aggregates.isAggregate(term)) {
      return aggregate(term);
    }
    if (!keys.isEmpty()
        && isPlain(term, true)
        && ungrouped.bind(term) instanceof Scalar.Constant folded) {
      return folded;
    }
    if (term.calls("grouping") || term.calls("grouping_id")) {
      return groupingMask(term);
    }
    Variable added = binding.rowCalls.get(term);
    if (added != null && inputColumns.contains(added)) {
      throw term.place()
          .error(
              ErrorCode.NOT_AN_AGGREGATE,
              "This "
                  + ((Form.Call) term.form()).name()
                  + " must be in GROUP BY, or inside an aggregate");
    }
    if (term.form() instanceof Form.Column column && !allows(term)) {
      if (ungrouped.bind(term) instanceof Variable variable && isFixed(variable)) {
        return anyOf(variable);
      }
      throw term.place()
          .error(
              ErrorCode.NOT_AN_AGGREGATE,
              "The column " + column.name() + " must be in GROUP BY, or inside an aggregate");
    }
    return null;
  }

  @Nullable Variable key(Term term) {
    Scalar same = keyTerms.get(term);
    if (same != null) {
      return keys.get(same);
    }
    Scalar value = !keys.isEmpty() && isPlain(term, true) ? ungrouped.bind(term) : null;
    return value == null || value instanceof Scalar.Constant ? null : keys.get(value);
  }

  private boolean isFixed(Variable column) {
    return binding.groupsLoosely() || determined.get().contains(column);
  }

  private Variable anyOf(Variable column) {
    return folds.computeIfAbsent(
        new Fold(
            new Aggregation.InWorker(AggregateCall.Function.ANY_VALUE),
            List.of(column),
            false,
            null),
        _ -> binding.taken(column.name(), column.type(), true, List.of(column)));
  }

  /** Whether a column may be named after grouping. */
  boolean allows(Term column) {
    return key(column) != null
        || Collections.disjoint(Scalars.variables(ungrouped.bind(column)), inputColumns);
  }

  /** Whether binding the term over the ungrouped rows is possible, and adds nothing to the plan. */
  private boolean isPlain(Term term, boolean alone) {
    if (alone
        && (term.form() instanceof Form.Interval
            || term.form() instanceof Form.Lambda
            || term.form() instanceof Form.ColumnOrAlias)) {
      return false;
    }
    Boolean known = plainTerms.get(term);
    if (known == null) {
      known =
          switch (term.form()) {
            case Form.Subquery _, Form.Over _, Form.Filtered _, Form.LambdaParameter _ -> false;
            case Form.ColumnOrAlias _ -> true;
            case Form.Lambda(List<String> parameters) -> isClosed(term.part(0), parameters);
            default ->
                !aggregates.isAggregate(term)
                    && !term.calls("grouping")
                    && !term.calls("grouping_id")
                    && term.operands().stream().allMatch(operand -> isPlain(operand, false));
          };
      plainTerms.put(term, known);
    }
    return known;
  }

  /** As {@link #isPlain}, inside lambdas with these parameters. */
  private boolean isClosed(Term term, List<String> parameters) {
    return switch (term.form()) {
      case Form.LambdaParameter(String name) -> parameters.contains(name);
      case Form.Lambda(List<String> more) ->
          isClosed(term.part(0), Relations.concatenate(parameters, more));
      case Form.Subquery _, Form.Over _, Form.Filtered _ -> false;
      default ->
          isPlain(term, false)
              || (!aggregates.isAggregate(term)
                  && term.operands().stream().allMatch(operand -> isClosed(operand, parameters)));
    };
  }

  private Scalar aggregate(Term term) {
    boolean filtered = term.form() instanceof Form.Filtered;
    Term call = filtered ? term.part(0) : term;
    List<Scalar> operands = ungrouped.bindAll(call.operands());
    Scalar filter = filtered ? ungrouped.condition(term.part(1)) : null;
    Set<Variable> read = Scalars.variables(operands);
    if (!read.isEmpty()
        && Collections.disjoint(read, inputColumns)
        && Collections.disjoint(read, subqueries.results())) {
      throw term.place()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "An aggregate of only an enclosing query's columns is not supported under use_mpp_engine = 1");
    }
    Form.Call written = (Form.Call) call.form();
    return term.place()
        .locating(
            () ->
                binding.aggregates.apply(
                    ordered.order().isEmpty() ? written : AggregateFunctions.inOrder(written),
                    operands,
                    filter,
                    keys.isEmpty() ? (AggregateFunctions.FoldsOfAllRows) this::fold : this::fold));
  }

  private Scalar fold(
      Aggregation.Method method,
      List<Scalar> arguments,
      boolean distinct,
      @Nullable Scalar filter,
      Type type) {
    Aggregation shape = new Aggregation(method, List.of(), distinct, null);
    return folds.computeIfAbsent(
        new Fold(method, arguments, distinct, filter),
        _ ->
            binding.derived(
                shape.name(), type, shape.nullable(), arguments.stream().limit(1).toList()));
  }

  /**
   * Binds GROUPING(): one bit for each argument, the first being the highest, which is 1 where the
   * row's grouping set lacks it.
   */
  private Scalar groupingMask(Term term) {
    List<Scalar> arguments = ungrouped.bindAll(term.operands());
    if (arguments.isEmpty()
        || arguments.size() >= Long.SIZE
        || !keys.keySet().containsAll(arguments)) {
      throw term.place()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "The arguments of GROUPING must be from 1 to 63 keys of the GROUP BY");
    }
    List<Scalar> branches = new ArrayList<>();
    for (int number = 0; number < sets.size(); number++) {
      long mask = 0;
      for (Scalar argument : arguments) {
        mask = mask << 1 | (sets.get(number).contains(argument) ? 0 : 1);
      }
      if (number < sets.size() - 1) {
        branches.add(Scalars.test(Kernel.EQUAL, setNumber, number(number)));
      }
      branches.add(Scalars.integer(mask));
    }
    return Scalars.call(Kernel.CASE, Types.INT64, branches);
  }

  /** Rewrites a subquery after grouping to read the group keys in place of the input's columns. */
  Relation correlate(Relation subquery) {
    Map<Variable, Variable> names = new HashMap<>();
    for (Variable outer : Relations.free(subquery)) {
      Variable key = keys.get(outer);
      if (key != null) {
        names.put(outer, key);
      } else if (inputColumns.contains(outer) && isFixed(outer)) {
        names.put(outer, anyOf(outer));
      } else if (inputColumns.contains(outer)) {
        throw new WeftException(
            ErrorCode.NOT_AN_AGGREGATE,
            "The column " + outer.name() + " must be in GROUP BY for a subquery to use it");
      }
    }
    return new Renaming(names).in(subquery);
  }

  Relation build() {
    Relation rows = subqueries.attachTo(input);
    Computed computed = new Computed(binding.variables, rows.outputs());
    Map<Variable, Aggregation> calls = new LinkedHashMap<>();
    folds.forEach(
        (fold, result) -> {
          Scalar filter = fold.filter();
          // An argument is not computed for a row that the filter rejects, and so cannot fail
          // there.
          List<Scalar> arguments =
              fold.arguments().stream()
                  .map(
                      value ->
                          filter == null
                                  || value.arguments().isEmpty()
                                  || fold.method() instanceof Aggregation.InEngine
                              ? value
                              : Scalars.choose(filter, value, Scalars.none(value.type())))
                  .toList();
          calls.put(
              result,
              new Aggregation(
                  fold.method(),
                  computed.variablesFor(arguments),
                  fold.distinct(),
                  filter == null ? null : computed.variableFor(filter)));
        });
    if (sets.size() == 1) {
      CollatedGroups groups = new CollatedGroups(binding);
      keys.forEach((value, key) -> groups.add(key, value));
      calls.putAll(groups.spellings());
      return ordered.aggregate(
          Relations.extend(computed.over(rows), groups.computed()), groups.keys(), calls);
    }
    return overSets(rows, computed, calls);
  }

  private Relation overSets(Relation rows, Computed computed, Map<Variable, Aggregation> calls) {
    CollatedGroups groups = new CollatedGroups(binding);
    // For each column that the sets fill or leave NULL, the key that it belongs to.
    List<Scalar> written = new ArrayList<>();
    keys.forEach(
        (value, key) -> {
          groups.add(key, value);
          written.addAll(Collections.nCopies(groups.computed().size() - written.size(), value));
        });
    calls.putAll(groups.spellings());
    List<Variable> values = computed.variablesFor(List.copyOf(groups.computed().values()));
    List<List<Scalar>> variants = new ArrayList<>();
    List<List<Value>> grandTotals = new ArrayList<>();
    for (Set<Scalar> set : sets) {
      Scalar.Constant number = number(variants.size());
      List<Scalar> variant =
          IntStream.range(0, values.size())
              .mapToObj(
                  index ->
                      set.contains(written.get(index))
                          ? (Scalar) values.get(index)
                          : Scalars.none(values.get(index).type()))
              .toList();
      variants.add(Relations.concatenate(variant, List.of(number)));
      if (set.isEmpty()) {
        grandTotals.add(List.of(number.value()));
      }
    }
    Relation grouped =
        ordered.aggregate(
            new Relation.Expand(
                computed.over(rows),
                Relations.concatenate(groups.computed().keySet(), List.of(setNumber)),
                variants),
            Relations.concatenate(groups.keys(), List.of(setNumber)),
            calls);
    return grandTotals.isEmpty() ? grouped : withGrandTotals(grouped, calls, grandTotals);
  }

  /** Adds the row of an empty grouping set, which exists even when there is no input. */
  private Relation withGrandTotals(
      Relation grouped, Map<Variable, Aggregation> calls, List<List<Value>> numbers) {
    Variable wanted = binding.variables.like(setNumber);
    Map<Variable, Variable> inner = new HashMap<>();
    Map<Variable, Scalar> assignments = Relations.identity(grouped.outputs());
    Relations.concatenate(calls.keySet(), List.of(setNumber))
        .forEach(output -> inner.put(output, binding.variables.like(output)));
    Renaming renaming = new Renaming(inner);

    assignments.put(
        setNumber, Scalars.call(Kernel.COALESCE, Types.INT32, renaming.of(setNumber), wanted));
    calls.forEach(
        (result, call) -> assignments.put(result, call.orOverNoRows(renaming.of(result))));
    Relation joined =
        new Relation.Join(
            JoinKind.FULL,
            renaming.in(grouped),
            new Relation.Values(List.of(wanted), numbers),
            List.of(Scalars.test(Kernel.EQUAL, renaming.of(setNumber), wanted)));
    return new Relation.Project(joined, assignments);
  }

  private static Scalar.Constant number(int set) {
    return new Scalar.Constant(Value.of(set), Types.INT32);
  }
}
