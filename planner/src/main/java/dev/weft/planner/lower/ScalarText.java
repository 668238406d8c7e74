package dev.weft.planner.lower;

import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.Caption;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes scalars for people to read. */
final class ScalarText {
  private static final int MOST_ITEMS = 10;
  private static final Map<Kernel, String> OPERATORS =
      Map.ofEntries(
          Map.entry(Kernel.AND, "AND"),
          Map.entry(Kernel.OR, "OR"),
          Map.entry(Kernel.EQUAL, "="),
          Map.entry(Kernel.NOT_EQUAL, "<>"),
          Map.entry(Kernel.LESS, "<"),
          Map.entry(Kernel.LESS_OR_EQUAL, "<="),
          Map.entry(Kernel.GREATER, ">"),
          Map.entry(Kernel.GREATER_OR_EQUAL, ">="),
          Map.entry(Kernel.NOT_DISTINCT, "<=>"),
          Map.entry(Kernel.IN_SET, "IN"),
          Map.entry(Kernel.LIKE, "LIKE"),
          Map.entry(Kernel.ADD, "+"),
          Map.entry(Kernel.SUBTRACT, "-"),
          Map.entry(Kernel.MULTIPLY, "*"),
          Map.entry(Kernel.DIVIDE, "/"),
          Map.entry(Kernel.MODULO, "%"));

  private ScalarText() {}

  static String of(List<? extends Scalar> scalars) {
    return scalars.stream().map(ScalarText::of).collect(Collectors.joining(", "));
  }

  static String of(Scalar scalar) {
    return switch (scalar) {
      case Variable variable -> variable.name().replaceAll("\\s+", " ");
      case Scalar.Constant(Value value, Type type) -> constant(value, type);
      case Scalar.Parameter(PlanParameter slot, _) -> of(slot);
      case Scalar.KeyTest(int filter, Scalar key, _) -> of(key) + " in filter " + filter;
      case Scalar.Lambda(List<Variable> parameters, Scalar body) ->
          "(" + of(parameters) + ") -> " + of(body);
      case Scalar.EngineCall call -> call.name() + "(" + of(call.arguments()) + ")";
      case Scalar.Call(Kernel kernel, List<Scalar> arguments, Type type) -> {
        String operator = OPERATORS.get(kernel);
        if (operator == null) {
          yield kernel.name().toLowerCase(Locale.ROOT)
              + "("
              + of(arguments)
              + (kernel == Kernel.CAST ? " AS " + type.sql() : "")
              + ")";
        }
        yield arguments.stream()
            .map(part -> needsParentheses(part, kernel) ? "(" + of(part) + ")" : of(part))
            .collect(Collectors.joining(" " + operator + " "));
      }
    };
  }

  static String of(PlanParameter slot) {
    return slot.source() == PlanParameter.Source.LITERAL
        ? Caption.literal(slot.literal())
        : "{" + slot.source().name().toLowerCase(Locale.ROOT) + "}";
  }

  private static boolean needsParentheses(Scalar part, Kernel parent) {
    boolean junction = parent == Kernel.AND || parent == Kernel.OR;
    return part instanceof Scalar.Call call
        && (junction
            ? call.kernel() == Kernel.AND || call.kernel() == Kernel.OR
            : OPERATORS.containsKey(call.kernel()));
  }

  private static String constant(Value value, Type type) {
    if (value instanceof Value.Items(List<Value> items)
        && type instanceof Type.Array(Type element)) {
      return items.stream()
          .limit(MOST_ITEMS)
          .map(item -> constant(item, element.bare()))
          .collect(Collectors.joining(", ", "[", items.size() > MOST_ITEMS ? ", ...]" : "]"));
    }
    if (value instanceof Value.Null) {
      return "NULL";
    }
    String text = ValueFormatter.text(type, value);
    return Numbers.isNumber(type) ? text : SqlText.string(text);
  }
}
