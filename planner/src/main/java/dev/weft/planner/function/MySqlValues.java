package dev.weft.planner.function;

import static java.util.Objects.requireNonNull;

import dev.weft.block.collation.Collation;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.sql.mysql.MySqlType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells the values whose MySQL type means more than their stored one. */
public final class MySqlValues {
  private MySqlValues() {}

  /**
   * The type of a column's value, also through subqueries, CASE and COALESCE; and of a TIME or a
   * JSON value that a function made.
   */
  public static @Nullable MySqlType typeOf(Scalar value) {
    if (value instanceof Variable variable) {
      return variable.declared() == null ? null : variable.declared().type();
    }
    if (EngineCalls.isLabelled(value, MySqlTimes.LABEL)) {
      int digits = Numbers.valueOf(value.arguments().getLast()).orElseThrow().intValue();
      return MySqlType.of(MySqlType.Name.TIME, digits == 0 ? MySqlType.UNSTATED : digits);
    }
    if (EngineCalls.isLabelled(value, MySqlJson.LABEL)) {
      return MySqlType.of(MySqlType.Name.JSON, MySqlType.UNSTATED).under(Collation.UTF8MB4_BIN);
    }
    List<Optional<MySqlType>> types =
        choices(value).stream()
            .map(choice -> Optional.ofNullable(typeOf(choice)))
            .distinct()
            .toList();
    // MySQL makes plain text of a SET that is chosen.
    return types.size() == 1
        ? types.getFirst().filter(type -> type.name() != MySqlType.Name.SET).orElse(null)
        : null;
  }

  public static boolean is(Scalar value, MySqlType.Name name) {
    MySqlType type = typeOf(value);
    return type != null && type.name() == name;
  }

  /** What a CASE or a COALESCE chooses from, but for NULL; none for any other scalar. */
  static List<Scalar> choices(Scalar value) {
    List<Scalar> parts = value.arguments();
    return IntStream.range(0, parts.size())
        .filter(
            index ->
                Scalars.is(value, Kernel.COALESCE)
                    || (Scalars.is(value, Kernel.CASE)
                        && (index % 2 == 1 || index == parts.size() - 1)))
        .mapToObj(parts::get)
        .filter(choice -> !Scalars.isNull(choice) && !Scalars.is(choice, Kernel.TOO_MANY_ROWS))
        .toList();
  }

  /** A SET as the number with a bit for each of its members. */
  static Scalar bitsOfSet(EngineCalls engine, Scalar set) {
    List<Value> members =
        requireNonNull(typeOf(set)).members().stream().<Value>map(Value::of).toList();
    return engine.strict(
        "set_bits",
        "arraySum(@member -> if(has($2, @member), bitShiftLeft(toUInt64(1), indexOf($2, @member) - 1), 0), splitByChar(',', $1))",
        set,
        new Scalar.Constant(new Value.Items(members), new Type.Array(Types.STRING)));
  }
}
