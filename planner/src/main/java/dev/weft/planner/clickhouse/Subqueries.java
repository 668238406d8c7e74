package dev.weft.planner.clickhouse;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.decorrelate.Decorrelator;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Joins a SELECT's rows with the subqueries in its expressions. */
record Subqueries(Context context, Rows rows, Expressions expressions) {
  static final Pattern IN = Pattern.compile("(?i)(global)?(not)?(null)?in");

  /** Whether it is an EXISTS, or an IN of a subquery. */
  static boolean isTest(QueryTree call) {
    return call.calls("exists")
        || (call.is("FUNCTION")
            && IN.matcher(call.function()).matches()
            && !call.arguments().getLast().kind.matches("CONSTANT|FUNCTION|COLUMN"));
  }

  /** A Bool. */
  Scalar test(QueryTree call) {
    QueryTree operand = call.arguments().getLast();
    Unsupported.refuseIf(!operand.isQuery(), "IN with this kind of table");
    Variable mark = context.variables.fresh("exists", Types.BOOL);
    if (call.calls("exists")) {
      Relation found = new Queries(context).bind(operand).rows();
      rows.relation =
          new Decorrelator(context.variables).join(JoinKind.MARK, rows.relation, found, mark);
      return mark;
    }
    Typed tested = expressions.value(call.arguments().getFirst());
    Bound set = new Queries(context).bind(operand);
    List<Typed> members =
        set.columns().size() == 1 ? elements(set.typed().getFirst()) : set.typed();
    List<Typed> values =
        members.size() == 1
                && !(tested.type() instanceof Type.Tuple(List<Type> only, _) && only.size() == 1)
            ? List.of(tested)
            : elements(tested);
    Unsupported.refuseIf(values.size() != members.size(), "IN between tuples of different shapes");
    String name = Ascii.toLowerCase(call.function());
    boolean nullsMatch = name.contains("null");
    List<Scalar> conditions =
        IntStream.range(0, values.size())
            .mapToObj(index -> membership(values.get(index), members.get(index), nullsMatch))
            .flatMap(condition -> Scalars.conjuncts(condition).stream())
            .toList();
    rows.relation = new Relation.Join(JoinKind.MARK, rows.relation, set.rows(), conditions, mark);
    // A NULL in the set is ignored, and only a NULL that is tested gives NULL.
    Scalar found =
        call.type().allowsNull() && !nullsMatch
            ? Scalars.or(
                List.of(
                    mark,
                    Scalars.and(
                        List.of(
                            Scalars.test(Kernel.IS_NULL, tested.scalar()),
                            Scalars.none(Types.BOOL)))))
            : mark;
    return name.contains("not") ? Scalars.not(found) : found;
  }

  private static List<Typed> elements(Typed value) {
    if (!(value.type() instanceof Type.Tuple(List<Type> types, _))) {
      return List.of(value);
    }
    return IntStream.range(0, types.size())
        .mapToObj(
            index ->
                value.scalar() instanceof Scalar.EngineCall call && call.name().equals("tuple")
                    ? new Typed(call.arguments().get(index), types.get(index))
                    : Typed.call(
                        "tupleElement",
                        types.get(index),
                        List.of(value, new Typed(Scalars.integer(index + 1L), Types.INT64))))
        .toList();
  }

  /** ClickHouse casts the value to the set's type, and one that does not fit is not in the set. */
  private Scalar membership(Typed value, Typed member, boolean nullsMatch) {
    Type from = value.type().bare();
    Type to = member.type().bare();
    boolean converts =
        !from.equals(to)
            && !(from instanceof Type.Int one
                && to instanceof Type.Int other
                && Math.max(one.bits(), other.bits()) <= Long.SIZE);
    Unsupported.refuseIf(
        converts
            && (!ClickHouseTypes.canBeNull(to)
                || to instanceof Type.Nothing
                || from instanceof Type.Nothing),
        "IN between " + from.sql() + " and " + to.sql());
    Typed key = converts ? value.castOrNull(to) : value;
    Scalar equal =
        JoinConditions.match(context, key, member, nullsMatch)
            .orElseThrow(() -> Unsupported.construct("IN with a subquery of " + to.sql()));
    if (!converts || !nullsMatch) {
      return equal;
    }
    // The NULL of a value that does not fit is not the set's NULL.
    return Scalars.and(
        List.of(
            equal,
            Scalars.test(
                Kernel.EQUAL,
                Scalars.test(Kernel.IS_NULL, value.scalar()),
                Scalars.test(Kernel.IS_NULL, key.scalar()))));
  }

  /** The value of its only row, or NULL if it has none. */
  Typed scalar(QueryTree query, Type type) {
    int correlated = query.flag("is_correlated") ? 1 : 0;
    context.correlation += correlated;
    Bound bound = new Queries(context).bind(query);
    context.correlation -= correlated;

    Rows inner = new Rows(context, bound.rows());
    Typed item =
        bound.columns().size() == 1
            ? bound.typed().getFirst()
            : Typed.call(
                "tuple",
                ExactTypes.parse(new Type.Tuple(Field.types(bound.fields()), List.of()).sql()),
                bound.typed());
    Variable value = inner.variablesFor(List.of(item)).getFirst();
    if (!Relations.hasExactlyOneRow(inner.relation)) {
      Variable count = context.variables.fresh("rows", Types.INT64);
      Variable any = context.variables.like(value);
      Relation one =
          new Relation.Aggregate(
              inner.relation,
              List.of(),
              ImmutableMap.of(
                  count,
                  Aggregation.of(AggregateCall.Function.COUNT),
                  any,
                  Aggregation.of(AggregateCall.Function.ANY_VALUE, value)));
      Scalar failure =
          Scalars.call(
              Kernel.TOO_MANY_ROWS,
              value.type(),
              Scalars.string("Scalar subquery returned more than one row"));
      value = context.variables.like(value);
      inner.relation =
          new Relation.Project(
              one,
              Map.of(
                  value,
                  Scalars.choose(
                      Scalars.test(Kernel.GREATER, count, Scalars.integer(1)), failure, any)));
      context.padded.add(value);
    }
    rows.relation =
        new Decorrelator(context.variables)
            .join(
                JoinKind.INNER,
                rows.relation,
                new Relation.Project(inner.relation, Map.of(value, value)),
                null);
    return context.conform(value, type);
  }
}
