package dev.weft.planner.logical;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Constant folding and simplification of a call whose arguments are already simplified. A call that
 * would fail is left as it is, so that it fails only if a row reaches it.
 */
final class ConstantFolding {
  private static final Map<Kernel, Kernel> OPPOSITES =
      Map.of(
          Kernel.EQUAL, Kernel.NOT_EQUAL,
          Kernel.NOT_EQUAL, Kernel.EQUAL,
          Kernel.LESS, Kernel.GREATER_OR_EQUAL,
          Kernel.GREATER_OR_EQUAL, Kernel.LESS,
          Kernel.GREATER, Kernel.LESS_OR_EQUAL,
          Kernel.LESS_OR_EQUAL, Kernel.GREATER);

  private ConstantFolding() {}

  static Scalar fold(Scalar.Call call) {
    List<Scalar> arguments = call.arguments();
    if (Nullability.isStrict(call.kernel()) && arguments.stream().anyMatch(Scalars::isNull)) {
      return Scalars.none(call.type());
    }
    return switch (call.kernel()) {
      case AND -> junction(call, Scalars.TRUE, Scalars.FALSE);
      case OR -> junction(call, Scalars.FALSE, Scalars.TRUE);
      case NOT -> negation(call, arguments.getFirst());
      case IS_NULL ->
          arguments.getFirst() instanceof Scalar.Constant constant
              ? truth(constant.isNull())
              : call;
      case CASE -> branches(call);
      case COALESCE -> coalesce(call);
      default ->
          arguments.stream().allMatch(Scalar.Constant.class::isInstance)
              ? ConstantCalls.evaluate(call).orElse(call)
              : call;
    };
  }

  static Scalar truth(boolean value) {
    return value ? Scalars.TRUE : Scalars.FALSE;
  }

  private static Scalar junction(Scalar.Call call, Scalar neutral, Scalar decisive) {
    Set<Scalar> parts = new LinkedHashSet<>();
    for (Scalar argument : call.arguments()) {
      parts.addAll(Scalars.is(argument, call.kernel()) ? argument.arguments() : List.of(argument));
    }
    parts.remove(neutral);
    if (parts.contains(decisive)) {
      return decisive;
    }
    return parts.size() > 1
        ? new Scalar.Call(call.kernel(), List.copyOf(parts), Types.BOOL)
        : parts.stream().findFirst().orElse(neutral);
  }

  /** The order is total, NaN included, so every comparison has an opposite. */
  private static Scalar negation(Scalar.Call call, Scalar argument) {
    if (argument instanceof Scalar.Constant) {
      return truth(argument.equals(Scalars.FALSE));
    }
    if (!(argument instanceof Scalar.Call(Kernel kernel, List<Scalar> parts, _))) {
      return call;
    }
    Kernel opposite = OPPOSITES.get(kernel);
    return switch (kernel) {
      case NOT -> parts.getFirst();
      case AND -> Scalars.or(parts.stream().map(Scalars::not).toList());
      case OR -> Scalars.and(parts.stream().map(Scalars::not).toList());
      default -> opposite == null ? call : new Scalar.Call(opposite, parts, Types.BOOL);
    };
  }

  private static Scalar branches(Scalar.Call call) {
    List<Scalar> kept = new ArrayList<>();
    Scalar otherwise = call.arguments().getLast();
    for (int index = 0; index + 1 < call.arguments().size(); index += 2) {
      Scalar condition = call.arguments().get(index);
      if (condition.equals(Scalars.TRUE)) {
        otherwise = call.arguments().get(index + 1);
        break;
      }
      if (!(condition instanceof Scalar.Constant)) {
        kept.addAll(call.arguments().subList(index, index + 2));
      }
    }
    kept.add(otherwise);
    return kept.size() == 1
        ? otherwise
        : new Scalar.Call(Kernel.CASE, List.copyOf(kept), call.type());
  }

  private static Scalar coalesce(Scalar.Call call) {
    List<Scalar> kept =
        call.arguments().stream().filter(argument -> !Scalars.isNull(argument)).toList();
    if (kept.isEmpty()) {
      return Scalars.none(call.type());
    }
    return kept.size() == 1 || kept.getFirst() instanceof Scalar.Constant
        ? kept.getFirst()
        : new Scalar.Call(Kernel.COALESCE, kept, call.type());
  }
}
