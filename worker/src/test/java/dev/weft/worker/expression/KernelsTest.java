package dev.weft.worker.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.Block;
import dev.weft.block.WeftException;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.LongColumn;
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
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.IsoFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Kernels on random values, against BigDecimal, java.time and regular expressions. */
class KernelsTest {
  private static final Value OVERFLOW = Value.of("overflow");
  private static final Type FLAG = Types.BOOL.nullable();
  private static final List<Kernel> COMPARISONS =
      List.of(
          Kernel.EQUAL,
          Kernel.NOT_EQUAL,
          Kernel.LESS,
          Kernel.LESS_OR_EQUAL,
          Kernel.GREATER,
          Kernel.GREATER_OR_EQUAL);

  private final Random random = new Random(11);
  private final Reservation memory = new MemoryBudget(1 << 20).open(0).reservation("a test");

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

  @Test
  void datesAndTimes() {
    for (int round = 0; round < 600; round++) {
      ZoneId zone = ZoneId.of(List.of("UTC", "America/New_York", "Asia/Kathmandu").get(round % 3));
      Type type = new Type.DateTime64(3, zone.getId());
      long millis = random.nextLong(-2_000_000_000_000L, 10_000_000_000_000L);
      ZonedDateTime time = Instant.ofEpochMilli(millis).atZone(zone);
      long day = time.toLocalDate().toEpochDay();
      Map.of(
              Kernel.YEAR,
              time.getYear(),
              Kernel.QUARTER,
              time.get(IsoFields.QUARTER_OF_YEAR),
              Kernel.MONTH,
              time.getMonthValue(),
              Kernel.DAY,
              time.getDayOfMonth(),
              Kernel.HOUR,
              time.getHour(),
              Kernel.MINUTE,
              time.getMinute(),
              Kernel.SECOND,
              time.getSecond())
          .forEach(
              (kernel, part) ->
                  check(
                      kernel,
                      List.of(type),
                      List.of(Value.of(millis)),
                      Types.INT32,
                      Value.of(part)));
      long amount = random.nextLong(-3000, 3000);
      Map.of(
              Kernel.ADD_DAYS,
              time.plusDays(amount),
              Kernel.ADD_MONTHS,
              time.plusMonths(amount),
              Kernel.ADD_SECONDS,
              time.plusSeconds(amount))
          .forEach(
              (kernel, moved) -> {
                boolean valid = moved.getYear() >= 1900 && moved.getYear() <= 2299;
                List<Type> types = List.of(type, Types.INT64);
                check(
                    kernel,
                    types,
                    List.of(Value.of(millis), Value.of(amount)),
                    type,
                    valid ? Value.of(moved.toInstant().toEpochMilli()) : OVERFLOW);
                check(
                    kernel,
                    types,
                    List.of(Value.of(millis), Value.of(Long.MAX_VALUE)),
                    type,
                    OVERFLOW);
                if (kernel != Kernel.ADD_SECONDS) {
                  check(
                      kernel,
                      List.of(Types.DATE32, Types.INT64),
                      List.of(Value.of(day), Value.of(amount)),
                      Types.DATE32,
                      valid ? Value.of(moved.toLocalDate().toEpochDay()) : OVERFLOW);
                }
              });
      cast(type, Value.of(millis), Types.DATE, day >= 0 && day < 65_536 ? Value.of(day) : OVERFLOW);
      cast(
          type,
          Value.of(millis),
          new Type.DateTime(""),
          millis >= 0 && millis < 1000L << 32 ? Value.of(time.toEpochSecond()) : OVERFLOW);
      cast(
          Types.DATE32,
          Value.of(day),
          type,
          Value.of(time.toLocalDate().atStartOfDay(zone).toInstant().toEpochMilli()));
    }
  }

  @Test
  void strings() {
    List<Type> two = List.of(Types.STRING, Types.STRING);
    for (int round = 0; round < 4000; round++) {
      String text = String.join("", symbols("a", "a", "é", "語", "%"));
      List<String> pattern = symbols("a", "é", "%", "%", "_", "\\%");
      String regex =
          pattern.stream()
              .map(symbol -> Map.of("%", ".*", "_", ".").getOrDefault(symbol, symbol))
              .collect(Collectors.joining());
      String other = String.join("", pattern);
      List<Value> row = List.of(Value.of(text), Value.of(other));
      check(Kernel.LIKE, two, row, Types.BOOL, flag(text.matches(regex)));
      check(Kernel.CONCATENATE, two, row, Types.STRING, Value.of(text + other));
      check(
          Kernel.CHARACTER_LENGTH,
          List.of(Types.STRING),
          row,
          Types.INT64,
          Value.of(text.length()));
      check(
          Kernel.BYTE_LENGTH,
          List.of(Types.STRING),
          row,
          Types.INT64,
          Value.of(text.getBytes(UTF_8).length));
      check(Kernel.LESS, two, row, Types.BOOL, flag(text.compareTo(other) < 0));
      int position = random.nextInt(-7, 8);
      int length = random.nextInt(-1, 7);
      int start = position > 0 ? position - 1 : text.length() + position;
      String part =
          start < 0 || start >= text.length() || length < 1
              ? ""
              : text.substring(start, Math.min(text.length(), start + length));
      check(
          Kernel.SUBSTRING,
          List.of(Types.STRING, Types.INT64, Types.INT64),
          List.of(Value.of(text), Value.of(position), Value.of(length)),
          Types.STRING,
          Value.of(part));
    }
  }

