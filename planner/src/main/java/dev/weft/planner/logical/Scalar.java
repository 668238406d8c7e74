package dev.weft.planner.logical;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.PlanParameter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An expression over variables. Its type is bare: whether it can be NULL depends on where in the
 * plan it stands, and is worked out by {@link Nullability}.
 */
public sealed interface Scalar
    permits Variable,
        Scalar.Constant,
        Scalar.Parameter,
        Scalar.Call,
        Scalar.EngineCall,
        Scalar.Lambda,
        Scalar.KeyTest {
  Type type();

  default List<Scalar> arguments() {
    return List.of();
  }

  record Constant(Value value, Type type) implements Scalar {
    public boolean isNull() {
      return value instanceof Value.Null;
    }
  }

  /** A constant that is bound at each run. The example is a literal's value when it was planned. */
  record Parameter(PlanParameter slot, Value example) implements Scalar {
    public Parameter(PlanParameter.Source source, Type type) {
      this(new PlanParameter(source, type), Value.NULL);
    }

    @Override
    public Type type() {
      return slot.type();
    }
  }

  /** As in a physical plan, but a comparison may mix integer types that Int64 holds. */
  record Call(Kernel kernel, List<Scalar> arguments, Type type) implements Scalar {}

  /**
   * A function that only ClickHouse computes.
   *
   * @param formula SQL with {@code $1}, {@code $2}, ... for the arguments, of which the name is
   *     only a label; or null for ClickHouse's function of that name
   * @param argumentTypes those for which ClickHouse named the result's type, Nullable or not
   * @param nullable whether that type was Nullable
   */
  record EngineCall(
      String name,
      @Nullable String formula,
      List<Scalar> arguments,
      List<Type> argumentTypes,
      Type type,
      boolean nullable)
      implements Scalar {}

  /** An argument of an {@link EngineCall}. Any of its parameters may be NULL. */
  record Lambda(List<Variable> parameters, Scalar body) implements Scalar {
    @Override
    public Type type() {
      return body.type();
    }

    @Override
    public List<Scalar> arguments() {
      return List.of(body);
    }
  }

  /** Whether a key passes a runtime filter. It stands only in the filter right above a scan. */
  record KeyTest(int runtimeFilter, Scalar key, boolean sorted) implements Scalar {
    @Override
    public Type type() {
      return Types.BOOL;
    }

    @Override
    public List<Scalar> arguments() {
      return List.of(key);
    }
  }
}
