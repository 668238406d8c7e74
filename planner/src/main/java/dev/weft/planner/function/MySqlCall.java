package dev.weft.planner.function;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import java.math.BigDecimal;
import java.util.List;

/**
 * One call of a MySQL function, with accessors that coerce each argument to the wanted kind of
 * value.
 */
record MySqlCall(
    String name, List<Scalar> arguments, ScalarFunctions functions, MySqlCoercions coercions) {
  int size() {
    return arguments.size();
  }

  Scalar get(int index) {
    return arguments.get(index);
  }

  EngineCalls engine() {
    return coercions.engine();
  }

  Scalar text(int index) {
    return coercions.text(get(index));
  }

  Scalar[] texts() {
    return arguments.stream().map(coercions::text).toArray(Scalar[]::new);
  }

  Scalar integer(int index) {
    return coercions.integer(get(index));
  }

  Scalar number(int index) {
    return coercions.number(get(index));
  }

  Scalar real(int index) {
    Scalar number = coercions.standard().hidden().behind(number(index));
    return number.type() instanceof Type.Decimal
        ? engine().formula("double", "toFloat64(toString($1))", number)
        : cast(number, Types.FLOAT64);
  }

  Scalar moment(int index) {
    return coercions.moment(get(index));
  }

  Scalar cast(Scalar value, Type type) {
    return coercions.standard().cast(value, type);
  }

  String constantText(int index) {
    if (get(index) instanceof Scalar.Constant(Value.Bytes text, Type.Text _)) {
      return text.toString();
    }
    throw unsupported("argument " + (index + 1) + " is not a constant string");
  }

  /** A constant within bounds, or the default if the call has no such argument. */
  int constantInteger(int index, int least, int most, int otherwise) {
    if (index >= size()) {
      return otherwise;
    }
    return Numbers.valueOf(integer(index))
        .map(BigDecimal::longValue)
        .filter(number -> number >= least && number <= most)
        .orElseThrow(
            () ->
                unsupported(
                    "argument %d is not a constant from %d to %d"
                        .formatted(index + 1, least, most)))
        .intValue();
  }

  /** Builds the call from SQL that handles NULLs by itself. */
  Scalar formula(String sql, Scalar... values) {
    return engine().formula(name, sql, values);
  }

  /** Builds the call from SQL, made NULL if any value is. */
  Scalar strict(String sql, Scalar... values) {
    return engine().strict(name, sql, values);
  }

  Scalar apply(String function, Scalar... values) {
    return functions.apply(function, List.of(values));
  }

  WeftException unsupported(String condition) {
    return new WeftException(
        ErrorCode.NOT_IMPLEMENTED, "The function " + name + " is not supported where " + condition);
  }

  /** The first two arguments, as texts in which equal characters are the same. */
  Scalar[] searchable(int text) {
    List<Scalar> sides = functions.collations().searchable(get(text), get(1 - text));
    return (text == 0 ? sides : sides.reversed()).toArray(Scalar[]::new);
  }
}
