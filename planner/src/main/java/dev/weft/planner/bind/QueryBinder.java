package dev.weft.planner.bind;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.View;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.logical.Declared;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.OpaqueValues;
import dev.weft.planner.resolved.From;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.Dialect;
import dev.weft.sql.mysql.MySqlType;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Binds whole queries and FROM clauses. The plan that it gives has no correlated part left. */
public final class QueryBinder {
  private final Binding binding;

  QueryBinder(Binding binding) {
    this.binding = binding;
  }

  /** The result's columns, and the query with its opaque values as the text that clients get. */
  public record Result(List<Field> fields, Map<Integer, MySqlType> declared, LogicalPlan bound) {}

  public static Result bindForClient(
      Query query, EngineFunctions functions, Planning planning, LiftedLiterals literals) {
    Binding binding =
        new Binding(
            functions, planning, literals, planning.session().settings().get(Settings.SQL_DIALECT));
    LogicalPlan bound = new QueryBinder(binding).query(query);
    List<Field> fields =
        IntStream.range(0, query.names().size())
            .mapToObj(
                index -> new Field(query.names().get(index), bound.columns().get(index).type()))
            .toList();
    return new Result(
        fields,
        declared(bound.columns()),
        binding.converted(
            bound,
            Field.types(fields).stream()
                .map(
                    type ->
                        type instanceof Type.Opaque opaque && !OpaqueValues.isState(opaque)
                            ? Types.STRING
                            : type)
                .toList()));
  }

  /** Text that was computed is a VARCHAR or a VARBINARY of no stated length. */
  private static Map<Integer, MySqlType> declared(List<Variable> columns) {
    Map<Integer, MySqlType> types = new HashMap<>();
    for (int index = 0; index < columns.size(); index++) {
      Declared declared =
          Objects.requireNonNullElse(columns.get(index).declared(), Declared.NOTHING);
      Collation collation = declared.collation();
      if (declared.type() != null) {
        types.put(index, declared.type());
      } else if (collation != null && collation != Collation.OF_STRING) {
        types.put(
            index,
            MySqlType.of(
                    collation == Collation.BINARY
                        ? MySqlType.Name.VARBINARY
                        : MySqlType.Name.VARCHAR,
                    MySqlType.UNSTATED)
                .under(collation));
      }
    }
    return types;
  }

  public static LogicalPlan bind(
      Query query, EngineFunctions functions, Planning planning, Dialect dialect) {
    return new QueryBinder(new Binding(functions, planning, LiftedLiterals.none(), dialect))
        .query(query);
  }

  LogicalPlan query(Query query) {
    return switch (query) {
      case Query.Select select -> sorted(select).withoutKeys();
      case Query.Generated generated -> Generators.bind(binding, generated);
      case Query.SetOperation operation -> new SetOperationBinder(binding, this).bind(operation);
      case Query.Recursive recursive -> new RecursionBinder(binding, this).bind(recursive);
      case Query.Written(Query view, Dialect dialect) ->
          new QueryBinder(binding.in(dialect)).query(view);
      case Query.Foreign(View view) -> binding.foreign(view);
    };
  }

  private SortedPlan sorted(Query query) {
    return switch (query) {
      case Query.Select select -> new SelectBinder(binding, select).bind(sortedFrom(select.from()));
      case Query.Written(Query view, Dialect dialect) ->
          new QueryBinder(binding.in(dialect)).sorted(view);
      case Query.SetOperation _, Query.Recursive _, Query.Generated _, Query.Foreign _ ->
          SortedPlan.unordered(query(query));
    };
  }

  /** Only a lone subquery, view or CTE has an order. */
  private SortedPlan sortedFrom(@Nullable From from) {
    if (!(from instanceof From.Derived(int id, Query query))) {
      return new SortedPlan(from(from), List.of(), List.of());
    }
    SortedPlan sorted = sorted(query);
    List<Variable> kept =
        Relations.concatenate(
            sorted.columns(),
            OrderKey.variables(sorted.order()).stream()
                .distinct()
                .filter(key -> !sorted.columns().contains(key))
                .toList());
    LogicalPlan bound =
        binding.withDistinctColumns(
            new LogicalPlan(new Relation.Project(sorted.rows(), Relations.identity(kept)), kept));
    binding.define(id, bound.columns().subList(0, sorted.columns().size()));
    return new SortedPlan(
        bound.relation(),
        binding.columns(id),
        sorted.order().stream()
            .map(
                key ->
                    new OrderKey(
                        bound.columns().get(kept.indexOf(key.variable())),
                        key.descending(),
                        key.nullsFirst()))
            .toList());
  }

