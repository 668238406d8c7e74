package dev.weft.planner.bind;

import com.google.common.collect.ImmutableMap;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.WindowCall;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.resolved.Term;
import dev.weft.planner.resolved.TimeStep;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Binds WITH FILL. ClickHouse adds the rows, along a copy of the key in a type that it can step
 * through. Their other columns are NULL.
 */
final class FillBinder {
  private final Binding binding;
  private final Query.Fill fill;
  private final List<OrderKey> order;
  private final Variable key;
  private final List<Scalar> arguments = new ArrayList<>();

  /** The sort keys before the filled one. Each of their groups is filled by itself. */
  private final List<Variable> prefix;

  /** Whether a row is in the group of NULL keys. */
  private final Variable missing;

  /** Whether a row is the input's, and whether it also has a key. A new row has false for both. */
  private final Variable stored;

  private final Variable valued;

  /** How many rows of the group are {@link #valued}, up to this one. */
  private final Variable valuedSoFar;

  FillBinder(Binding binding, Query.Fill fill, List<OrderKey> order) {
    this.binding = binding;
    this.fill = fill;
    this.order = order;
    this.key = order.get(fill.key()).variable();
    this.prefix = OrderKey.variables(order.subList(0, fill.key()));
    this.missing = binding.fresh("missing", Types.BOOL, false);
    this.stored = binding.fresh("stored", Types.BOOL, false);
    this.valued = binding.fresh("valued", Types.BOOL, false);
    this.valuedSoFar = binding.fresh("valued", Types.INT64, false);
  }

  /** The same variables, in no order. {@code columns} are those of the select list. */
  Relation bind(Relation rows, List<Variable> columns) {
    Scalar place = fill.place().locating(() -> position(key));
    // ClickHouse fills wrongly around a NULL, so such rows form a group of their own, at a bound.
    Term bound =
        fill.clauses()
            .getOrDefault(Query.Fill.Clause.TO, fill.clauses().get(Query.Fill.Clause.FROM));
    Scalar aside =
        bound != null
            ? value(bound, true)
            : new Scalar.Constant(
                place.type() instanceof Type.Floating ? new Value.Real(0) : Value.of(0),
                place.type());
    Variable position = binding.fresh("position", place.type(), false);
    Map<Variable, Scalar> added =
        ImmutableMap.of(
            position,
            Scalars.call(Kernel.COALESCE, place.type(), place, aside),
            missing,
            Scalars.test(Kernel.IS_NULL, key),
            valued,
            Scalars.not(Scalars.test(Kernel.IS_NULL, key)),
            stored,
            Scalars.TRUE);
    List<Variable> copied =
        fill.interpolated().stream()
            .map(columns::get)
            .distinct()
            .filter(column -> !OrderKey.variables(order).contains(column))
            .toList();
    String formula =
        orderBy(position)
            + (copied.isEmpty()
                ? ""
                : copied.stream()
                    .map(this::placeholder)
                    .collect(Collectors.joining(", ", " INTERPOLATE (", ")")));
    Relation filled =
        checked(
            new EngineSelects(binding)
                .through(
                    Relations.extend(rows, added),
                    "Fill",
                    new Relation.Clause(formula, List.copyOf(arguments))),
            position);

    // ClickHouse would copy into a group's first rows from the group before.
    Scalar copies = Scalars.or(List.of(stored, isPositive(valuedSoFar)));
    List<Variable> changed =
        rows.outputs().stream().filter(column -> !prefix.contains(column)).toList();
    Renaming inside = Renaming.of(changed, changed.stream().map(binding.variables::like).toList());
    Map<Variable, Scalar> outputs = Relations.identity(rows.outputs());
    changed.forEach(
        column ->
            outputs.put(
                column,
                Scalars.choose(
                    copied.contains(column) ? copies : stored,
                    inside.of(column),
                    column.equals(key) ? keyAt(position) : Scalars.none(column.type()))));
    binding.padded(changed.stream().filter(column -> !column.equals(key)).toList());
    return new Relation.Project(inside.in(filled), outputs);
  }

  /**
   * Drops the new rows of the NULL keys' group, unless no other has the range, and the group that
   * ClickHouse makes up for no rows.
   */
  private Relation checked(Relation filled, Variable position) {
    Variable allStored = binding.fresh("stored", Types.INT64, false);
    Variable allValued = binding.fresh("valued", Types.INT64, false);
    WindowCall.Bound edge = new WindowCall.Bound.Unbounded();
    Relation counted =
        new Relation.Window(
            filled,
            prefix.stream().distinct().toList(),
            List.of(new OrderKey(position, order.get(fill.key()).descending(), false)),
            List.of(stored, valued),
            ImmutableMap.of(
                allStored,
                count(0, edge),
                allValued,
                count(1, edge),
                valuedSoFar,
                count(1, new WindowCall.Bound.Rows(0))));
    Scalar onlyRange =
        fill.clauses().containsKey(Query.Fill.Clause.TO)
            ? Scalars.not(isPositive(allValued))
            : Scalars.FALSE;
    return new Relation.Filter(
        counted,
        List.of(
            Scalars.or(List.of(stored, Scalars.not(missing), onlyRange)),
            prefix.isEmpty() ? Scalars.TRUE : isPositive(allStored)));
  }