  @Test
  void logicHasThreeValues() {
    Value no = flag(false);
    Value yes = flag(true);
    Value unknown = Value.NULL;
    Block pairs =
        new Block(
            List.of(
                Columns.of(FLAG, List.of(no, no, no, unknown, unknown, unknown, yes, yes, yes)),
                Columns.of(FLAG, List.of(no, unknown, yes, no, unknown, yes, no, unknown, yes))),
            9);
    Expression a = new Expression.ColumnReference(0, FLAG);
    Expression b = new Expression.ColumnReference(1, FLAG);
    assertThat(evaluate(call(Kernel.AND, FLAG, a, b), pairs))
        .containsExactly(no, no, no, no, unknown, unknown, no, unknown, yes);
    assertThat(evaluate(call(Kernel.OR, FLAG, a, b), pairs))
        .containsExactly(no, unknown, yes, unknown, unknown, yes, yes, yes, yes);
    assertThat(evaluate(call(Kernel.NOT_DISTINCT, FLAG, a, b), pairs))
        .containsExactly(yes, no, no, no, yes, no, no, no, yes);
    assertThat(evaluate(call(Kernel.COALESCE, FLAG, a, b), pairs))
        .containsExactly(no, no, no, no, unknown, yes, yes, yes, yes);
    assertThat(
            evaluate(
                call(
                    Kernel.CASE,
                    FLAG,
                    a,
                    b,
                    call(Kernel.IS_NULL, FLAG, a),
                    call(Kernel.NOT, FLAG, b),
                    a),
                pairs))
        .containsExactly(no, no, no, yes, unknown, no, no, unknown, yes);
  }

  @Test
  void onlyRowsThatReachAnArgumentCanFailInIt() {
    Block block = new Block(List.of(new LongColumn(new long[] {1, Long.MAX_VALUE}, null)), 2);
    Expression x = new Expression.ColumnReference(0, Types.INT64);
    Expression small = call(Kernel.LESS, FLAG, x, literal(9));
    Expression next = call(Kernel.ADD, Types.INT64, x, literal(1));
    Expression tooMany =
        call(
            Kernel.TOO_MANY_ROWS,
            Types.INT64,
            new Expression.Literal(Value.of("two rows"), Types.STRING));
    assertThat(
            evaluate(
                call(Kernel.AND, FLAG, small, call(Kernel.EQUAL, FLAG, next, literal(2))), block))
        .containsExactly(flag(true), flag(false));
    assertThat(evaluate(call(Kernel.CASE, Types.INT64, small, next, literal(0)), block))
        .containsExactly(Value.of(2), Value.of(0));
    assertThat(evaluate(call(Kernel.COALESCE, Types.INT64, literal(5), tooMany), block))
        .containsExactly(Value.of(5), Value.of(5));
    assertThatThrownBy(() -> evaluate(call(Kernel.CASE, Types.INT64, small, x, tooMany), block))
        .hasMessage("two rows");
  }

  private void checkComparisons(List<Type> types, List<Value> row, int order) {
    List<Boolean> expected =
        List.of(order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0);
    for (int index = 0; index < COMPARISONS.size(); index++) {
      check(COMPARISONS.get(index), types, row, Types.BOOL, flag(expected.get(index)));
    }
  }

  private void cast(Type from, Value value, Type to, Value expected) {
    check(Kernel.CAST, List.of(from), List.of(value), to, expected);
  }

  private void check(
      Kernel kernel, List<Type> types, List<Value> row, Type result, Value expected) {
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
  private void check(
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

  private List<Value> evaluate(Expression expression, Block block) {
    Column column =
        new Compiler(List.of(), memory).projection(List.of(expression)).apply(block).column(0);
    memory.clear();
    assertThat(column.flat()).hasSameClassAs(Columns.of(expression.type(), List.of()));
    return IntStream.range(0, block.rows())
        .mapToObj(row -> Columns.valueAt(expression.type(), column, row))
        .toList();
  }

  private List<String> symbols(String... alphabet) {
    return random
        .ints(random.nextInt(6), 0, alphabet.length)
        .mapToObj(index -> alphabet[index])
        .toList();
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

  /** A value of any size, often one at an edge of the type or of a long. */
  private Value exact(Type type) {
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

  private static Value fit(Type type, BigDecimal number) {
    BigInteger stored = number.setScale(Exact.scale(type), RoundingMode.HALF_UP).unscaledValue();
    boolean fits =
        type instanceof Type.Int integer
            ? stored.compareTo(integer.minimum()) >= 0 && stored.compareTo(integer.maximum()) <= 0
            : stored.abs().compareTo(BigInteger.TEN.pow(((Type.Decimal) type).precision())) < 0;
    return fits ? new Value.Whole(stored) : OVERFLOW;
  }

  private static BigDecimal number(Type type, Value value) {
    return new BigDecimal(((Value.Whole) value).stored(), Exact.scale(type));
  }

  private static Value flag(boolean value) {
    return Value.of(value ? 1 : 0);
  }

  private static Expression literal(long value) {
    return new Expression.Literal(Value.of(value), Types.INT64);
  }

  private static Expression call(Kernel kernel, Type type, Expression... arguments) {
    return new Expression.Call(kernel, List.of(arguments), type);
  }
}
