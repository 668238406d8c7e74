package dev.weft.planner.print;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.FailureAnalysis;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes an aggregate as ClickHouse's SQL, with the standard's NULL for no rows and a sum that
 * cannot wrap.
 */
final class AggregatePrinter {
  /** Fewer than 10^13 values of this many digits cannot overflow a sum of 38. */
  private static final int SAFE_DIGITS = 25;

  private final ScalarPrinter printer;
  private final boolean narrow;

  AggregatePrinter(ScalarPrinter printer, boolean narrow) {
    this.printer = printer;
    this.narrow = narrow;
  }

  /** {@code mayBeEmpty} is for an aggregate without keys. */
  String print(
      Aggregation.Method method,
      List<Scalar> arguments,
      @Nullable Scalar filter,
      Type type,
      boolean mayBeEmpty) {
    if (method instanceof Aggregation.InEngine engine) {
      return inEngine(
          engine, Relations.concatenate(arguments, Stream.ofNullable(filter).toList()), mayBeEmpty);
    }
    String suffix = (mayBeEmpty || filter != null ? "OrNull" : "") + (filter == null ? "(" : "If(");
    String end = filter == null ? ")" : ", " + printer.print(filter) + ")";
    AggregateCall.Function function = ((Aggregation.InWorker) method).function();
    return switch (function) {
      case COUNT -> count(arguments, filter);
      case SUM_OF_COUNTS -> {
        // ClickHouse widens the integers itself.
        Scalar value = arguments.getFirst();
        boolean widened =
            Scalars.is(value, Kernel.CAST)
                && value.arguments().getFirst().type() instanceof Type.Int
                && !FailureAnalysis.possibleIn(value);
        yield SqlText.cast(
            "coalesce(sum"
                + (filter == null ? "(" : "If(")
                + printer.print(widened ? value.arguments().getFirst() : value)
                + end
                + ", 0)",
            type);
      }
      case SUM -> sum(arguments.getFirst(), type, value -> "sum" + suffix + value + end);
      case ANY_VALUE -> "any" + suffix + printer.exactly(arguments.getFirst()) + end;
      case MIN, MAX -> {
        String value = printer.exactly(arguments.getFirst());
        String name = function == AggregateCall.Function.MIN ? "min" : "max";
        if (!(type instanceof Type.Floating)) {
          // In this form ClickHouse can answer from the parts' metadata.
          boolean plain = mayBeEmpty && filter == null && !printer.mayBeNull(arguments.getFirst());
          yield plain
              ? "if(count() = 0, NULL, " + name + "(" + value + "))"
              : name + suffix + value + end;
        }
        // NaN is above all numbers: it is the maximum if any value is NaN, and the minimum if all
        // are.
        String isNaN = name + suffix + "isNaN(" + value + ")" + end;
        yield "if("
            + isNaN
            + " = 1, "
            + NumberPrinter.convert("nan", type)
            + ", "
            + name
            + suffix
            + "if(isNaN("
            + value
            + "), NULL, "
            + value
            + ")"
            + end
            + ")";
      }
      case MOMENTS, MERGED_MOMENTS ->
          throw new IllegalStateException("Only workers compute " + function);
    };
  }

  private String count(List<Scalar> arguments, @Nullable Scalar filter) {
    List<Scalar> tests = new ArrayList<>(Stream.ofNullable(filter).toList());
    arguments.stream()
        .filter(printer::mayBeNull)
        .forEach(value -> tests.add(Scalars.not(Scalars.test(Kernel.IS_NULL, value))));
    return tests.isEmpty()
        ? "toInt64(count())"
        : "toInt64(countIf(coalesce(" + printer.print(Scalars.and(tests)) + ", false)))";
  }

  private String sum(Scalar value, Type type, UnaryOperator<String> summed) {
    if (type instanceof Type.Floating
        || (value instanceof Variable
            && value.type() instanceof Type.Decimal
            && value.type().width() <= Long.BYTES)) {
      return summed.apply(printer.print(value));
    }
    Optional<String> in64Bits = narrow ? printer.narrowly(value) : Optional.empty();
    if (in64Bits.isPresent()) {
      return summed.apply(in64Bits.get());
    }
    int scale = Numbers.scale(type);
    Numbers.Range range = FailureAnalysis.range(value);
    int digits = range.minimum().abs().max(range.maximum().abs()).toString().length();
    String sql =
        summed.apply(
            NumberPrinter.convert(
                printer.print(value),
                new Type.Decimal(digits <= 18 ? 18 : digits <= SAFE_DIGITS ? 38 : 76, scale)));
    return digits <= SAFE_DIGITS ? sql : NumberPrinter.checked(sql, type);
  }

  /** ClickHouse would move it out of a plain aggregate, and so round once for each scan. */
  private static boolean hasConstant(Scalar argument) {
    return Scalars.contains(
        argument, part -> part instanceof Scalar.Constant || part instanceof Scalar.Parameter);
  }

  /**
   * Whether the state of some rows has the same bytes as that of one row that holds their result.
   */
  private static boolean hasResultAsState(Aggregation.InEngine engine) {
    if (engine.argumentTypes().size() != 1 || !engine.name().matches("sum|min|max")) {
      return false;
    }
    return switch (engine.argumentTypes().getFirst().bare()) {
      case Type.Int _,
          Type.Decimal _,
          Type.Floating _,
          Type.Text _,
          Type.Date _,
          Type.Date32 _,
          Type.DateTime _,
          Type.DateTime64 _ ->
          true;
      default -> false;
    };
  }

  private String inEngine(Aggregation.InEngine engine, List<Scalar> arguments, boolean mayBeEmpty) {
    Aggregation.Phase phase = engine.phase();
    String applied =
        phase.readsStates
            ? OpaqueValues.decode(
                printer.print(arguments.getFirst()), new Type.Opaque(engine.stateType()))
            : IntStream.range(0, arguments.size())
                .mapToObj(
                    index ->
                        printer.exactly(arguments.get(index), engine.argumentTypes().get(index)))
                .collect(Collectors.joining(", "));
    if (phase == Aggregation.Phase.STATE
        && hasResultAsState(engine)
        && !hasConstant(arguments.getFirst())) {
      // ClickHouse matches a projection's aggregates by name, and so never a -State.
      String state =
          SqlText.cast(
              "initializeAggregation('%1$sState', %1$s(%2$s))".formatted(engine.name(), applied),
              Types.STRING);
      String empty =
          SqlText.cast(
              "defaultValueOfTypeName(" + SqlText.string(engine.stateType()) + ")", Types.STRING);
      return mayBeEmpty && !engine.name().equals("sum")
          ? "if(count() = 0, " + empty + ", " + state + ")"
          : state;
    }
    String call =
        engine.name()
            + (phase.readsStates ? "Merge" : "")
            + (phase.givesState ? "State" : "")
            + engine.parameters()
            + "("
            + applied
            + ")";
    return phase.givesState ? SqlText.cast(call, Types.STRING) : call;
  }
}
