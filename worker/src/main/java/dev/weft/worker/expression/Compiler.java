package dev.weft.worker.expression;

import dev.weft.block.Block;
import dev.weft.block.collation.Collation;
import dev.weft.block.collation.TextMapping;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.TupleColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Positions;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Compiles expressions into vectorized evaluators. */
public final class Compiler {
  private final List<Value> parameters;
  private final Reservation memory;

  /** The reservation accounts for the hash sets of IN, and must outlive the evaluators. */
  public Compiler(List<Value> parameters, Reservation memory) {
    this.parameters = parameters;
    this.memory = memory;
  }

  public UnaryOperator<Block> filter(Expression condition) {
    Evaluator evaluator = compile(condition);
    return block -> Positions.keep(block, evaluator.matches(Rows.of(block)));
  }

  public UnaryOperator<Block> projection(List<Expression> expressions) {
    List<Evaluator> evaluators = compile(expressions);
    return block -> project(evaluators, Rows.of(block));
  }

  /**
   * A filter and a projection in one, through a selection vector: only the columns that the
   * projection reads are copied.
   */
  public UnaryOperator<Block> filteredProjection(
      Expression condition, List<Expression> expressions) {
    Evaluator test = compile(condition);
    List<Evaluator> evaluators = compile(expressions);
    Block none =
        new Block(expressions.stream().map(each -> Columns.of(each.type(), List.of())).toList(), 0);
    return block -> {
      Rows all = Rows.of(block);
      int[] kept = test.matches(all);
      return kept.length == 0 ? none : project(evaluators, all.keep(kept));
    };
  }

  private static Block project(List<Evaluator> evaluators, Rows rows) {
    return new Block(evaluators.stream().map(each -> each.column(rows)).toList(), rows.count());
  }

  public Evaluator compile(Expression expression) {
    return switch (expression) {
      case Expression.ColumnReference(int index, _) -> rows -> rows.column(index);
      case Expression.Literal(Value value, Type type) -> constant(type, value);
      case Expression.Parameter(int slot, Type type) -> constant(type, parameters.get(slot));
      case Expression.Call call -> call(call);
    };
  }

  private List<Evaluator> compile(List<Expression> expressions) {
    List<Evaluator> evaluators = new ArrayList<>();
    for (Expression expression : expressions) {
      evaluators.add(compile(expression));
    }
    return evaluators;
  }

  private static Evaluator constant(Type type, Value value) {
    Column column = Columns.of(type, List.of(value));
    return _ -> column;
  }

  private Evaluator call(Expression.Call call) {
    Kernel kernel = call.kernel();
    List<Expression> arguments = call.arguments();
    Type type = call.type().bare();
    Type first = arguments.getFirst().type().bare();
    Type last = arguments.getLast().type().bare();
    return switch (kernel) {
      case AND, OR -> Logic.connective(kernel == Kernel.OR, compile(arguments));
      case NOT -> strict(call, Logic::not);
      case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
          strict(call, Comparisons.of(kernel, first, last));
      case NOT_DISTINCT ->
          Logic.notDistinct(Comparisons.of(Kernel.EQUAL, first, last), compile(arguments));
      case IS_NULL -> Logic.isNull(compile(arguments.getFirst()));
      case IN_SET ->
          ofFirst(call, Comparisons.inSet(first, ((Value.Items) literal(call)).items(), memory));
      case ADD, SUBTRACT, MULTIPLY, INTEGER_DIVIDE, MODULO ->
          strict(call, Arithmetic.of(kernel, first, last, type));
      case DIVIDE -> strict(call, Division.of(first, last, call.type().bare()));
      case NEGATE, ABS -> strict(call, Arithmetic.sign(kernel == Kernel.ABS, first, type));
      case FLOOR -> strict(call, Rounding.of(first, type, 0, RoundingMode.FLOOR));
      case CEILING -> strict(call, Rounding.of(first, type, 0, RoundingMode.CEILING));
      case ROUND -> ofFirst(call, Rounding.of(first, type, number(call), RoundingMode.HALF_UP));
      case CASE -> Choice.firstTrue(compile(arguments));
      case COALESCE -> Choice.firstPresent(compile(arguments));
      case TOO_MANY_ROWS ->
          _ -> {
            throw new WeftException(
                ErrorCode.INCORRECT_RESULT_OF_SCALAR_SUBQUERY, literal(call).toString());
          };
      case CAST ->
          Casts.of(compile(arguments.getFirst()), arguments.getFirst().type(), call.type());
      case LIKE -> strict(call, Like::apply);
      case SUBSTRING -> strict(call, Strings::substring);
      case CONCATENATE -> strict(call, Strings::concatenate);
      case COLLATE -> compile(arguments.getFirst());
      case COLLATION_KEY, COLLATION_FOLD -> {
        Collation collation = Collation.named(literal(call).toString());
        TextMapping mapping =
            kernel == Kernel.COLLATION_KEY ? collation.keying() : collation.folding();
        yield ofFirst(call, (columns, _) -> mapping.apply(columns[0]));
      }
      case BYTE_LENGTH -> strict(call, Strings::byteLength);
      case CHARACTER_LENGTH -> strict(call, Strings::characterLength);
      case YEAR -> strict(call, new Times(first).ofDay(LocalDate::getYear));
      case QUARTER -> strict(call, new Times(first).ofDay(day -> (day.getMonthValue() + 2) / 3));
      case MONTH -> strict(call, new Times(first).ofDay(LocalDate::getMonthValue));
      case DAY -> strict(call, new Times(first).ofDay(LocalDate::getDayOfMonth));
      case HOUR -> strict(call, new Times(first).ofClock(3600, 24));
      case MINUTE -> strict(call, new Times(first).ofClock(60, 60));
      case SECOND -> strict(call, new Times(first).ofClock(1, 60));
      case ADD_DAYS -> strict(call, new Times(first).addDays());
      case ADD_MONTHS -> strict(call, new Times(first).addMonths());
      case ADD_SECONDS -> strict(call, new Times(first).addSeconds());
      case TUPLE_ELEMENT -> {
        int index = (int) number(call);
        yield ofFirst(call, (columns, _) -> ((TupleColumn) columns[0]).elements().get(index));
      }
    };
  }

  private Evaluator strict(Expression.Call call, Function function) {
    return new StrictCall(function, compile(call.arguments()), call.type());
  }

  /**
   * Compiles a call of which only the first argument is evaluated; the other is a literal that is
   * already bound into the function.
   */
  private Evaluator ofFirst(Expression.Call call, Function function) {
    return new StrictCall(function, List.of(compile(call.arguments().getFirst())), call.type());
  }

  private static Value literal(Expression.Call call) {
    return ((Expression.Literal) call.arguments().getLast()).value();
  }

  private static long number(Expression.Call call) {
    return ((Value.Whole) literal(call)).stored().longValue();
  }
}
