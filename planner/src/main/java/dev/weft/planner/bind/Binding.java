package dev.weft.planner.bind;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.catalog.View;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.planner.decorrelate.Decorrelator;
import dev.weft.planner.function.AggregateFunctions;
import dev.weft.planner.function.Coercions;
import dev.weft.planner.function.Collations;
import dev.weft.planner.function.EngineArguments;
import dev.weft.planner.function.EngineCalls;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.function.ScalarFunctions;
import dev.weft.planner.logical.Declared;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.Dialect;
import dev.weft.sql.mysql.MySqlType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the binders of one statement share. A view in another dialect gets its own functions over
 * the same state.
 */
final class Binding {
  final Variables variables;
  final EngineCalls engine;
  final ScalarFunctions functions;
  final AggregateFunctions aggregates;
  final Coercions coercions;
  final Collations collations;
  final Decorrelator decorrelator;
  final LiftedLiterals literals;

  /** The variables that hold a table's column unchanged. */
  final Set<Variable> stored;

  /** The column that each of the {@link RowCalls} stands for. */
  final IdentityHashMap<Term, Variable> rowCalls = new IdentityHashMap<>();

  private final EngineFunctions engineFunctions;
  private final Planning planning;

  /** It only grows, so it may call a variable nullable below the outer join that makes it so. */
  private final Set<Variable> nullable;

  /** See {@link EngineArguments#standsForIntegers}. */
  private final Set<Variable> integers;

  private final Map<Integer, List<Variable>> sources = new HashMap<>();
  private final Map<Field, Variable> lambdaParameters = new HashMap<>();

  Binding(
      EngineFunctions engineFunctions,
      Planning planning,
      LiftedLiterals literals,
      Dialect dialect) {
    this(
        engineFunctions,
        planning,
        literals,
        dialect,
        new HashSet<>(),
        new HashSet<>(),
        new HashSet<>());
  }

  private Binding(
      EngineFunctions engineFunctions,
      Planning planning,
      LiftedLiterals literals,
      Dialect dialect,
      Set<Variable> nullable,
      Set<Variable> stored,
      Set<Variable> integers) {
    this.stored = stored;
    this.integers = integers;
    this.engineFunctions = engineFunctions;
    this.planning = planning;
    this.variables = planning.variables();
    this.literals = literals;
    this.nullable = nullable;
    this.engine =
        new EngineCalls(
            engineFunctions,
            planning,
            nullable::contains,
            type -> lambdaParameter(" element", type));
    this.functions =
        new ScalarFunctions(
            engine,
            planning.session(),
            dialect == Dialect.MYSQL ? dialect : Dialect.STANDARD,
            integers::contains);
    this.aggregates = new AggregateFunctions(engine, functions);
    this.coercions = functions.coercions();
    this.collations = functions.collations();
    this.decorrelator = new Decorrelator(variables);
  }

  Binding in(Dialect dialect) {
    return new Binding(engineFunctions, planning, literals, dialect, nullable, stored, integers);
  }

  /** A view that another front end binds. */
  LogicalPlan foreign(View view) {
    LogicalPlan plan = planning.bind(view);
    nullable.addAll(new Nullability().outputs(plan.relation()));
    return plan;
  }

  Variable fresh(String name, Type type, boolean mayBeNull) {
    return fresh(name, type, mayBeNull, Declared.NOTHING);
  }

  /** What was declared of another type's value counts only as far as it can. */
  Variable fresh(String name, Type type, boolean mayBeNull, Declared declared) {
    boolean typed =
        declared.type() != null
            && declared
                .type()
                .stored()
                .equals(
                    declared.type().name() == MySqlType.Name.TIMESTAMP
                            && type.bare() instanceof Type.DateTime64(int precision, _)
                        ? new Type.DateTime64(precision, "")
                        : type.bare());
    boolean text =
        declared.collation() != null
            && (type.bare() instanceof Type.Text || type.bare() instanceof Type.Enumeration);
    Variable variable =
        variables.fresh(
            name,
            type,
            typed || (text && declared.type() == null)
                ? declared
                : text ? declared.changed() : null);
    if (mayBeNull || type instanceof Type.Opaque) {
      nullable.add(variable);
    }
    return variable;
  }

  /** A variable whose values are computed from these, as a sum or a least one is. */
  Variable derived(String name, Type type, boolean mayBeNull, List<? extends Scalar> origins) {
    return derived(name, type, mayBeNull, origins, collations.ofAny(origins).withoutValues());
  }

  /** A variable whose values are taken from these. */
  Variable taken(String name, Type type, boolean mayBeNull, List<? extends Scalar> origins) {
    return derived(name, type, mayBeNull, origins, collations.ofAny(origins));
  }

  private Variable derived(
      String name,
      Type type,
      boolean mayBeNull,
      List<? extends Scalar> origins,
      Declared declared) {
    Variable variable = fresh(name, type, mayBeNull, declared);
    if (origins.stream()
        .allMatch(origin -> EngineArguments.standsForIntegers(origin, integers::contains))) {
      integers.add(variable);
    }
    return variable;
  }

  Variable holding(String name, Scalar value) {
    Variable variable = taken(name, value.type(), mayBeNull(value), List.of(value));
    if (value instanceof Variable column && stored.contains(column)) {
      stored.add(variable);
    }
    return variable;
  }

  /** The same rows in these types, each column with a variable of its own. */
  LogicalPlan converted(LogicalPlan plan, List<Type> types) {
    Map<Variable, Scalar> assignments = new LinkedHashMap<>();
    for (Variable column : plan.columns()) {
      Scalar value = coercions.inCommonType(column, types.get(assignments.size()));
      assignments.put(holding(column.name(), value), value);
    }
    return new LogicalPlan(
        new Relation.Project(plan.relation(), assignments), List.copyOf(assignments.keySet()));
  }

  /** Two columns of a table are two keys of a grouping set, even if their values are the same. */
  LogicalPlan withDistinctColumns(LogicalPlan plan) {
    List<Variable> columns = plan.columns();
    return Set.copyOf(columns).size() == columns.size()
        ? plan
        : converted(plan, columns.stream().map(Variable::type).toList());
  }

  /** Whether a column that is not grouped by may stand for any one of its group's values. */
  boolean groupsLoosely() {
    return functions.isMySql()
        && !MySqlVariables.value("sql_mode", planning.session().settings())
            .contains("ONLY_FULL_GROUP_BY");
  }

  boolean mayBeNull(Scalar scalar) {
    return Nullability.of(scalar, nullable::contains);
  }

  void padded(List<Variable> outputs) {
    nullable.addAll(outputs);
  }

  /** A CTE's items are defined anew for each use of it. */
  void define(int source, List<Variable> columns) {
    sources.put(source, columns);
  }

  Variable column(Form.Column column) {
    return columns(column.source()).get(column.index());
  }

  List<Variable> columns(int source) {
    return requireNonNull(sources.get(source));
  }

  /** The same variable each time, so that two lambdas written alike are equal. */
  Variable lambdaParameter(String name, Type type) {
    return lambdaParameters.computeIfAbsent(
        new Field(name, type), _ -> fresh(name, type, type.allowsNull()));
  }
}
