package dev.weft.worker.expression;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.worker.vector.Exact;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Arithmetic, comparisons and casts of numbers, against BigDecimal. */
class NumberKernelsTest extends KernelTestBase {
  private static final List<Kernel> COMPARISONS =
      List.of(
          Kernel.EQUAL,
          Kernel.NOT_EQUAL,
          Kernel.LESS,
          Kernel.LESS_OR_EQUAL,
          Kernel.GREATER,
          Kernel.GREATER_OR_EQUAL);

  @Test
  void exactArithmetic() {
    for (int round = 0; round < 1500; round++) {
      int scale = random.nextInt(5);
      boolean integers = round % 4 == 0;
      Type left = integers ? Types.INT64 : decimal(scale);
      Type right = integers ? Types.INT64 : decimal(scale);
      Type same = integers ? Types.INT64 : decimal(scale);
      List<Type> types = List.of(left, right);
      List<Value> row = List.of(exact(left), exact(right));
      BigDecimal a = number(left, row.get(0));
      BigDecimal b = number(right, row.get(1));
      check(Kernel.ADD, types, row, same, fit(same, a.add(b)));
      check(Kernel.SUBTRACT, types, row, same, fit(same, a.subtract(b)));
      Type product = integers ? Types.INT64 : decimal(2 * scale);
      check(Kernel.MULTIPLY, types, row, product, fit(product, a.multiply(b)));
      check(
          Kernel.MODULO,
          types,
          row,
          same,
          b.signum() == 0 ? Value.NULL : fit(same, a.remainder(b)));
      check(
          Kernel.INTEGER_DIVIDE,
          types,
          row,
          same,
          b.signum() == 0 ? Value.NULL : fit(same, a.divideToIntegralValue(b)));
      check(Kernel.NEGATE, List.of(left), row, left, fit(left, a.negate()));
      check(Kernel.ABS, List.of(left), row, left, fit(left, a.abs()));
      Type whole = integers ? Types.INT64 : decimal(0);
      check(Kernel.FLOOR, List.of(left), row, whole, fit(whole, a.setScale(0, RoundingMode.FLOOR)));
      check(
          Kernel.CEILING,
          List.of(left),
          row,
          whole,
          fit(whole, a.setScale(0, RoundingMode.CEILING)));
      int digits = random.nextInt(-42, 7) / (1 + random.nextInt(4));
      check(
          columns -> call(Kernel.ROUND, same, columns.getFirst(), literal(digits)),
          List.of(left),
          row,
          fit(same, a.setScale(digits, RoundingMode.HALF_UP)));
      checkComparisons(types, row, a.compareTo(b));
      Type divisor = decimal(random.nextInt(30));
      Value by = exact(divisor);
      BigDecimal c = number(divisor, by);
      check(
          Kernel.DIVIDE,
          List.of(left, divisor),
          List.of(row.getFirst(), by),
          Types.FLOAT64,
          c.signum() == 0
              ? Value.NULL
              : new Value.Real(a.divide(c, new MathContext(200)).doubleValue()));
      int kept = scale + random.nextInt(19);
      Type quotient = decimal(kept);
      check(
          Kernel.DIVIDE,
          List.of(left, divisor),
          List.of(row.getFirst(), by),
          quotient,
          c.signum() == 0 ? Value.NULL : fit(quotient, a.divide(c, kept, RoundingMode.DOWN)));
    }
  }

  @Test
  void numericCasts() {
    for (int round = 0; round < 3000; round++) {
      Type from = exactType();
      Type to = exactType();
      Value value = exact(from);
      BigDecimal number = number(from, value);
      cast(from, value, to, fit(to, number));
      cast(from, value, Types.FLOAT64, new Value.Real(number.doubleValue()));
      cast(from, value, Types.BOOL, flag(number.signum() != 0));
      cast(from, value, Types.STRING, Value.of(number.toPlainString()));
      cast(Types.STRING, Value.of(number.toPlainString()), from, value);
      double real = number.doubleValue();
      cast(
          Types.FLOAT64,
          new Value.Real(real),
          to,
          fit(to, Exact.scale(to) == 0 ? new BigDecimal(real) : BigDecimal.valueOf(real)));
    }
    cast(Types.FLOAT64, new Value.Real(1.005), new Type.Decimal(5, 2), Value.of(101));
    cast(Types.FLOAT64, new Value.Real(Double.NaN), Types.INT64, OVERFLOW);
    cast(Types.FLOAT64, new Value.Real(1e300), Types.FLOAT32, OVERFLOW);
    cast(Types.BOOL, flag(true), new Type.Decimal(5, 2), Value.of(100));
    cast(new Type.FixedString(3), Value.of("ab\0"), Types.STRING, Value.of("ab"));
    assertThatThrownBy(
            () ->
                evaluate(
                    call(
                        Kernel.CAST,
                        Types.INT64,
                        new Expression.Literal(Value.NULL, Types.NOTHING.nullable())),
                    new Block(List.of(), 2)))
        .hasMessageContaining("Cannot convert NULL to Int64");
  }

  @Test
  void floats() {
    List<Double> ascending =
        List.of(
            Double.NEGATIVE_INFINITY,
            -2.5,
            -0.0,
            0.0,
            0.49999999999999994,
            0.5,
            3.0,
            1e300,
            Double.NaN);
    List<Type> types = List.of(Types.FLOAT64, Types.FLOAT64);
    for (double a : ascending) {
      for (double b : ascending) {
        List<Value> row = List.of(new Value.Real(a), new Value.Real(b));
        checkComparisons(types, row, a == b ? 0 : ascending.indexOf(a) - ascending.indexOf(b));
        check(Kernel.SUBTRACT, types, row, Types.FLOAT64, new Value.Real(a - b));
        check(
            Kernel.DIVIDE, types, row, Types.FLOAT64, b == 0 ? Value.NULL : new Value.Real(a / b));
        check(
            Kernel.MODULO, types, row, Types.FLOAT64, b == 0 ? Value.NULL : new Value.Real(a % b));
        Expression set =
            new Expression.Literal(
                new Value.Items(List.of(row.get(1))), new Type.Array(Types.FLOAT64));
        check(
            columns -> call(Kernel.IN_SET, FLAG, columns.getFirst(), set),
            List.of(Types.FLOAT64),
            row,
            flag(a == b || row.get(0).equals(row.get(1))));
      }
      double rounded =
          Double.isFinite(a)
              ? Math.copySign(new BigDecimal(a).setScale(0, RoundingMode.HALF_UP).doubleValue(), a)
              : a;
      check(
          columns -> call(Kernel.ROUND, Types.FLOAT64, columns.getFirst(), literal(0)),
          List.of(Types.FLOAT64),
          List.of(new Value.Real(a)),
          new Value.Real(rounded));
    }
  }

  private Type decimal(int scale) {
    return new Type.Decimal(
        Math.max(scale, new int[] {5, 9, 18, 19, 38, 38}[random.nextInt(6)]), scale);
  }

  private Type exactType() {
    return random.nextBoolean()
        ? new Type.Int(8 << random.nextInt(4), random.nextBoolean())
        : decimal(random.nextInt(random.nextBoolean() ? 4 : 39));
  }

  private void checkComparisons(List<Type> types, List<Value> row, int order) {
    List<Boolean> expected =
        List.of(order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0);
    for (int index = 0; index < COMPARISONS.size(); index++) {
      check(COMPARISONS.get(index), types, row, Types.BOOL, flag(expected.get(index)));
    }
  }

  private static BigDecimal number(Type type, Value value) {
    return new BigDecimal(((Value.Whole) value).stored(), Exact.scale(type));
  }
}
