package dev.weft.planner.lower;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/**
 * Turns scalars into expressions over the positions of one row, and says exactly where NULLs can
 * be.
 */
final class ExpressionLowering {
  private final Map<Variable, Expression> columns = new HashMap<>();
  private final ToIntFunction<Scalar.Parameter> slots;

  ExpressionLowering(
      List<Variable> layout, List<Type> types, ToIntFunction<Scalar.Parameter> slots) {
    this.slots = slots;
    for (int position = 0; position < layout.size(); position++) {
      columns.put(
          layout.get(position), new Expression.ColumnReference(position, types.get(position)));
    }
  }

  Expression lower(Scalar scalar) {
    return switch (scalar) {
      case Variable variable -> requireNonNull(columns.get(variable), variable::toString);
      case Scalar.Constant constant ->
          new Expression.Literal(constant.value(), constant.type().nullableIf(constant.isNull()));
      case Scalar.Parameter parameter ->
          new Expression.Parameter(slots.applyAsInt(parameter), parameter.type());
      case Scalar.Call call -> call(call);
      case Scalar.EngineCall _, Scalar.Lambda _, Scalar.KeyTest _ ->
          throw new IllegalStateException("Only ClickHouse computes " + scalar);
    };
  }

  private Expression call(Scalar.Call call) {
    List<Scalar> arguments = call.arguments();
    if (call.type() instanceof Type.Bool
        && arguments.size() == 2
        && arguments.stream().map(Scalar::type).allMatch(Numbers::fitsInt64)
        && !arguments.getFirst().type().equals(arguments.getLast().type())) {
      arguments =
          arguments.stream()
              .map(
                  side ->
                      side.type().equals(Types.INT64)
                          ? side
                          : Scalars.call(Kernel.CAST, Types.INT64, side))
              .toList();
    }
    boolean nullable = Nullability.of(call, variable -> lower(variable).type().allowsNull());
    return new Expression.Call(
        call.kernel(),
        arguments.stream().map(this::lower).toList(),
        call.type().nullableIf(nullable));
  }
}
