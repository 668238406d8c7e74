package dev.weft.worker.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.worker.memory.MemoryBudget;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Exact;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Makes seeded values, and checks what a kernel gives for them. */
abstract class KernelTestBase {
  static final Value OVERFLOW = Value.of("overflow");
  static final Type FLAG = Types.BOOL.nullable();
  final Random random = new Random(11);
  private final Reservation memory = new MemoryBudget(1 << 20).open(0).reservation("a test");

  void cast(Type from, Value value, Type to, Value expected) {
    check(Kernel.CAST, List.of(from), List.of(value), to, expected);
  }

  void check(Kernel kernel, List<Type> types, List<Value> row, Type result, Value expected) {
    check(
        arguments -> new Expression.Call(kernel, arguments, result.nullable()),
        types,
        row,
        expected);
  }

  /**
   * Computes one row's values as the last of four. Each argument is a constant, a column or a
   * dictionary, and the other rows are NULL over values that may well overflow.
   */
  void check(
      java.util.function.Function<List<Expression>, Expression> call,
      List<Type> types,
      List<Value> row,
      Value expected) {
    List<Expression> arguments = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (int index = 0; index < types.size(); index++) {
      Type type = types.get(index);
      Value junk =
          type instanceof Type.Int || type instanceof Type.Decimal ? exact(type) : row.get(index);
      Column encoded =
          new DictionaryColumn(
              Columns.of(type, List.of(junk, row.get(index))),
              new int[] {0, 0, 0, 1},
              new byte[] {1, 1, 1, 0});
      int form = random.nextInt(3);
      columns.add(form == 0 ? encoded : encoded.flat());
      arguments.add(
          form == 1
              ? new Expression.Literal(row.get(index), type)
              : new Expression.ColumnReference(index, type.nullable()));
    }
    Expression expression = call.apply(arguments);
    Value actual;
    try {
      List<Value> values = evaluate(expression, new Block(columns, 4));
      actual = values.getLast();
      assertThat(values.getFirst())
          .isEqualTo(
              arguments.stream().allMatch(Expression.Literal.class::isInstance)
                  ? actual
                  : Value.NULL);
    } catch (WeftException failure) {
      assertThat(failure).hasMessageStartingWith("Overflow");
      actual = OVERFLOW;
    }
    assertThat(actual).as("%s of %s", expression, row).isEqualTo(expected);
  }

  List<Value> evaluate(Expression expression, Block block) {
    Column column =
        new Compiler(List.of(), memory).projection(List.of(expression)).apply(block).column(0);
    memory.clear();
    assertThat(column.flat()).hasSameClassAs(Columns.of(expression.type(), List.of()));
    return IntStream.range(0, block.rows())
        .mapToObj(row -> Columns.valueAt(expression.type(), column, row))
        .toList();
  }

  /** A value of any size, often one at an edge of the type or of a long. */
  Value exact(Type type) {
    while (true) {
      int bits = random.nextInt(1, 8 * type.width() + 1);
      BigInteger size =
          switch (random.nextInt(5)) {
            case 0 ->
                BigInteger.ONE
                    .shiftLeft(random.nextBoolean() ? Math.min(63, 8 * type.width() - 1) : bits)
                    .subtract(BigInteger.valueOf(random.nextInt(3)));
            case 1 ->
                BigInteger.TEN
                    .pow(bits * 3 / 10)
                    .multiply(BigInteger.valueOf(random.nextInt(3) * 5L))
                    .subtract(BigInteger.valueOf(random.nextInt(2)));
            default -> new BigInteger(bits, random);
          };
      Value value =
          fit(type, new BigDecimal(random.nextBoolean() ? size : size.negate(), Exact.scale(type)));
      if (!value.equals(OVERFLOW)) {
        return value;
      }
    }
  }

  static Value fit(Type type, BigDecimal number) {
    BigInteger stored = number.setScale(Exact.scale(type), RoundingMode.HALF_UP).unscaledValue();
    boolean fits =
        type instanceof Type.Int integer
            ? stored.compareTo(integer.minimum()) >= 0 && stored.compareTo(integer.maximum()) <= 0
            : stored.abs().compareTo(BigInteger.TEN.pow(((Type.Decimal) type).precision())) < 0;
    return fits ? new Value.Whole(stored) : OVERFLOW;
  }

  static Value flag(boolean value) {
    return Value.of(value ? 1 : 0);
  }

  static Expression literal(long value) {
    return new Expression.Literal(Value.of(value), Types.INT64);
  }

  static Expression call(Kernel kernel, Type type, Expression... arguments) {
    return new Expression.Call(kernel, List.of(arguments), type);
  }
}