  private Relation from(@Nullable From from) {
    return switch (from) {
      case null -> Relations.unit();
      case From.Stored stored -> scan(stored);
      case From.Derived derived -> sortedFrom(derived).rows();
      case From.WorkingRows(int id, int recursion) -> {
        binding.define(
            id,
            binding.columns(recursion).stream()
                .map(column -> binding.holding(column.name(), column))
                .toList());
        yield new Relation.WorkingRows(binding.columns(id));
      }
      case From.Unnested(From left, int id, List<Term> arrays, boolean keepsEmpty) -> {
        LogicalPlan elements = ArrayJoins.unnest(binding, from(left), arrays, keepsEmpty);
        binding.define(id, elements.columns());
        yield elements.relation();
      }
      case From.Joined joined -> join(joined);
      case From.Matched matched -> matched(matched);
    };
  }

  private Relation matched(From.Matched join) {
    SortedPlan left = sortedFrom(join.left());
    SortedPlan right = sortedFrom(join.right());
    return join.kind() == JoinKind.RIGHT
        ? new MatchingJoins(binding, join).bind(right, left)
        : new MatchingJoins(binding, join).bind(left, right);
  }

  private Relation scan(From.Stored stored) {
    Map<Variable, TableColumn> columns = new LinkedHashMap<>();
    for (TableColumn column : stored.columns()) {
      columns.put(
          binding.fresh(
              column.name(),
              column.type(),
              column.type().allowsNull(),
              column.mySql() == null ? Declared.NOTHING : Declared.of(column.mySql().type())),
          column);
    }
    binding.stored.addAll(columns.keySet());
    Relation scan = new Relation.Scan(stored.table(), columns, stored.merged(), stored.sample());
    Map<Variable, Scalar> shown = new LinkedHashMap<>();
    for (Variable column : columns.keySet()) {
      Scalar value = binding.coercions.shown(column);
      shown.put(
          value.equals(column)
              ? column
              : binding.fresh(
                  column.name(),
                  value.type(),
                  binding.mayBeNull(column),
                  requireNonNull(column.declared())),
          value);
    }
    binding.define(stored.id(), List.copyOf(shown.keySet()));
    return shown.keySet().equals(columns.keySet()) ? scan : new Relation.Project(scan, shown);
  }

  private Relation join(From.Joined joined) {
    JoinKind kind = joined.kind();
    Relation left = from(joined.left());
    Relation right = from(joined.right());
    Subqueries subqueries = new Subqueries(binding);
    Term written = joined.condition();
    List<Scalar> conditions =
        written == null
            ? List.of()
            : new ExpressionBinder(binding, subqueries, "ON").conditions(written);
    binding.padded(JoinKinds.keepsUnmatchedLeft(kind) ? right.outputs() : List.of());
    binding.padded(JoinKinds.keepsUnmatchedRight(kind) ? left.outputs() : List.of());

    boolean lateral = !Collections.disjoint(Relations.free(right), left.outputs());
    if (lateral && JoinKinds.keepsUnmatchedRight(kind)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The right side of a " + kind + " JOIN cannot use the left side's columns");
    }
    if (kind == JoinKind.INNER) {
      return Relations.filter(
          subqueries.attachTo(binding.decorrelator.join(kind, left, right, null)), conditions);
    }
    // A subquery that reads one side is computed on that side, before the join.
    left = subqueries.attachThoseWithout(right.outputs(), left);
    right = subqueries.attachThoseWithout(left.outputs(), right);
    if (!lateral && subqueries.isEmpty()) {
      return new Relation.Join(kind, left, right, conditions);
    }
    if (kind == JoinKind.RIGHT) {
      return binding.decorrelator.join(
          JoinKind.LEFT,
          /* left= */ right,
          Relations.filter(subqueries.attachTo(left), conditions),
          null);
    }
    Subqueries again = subqueries.copy();
    Relation fromLeft =
        binding.decorrelator.join(
            JoinKind.LEFT, left, Relations.filter(subqueries.attachTo(right), conditions), null);
    if (kind == JoinKind.LEFT) {
      return fromLeft;
    }
    Variable matched = binding.fresh("matched", Types.BOOL, false);
    Relation marked =
        binding.decorrelator.join(
            JoinKind.MARK,
            /* left= */ right,
            Relations.filter(again.attachTo(left), conditions),
            matched);
    return binding.decorrelator.fullJoin(
        Relations.concatenate(left.outputs(), right.outputs()),
        fromLeft,
        Relations.filter(marked, List.of(Scalars.not(matched))));
  }
}