  private static WindowCall count(int flag, WindowCall.Bound end) {
    return new WindowCall.Aggregated(
        new AggregateCall(AggregateCall.Function.COUNT, List.of(), flag, Types.INT64),
        new WindowCall.Frame(new WindowCall.Bound.Unbounded(), end));
  }

  private static Scalar isPositive(Variable count) {
    return Scalars.test(Kernel.GREATER, count, Scalars.integer(0));
  }

  private String orderBy(Variable position) {
    List<String> keys = new ArrayList<>();
    for (OrderKey each : order) {
      String direction = each.descending() ? " DESC" : "";
      keys.add(
          keys.size() == fill.key()
              ? placeholder(missing)
                  + ", "
                  + placeholder(position)
                  + direction
                  + " WITH FILL"
                  + clauses(each.descending())
              : placeholder(each.variable())
                  + direction
                  + (each.nullsFirst() ? " NULLS FIRST" : ""));
    }
    return "ORDER BY " + String.join(", ", keys);
  }

  private String clauses(boolean descending) {
    StringBuilder text = new StringBuilder();
    for (Query.Fill.Clause clause : Query.Fill.Clause.values()) {
      Term written = fill.clauses().get(clause);
      if (written != null) {
        text.append(
            " "
                + clause
                + " "
                + placeholder(
                    value(
                        written,
                        clause == Query.Fill.Clause.FROM || clause == Query.Fill.Clause.TO)));
      } else if (clause == Query.Fill.Clause.STEP) {
        text.append(" STEP " + placeholder(distance(Scalars.integer(descending ? -1 : 1), null)));
      }
    }
    return text.toString();
  }

  private Scalar value(Term written, boolean isBound) {
    TimeStep unit =
        !isBound && written.form() instanceof Form.Interval interval ? interval.unit() : null;
    Scalar value =
        new ExpressionBinder(binding, new Subqueries(binding), "WITH FILL")
            .bind(unit == null ? written : written.part(0));
    if (!Scalars.variables(value).isEmpty() || Scalars.isNull(value)) {
      throw written
          .place()
          .error(ErrorCode.BAD_ARGUMENTS, "WITH FILL takes constants that are not NULL");
    }
    return written.place().locating(() -> isBound ? position(value) : distance(value, unit));
  }

  /** A number beside a date counts days, and beside a time seconds. */
  private Scalar distance(Scalar amount, @Nullable TimeStep unit) {
    if (Numbers.isNumber(key.type())) {
      if (unit != null) {
        throw new WeftException(
            ErrorCode.TYPE_MISMATCH, "An interval cannot be added to " + key.type().sql());
      }
      return position(amount);
    }
    TimeStep step =
        Objects.requireNonNullElse(
            unit, position(key).type().equals(Types.DATE32) ? TimeStep.DAY : TimeStep.SECOND);
    return binding.functions.apply("toInterval" + step, List.of(whole(amount)));
  }

  /**
   * A key or a bound as ClickHouse gets it. An exact number is counted in units of the key's last
   * digit.
   */
  private Scalar position(Scalar value) {
    return switch (key.type()) {
      case Type.Floating _ -> binding.coercions.cast(value, Types.FLOAT64);
      case Type.Date _, Type.Date32 _ -> binding.coercions.cast(value, Types.DATE32);
      case Type.DateTime(String zone) ->
          binding.coercions.cast(value, new Type.DateTime64(0, zone));
      case Type.DateTime64 time -> binding.coercions.cast(value, time);
      case Type type when Numbers.isExact(type) -> whole(scaled(value, Numbers.scale(type)));
      default ->
          throw new WeftException(
              ErrorCode.TYPE_MISMATCH,
              "WITH FILL needs a number, a date or a time, not " + key.type().sql());
    };
  }

  private Scalar keyAt(Variable position) {
    return binding.coercions.cast(scaled(position, -Numbers.scale(key.type())), key.type());
  }

  /** The number times a power of ten. */
  private Scalar scaled(Scalar number, int exponent) {
    Scalar factor =
        exponent < 0
            ? new Scalar.Constant(Value.of(1), Numbers.decimal(0, -exponent))
            : new Scalar.Constant(
                new Value.Whole(BigInteger.TEN.pow(exponent)), Numbers.decimal(exponent + 1, 0));
    return exponent == 0 ? number : binding.functions.apply("multiply", List.of(number, factor));
  }

  private Scalar whole(Scalar number) {
    boolean rounds =
        Numbers.valueOf(number)
            .map(value -> value.stripTrailingZeros().scale() > 0)
            .orElse(
                number instanceof Scalar.Constant(Value.Real(double real), _)
                    && real != Math.rint(real));
    if (rounds) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "WITH FILL has a value with more digits after the point than "
              + key.type().sql()
              + "; cast the key");
    }
    return binding.coercions.cast(number, Types.INT64);
  }

  private String placeholder(Scalar argument) {
    arguments.add(argument);
    return "$" + arguments.size();
  }
}
