package dev.weft.planner.function;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.Names;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ClickHouseTypes;
import dev.weft.planner.print.Formulas;
import dev.weft.planner.print.ScalarPrinter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the calls of one statement that ClickHouse computes, asking ClickHouse for their types.
 */
public final class EngineCalls {
  /** The functions that do not give NULL for a NULL argument. */
  private static final Set<String> KEEPING_NULLS =
      Set.of("array", "tuple", "map", "assumeNotNull", "toTypeName", "ignore");

  private final EngineFunctions functions;
  private final Planning planning;
  private final Predicate<Variable> nullable;
  private final Function<Type, Variable> parameters;

  /** {@code parameters} gives a variable of a type, for a lambda to take. */
  public EngineCalls(
      EngineFunctions functions,
      Planning planning,
      Predicate<Variable> nullable,
      Function<Type, Variable> parameters) {
    this.parameters = parameters;
    this.functions = functions;
    this.planning = planning;
    this.nullable = nullable;
  }

  Variable lambdaParameter(Type type) {
    return parameters.apply(type);
  }

  public Optional<EngineFunctions.Known> find(String name) {
    return functions.find(name);
  }

  /** ClickHouse's name for a function that the user named. It must be deterministic. */
  String deterministic(String name) {
    EngineFunctions.Known known =
        find(name)
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.UNKNOWN_FUNCTION,
                        "Unknown function " + name + Names.suggestion(name, functions.names())));
    if (!known.deterministic() && !UserServer.readsDictionary(known.name())) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The function "
              + name
              + " is not supported under use_mpp_engine = 1, since it is not deterministic");
    }
    return known.name();
  }

  Scalar call(String name, Scalar... arguments) {
    return call(name, List.of(arguments));
  }

  Scalar call(String name, List<Scalar> arguments) {
    return guarded(
        name,
        null,
        UserServer.readsDictionary(name) && !planning.hasServer()
            ? withDictionary(name, arguments)
            : arguments);
  }

  /** The arguments with the name that ClickHouse knows their dictionary by. */
  private List<Scalar> withDictionary(String function, List<Scalar> arguments) {
    if (arguments.isEmpty()
        || !(arguments.getFirst() instanceof Scalar.Constant(Value.Bytes name, _))) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, function + " takes a dictionary's name in quotes first");
    }
    String known =
        functions.dictionary(
            Dictionary.name(name.toString(), planning.session().database()), planning.catalog());
    return Relations.concatenate(
        List.of(Scalars.string(known)), arguments.subList(1, arguments.size()));
  }

  /**
   * A call given as SQL with placeholders for the arguments, which EXPLAIN shows as a call of the
   * label.
   */
  Scalar formula(String label, String sql, Scalar... arguments) {
    return formula(label, sql, List.of(arguments));
  }

  Scalar formula(String label, String sql, List<Scalar> arguments) {
    return guarded(label, sql, arguments);
  }

  /**
   * ClickHouse has no NULL array, map or tuple, and gets an empty one in its place. So where an
   * argument is such a NULL, the result is made NULL around the call.
   */
  private Scalar guarded(String name, @Nullable String formula, List<Scalar> arguments) {
    List<Scalar> missing = new ArrayList<>();
    List<Scalar> present = new ArrayList<>();
    for (Scalar argument : arguments) {
      Scalar value = argument;
      if (isPadded(value) && !KEEPING_NULLS.contains(name)) {
        // Nested calls share one guard.
        List<Scalar> parts = value.arguments();
        if (Scalars.is(value, Kernel.CASE) && parts.size() == 3 && Scalars.isNull(parts.get(1))) {
          missing.add(parts.getFirst());
          value = parts.getLast();
        }
        if (isPadded(value)) {
          missing.add(Scalars.test(Kernel.IS_NULL, value));
        }
      }
      present.add(value);
    }
    Scalar call = folded(typed(name, formula, present));
    return Scalars.choose(Scalars.or(missing), Scalars.none(call.type()), call);
  }

  /** Whether the value is an array, a map or a tuple that may be NULL, as after an outer join. */
  boolean isPadded(Scalar value) {
    return ClickHouseTypes.isCollection(value.type()) && Nullability.of(value, nullable);
  }

  /** A formula that gives NULL for a NULL argument, and itself sees none. */
  Scalar strict(String label, String sql, Scalar... arguments) {
    List<Integer> nullPlaceholders =
        IntStream.rangeClosed(1, arguments.length)
            .filter(placeholder -> typeOf(arguments[placeholder - 1]).allowsNull())
            .boxed()
            .toList();
    return formula(label, Formulas.strict(sql, nullPlaceholders), arguments);
  }

  /** A formula that stays one even on constants, so that {@link #isLabelled} can tell it. */
  Scalar labelled(String label, String sql, Scalar... arguments) {
    return typed(label, sql, List.of(arguments));
  }

  static boolean isLabelled(Scalar value, String label) {
    return value instanceof Scalar.EngineCall call
        && call.formula() != null
        && call.name().equals(label);
  }

  /**
   * A call as it is: never folded, and with no guard for NULL collections. Without a formula, it is
   * of the function of that name.
   */
  public Scalar.EngineCall typed(String name, @Nullable String formula, List<Scalar> arguments) {
    List<Type> types = arguments.stream().map(this::typeOf).toList();
    List<Field> columns =
        Scalars.variables(arguments).stream()
            .map(variable -> new Field("v" + variable.id(), typeOf(variable)))
            .toList();
    String sql =
        print(new Scalar.EngineCall(name, formula, arguments, types, Types.NOTHING, false));
    Type type =
        TypeParser.parse(
            planning.hasServer()
                    && (UserServer.readsDictionary(name)
                        || arguments.stream().anyMatch(UserServer::readsDictionary))
                ? EngineFunctions.typeOf(
                    sql,
                    columns,
                    question -> planning.askServer(question, SqlTemplate.PINNED_SETTINGS))
                : functions.typeOf(sql, columns));
    return new Scalar.EngineCall(name, formula, arguments, types, type.bare(), type.allowsNull());
  }

  private String print(Scalar call) {
    return ScalarPrinter.forTyping(nullable).print(call);
  }

  private Scalar folded(Scalar.EngineCall call) {
    if (UserServer.readsDictionary(call)
        || !Scalars.variables(call).isEmpty()
        || call.type() instanceof Type.Opaque
        || Scalars.contains(call, Scalar.Parameter.class::isInstance)) {
      return call;
    }
    try {
      Optional<Value> value =
          call.type().width() > 0
              ? Optional.of(functions.valueOf(print(call), List.of()))
              : functions.smallValueOf(print(call));
      return value.<Scalar>map(small -> new Scalar.Constant(small, call.type())).orElse(call);
    } catch (WeftException onlyIfReached) {
      return call;
    }
  }

  /** An aggregate's result type, and how ClickHouse is to compute it. */
  record TypedAggregate(Aggregation.InEngine method, Type type) {}

  TypedAggregate aggregate(
      String name,
      List<Scalar> parameters,
      List<Scalar> arguments,
      boolean filtered,
      boolean nullForNoRows) {
    String parameterSql = parameters(name, parameters);
    List<Type> types =
        Relations.concatenate(
            arguments.stream().map(this::typeOf).toList(),
            filtered ? List.of(Types.BOOL.nullable()) : List.of());
    List<Field> columns =
        IntStream.rangeClosed(0, types.size())
            .mapToObj(
                index ->
                    new Field("c" + index, index < types.size() ? types.get(index) : Types.BOOL))
            .toList();
    String applied =
        parameterSql
            + columns.stream()
                .limit(types.size())
                .map(Field::name)
                .collect(Collectors.joining(", ", "(", ")"));
    String condition = filtered ? "If" : "";
    Type plain = TypeParser.parse(functions.typeOf(name + condition + applied, columns));
    // Standard SQL has NULL for an aggregate of no rows, unless it counts them. An array cannot be
    // NULL.
    boolean orNull =
        nullForNoRows
            && !name.matches("(uniq|count).*|.*Or(Null|Default).*")
            && ClickHouseTypes.canBeNull(plain);
    String full = name + (orNull ? "OrNull" : "") + condition;
    Type type = orNull ? plain.nullable() : plain;
    Value empty =
        orNull || type instanceof Type.Opaque
            ? Value.NULL
            : functions.valueOf(full + applied, columns);
    String state = functions.typeOf(full + "State" + applied, columns);
    return new TypedAggregate(
        new Aggregation.InEngine(
            full, parameterSql, types, state, type.allowsNull(), empty, Aggregation.Phase.WHOLE),
        type.bare());
  }

  /** The aggregate of stored states. Over no rows it gives what ClickHouse does. */
  TypedAggregate merging(String name, List<Scalar> parameters, Scalar state) {
    String parameterSql = parameters(name, parameters);
    List<Field> columns = List.of(new Field("state", state.type()));
    String call = name + "Merge" + parameterSql + "(state)";
    Type type = TypeParser.parse(functions.typeOf(call, columns));
    Value empty = type instanceof Type.Opaque ? Value.NULL : functions.valueOf(call, columns);
    return new TypedAggregate(
        new Aggregation.InEngine(
            name,
            parameterSql,
            List.of(),
            state.type().sql(),
            type.allowsNull(),
            empty,
            Aggregation.Phase.MERGE),
        type.bare());
  }

  /** An aggregate's parameters in parentheses; or empty. */
  public static String parameters(String name, List<Scalar> parameters) {
    if (!parameters.stream().allMatch(Scalar.Constant.class::isInstance)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "The parameters of " + name + " must be constants");
    }
    return parameters.isEmpty()
        ? ""
        : parameters.stream()
            .map(EngineCalls::parameter)
            .collect(Collectors.joining(", ", "(", ")"));
  }

  /** ClickHouse takes only plain literals as parameters. */
  private static String parameter(Scalar constant) {
    return Numbers.valueOf(constant)
        .map(BigDecimal::toPlainString)
        .orElseGet(
            () -> {
              Value value = ((Scalar.Constant) constant).value();
              return value instanceof Value.Real(double number)
                  ? Double.toString(number)
                  : SqlText.literal(constant.type(), value);
            });
  }

  private Type typeOf(Scalar argument) {
    return typeLike(argument, argument.type());
  }

  /** A type that is Nullable if the value can be NULL. */
  Type typeLike(Scalar value, Type type) {
    return ClickHouseTypes.of(type, Nullability.of(value, nullable));
  }
}
