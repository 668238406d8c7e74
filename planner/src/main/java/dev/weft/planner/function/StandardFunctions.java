package dev.weft.planner.function;

import static dev.weft.planner.function.ScalarFunctions.ANY_NUMBER;
import static dev.weft.planner.function.ScalarFunctions.NOW;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.resolved.TimeStep;
import dev.weft.sql.Dialect;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The scalar functions that Weft itself defines, for both dialects. */
final class StandardFunctions {
  /** GREATEST and LEAST compare every pair. */
  private static final int MOST_COMPARED = 200;

  private static final List<Scalar> IN_UTC = List.of(Scalars.string(ServerZone.UTC));

  private record Definition(
      int least, int most, BiFunction<StandardFunctions, List<Scalar>, Scalar> meaning) {}

  private static final Map<String, Definition> DEFINITIONS =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    define("and", 1, ANY_NUMBER, (self, arguments) -> Scalars.and(self.conditions(arguments)));
    define("or", 1, ANY_NUMBER, (self, arguments) -> Scalars.or(self.conditions(arguments)));
    define("not", 1, 1, (self, arguments) -> Scalars.not(self.conditions(arguments).getFirst()));
    define(
        "xor",
        2,
        ANY_NUMBER,
        (self, arguments) ->
            self.conditions(arguments).stream()
                .reduce((left, right) -> Scalars.test(Kernel.NOT_EQUAL, left, right))
                .orElseThrow());
    define(
        "||",
        2,
        2,
        (self, arguments) ->
            self.functions.apply(
                arguments.stream().anyMatch(side -> side.type() instanceof Type.Bool)
                        || arguments.stream().noneMatch(side -> Coercions.isText(side.type()))
                    ? "or"
                    : "concat",
                arguments));
    define("isNull", 1, 1, (_, arguments) -> isNull(arguments.getFirst()));
    define("isNotNull", 1, 1, (_, arguments) -> Scalars.not(isNull(arguments.getFirst())));
    define(
        "in",
        1,
        ANY_NUMBER,
        (self, arguments) ->
            self.comparisons.among(arguments.getFirst(), arguments.subList(1, arguments.size())));

    Map.of(
            "plus",
            Kernel.ADD,
            "minus",
            Kernel.SUBTRACT,
            "multiply",
            Kernel.MULTIPLY,
            "divide",
            Kernel.DIVIDE,
            "intDiv",
            Kernel.INTEGER_DIVIDE,
            "modulo",
            Kernel.MODULO)
        .forEach(
            (name, kernel) ->
                define(
                    name,
                    2,
                    2,
                    (self, arguments) ->
                        self.arithmetic.binary(
                            kernel, name, arguments.getFirst(), arguments.getLast())));
    Map.of(
            "negate",
            Kernel.NEGATE,
            "abs",
            Kernel.ABS,
            "floor",
            Kernel.FLOOR,
            "ceil",
            Kernel.CEILING)
        .forEach(
            (name, kernel) ->
                define(
                    name,
                    1,
                    2,
                    (self, arguments) ->
                        arguments.size() == 1
                            ? self.arithmetic.unary(kernel, name, arguments.getFirst())
                            : self.engine.call(name, arguments)));
    define("mod", 2, 2, (self, arguments) -> self.functions.apply("modulo", arguments));
    define("ceiling", 1, 2, (self, arguments) -> self.functions.apply("ceil", arguments));
    define(
        "round",
        1,
        2,
        (self, arguments) ->
            self.arithmetic.round(
                arguments.getFirst(),
                arguments.size() == 1 ? Scalars.integer(0) : arguments.getLast()));

    define("multiIf if", 3, ANY_NUMBER, StandardFunctions::branches);
    define(
        "coalesce ifNull nvl",
        1,
        ANY_NUMBER,
        (self, arguments) -> {
          Scalar first = arguments.getFirst();
          // As a String, its padding would count in a comparison.
          if (first.type() instanceof Type.FixedString
              && !self.engine.typeLike(first, first.type()).allowsNull()) {
            return first;
          }
          Type type = self.coercions.commonType(arguments.stream().map(Scalar::type).toList());
          return Scalars.call(
              Kernel.COALESCE,
              type,
              arguments.stream().map(value -> self.coercions.branch(value, type)).toList());
        });
    define(
        "nullIf",
        2,
        2,
        (self, arguments) ->
            Scalars.choose(
                self.comparisons.compare(Kernel.EQUAL, arguments.getFirst(), arguments.getLast()),
                Scalars.none(arguments.getFirst().type()),
                arguments.getFirst()));
    define(
        "greatest",
        1,
        MOST_COMPARED,
        (self, arguments) -> self.extreme(Kernel.GREATER_OR_EQUAL, arguments));
    define(
        "least",
        1,
        MOST_COMPARED,
        (self, arguments) -> self.extreme(Kernel.LESS_OR_EQUAL, arguments));

    define("like", 2, 3, (self, arguments) -> self.strings.like(arguments));
    define("notLike", 2, 2, (self, arguments) -> Scalars.not(self.strings.like(arguments)));
    define(
        "ilike",
        2,
        2,
        (self, arguments) -> self.coercions.condition(self.engine.call("ilike", arguments)));
    define("concat", 1, ANY_NUMBER, (self, arguments) -> self.strings.concatenate(arguments));
    define("substringUTF8", 2, 3, (self, arguments) -> self.strings.substring(arguments));
    define(
        "substring substr mid",
        2,
        3,
        (self, arguments) -> self.engine.call("substring", arguments));
    define(
        "length octet_length",
        1,
        1,
        (self, arguments) -> self.strings.length(Kernel.BYTE_LENGTH, arguments.getFirst()));
    define(
        "char_length character_length lengthUTF8",
        1,
        1,
        (self, arguments) -> self.strings.length(Kernel.CHARACTER_LENGTH, arguments.getFirst()));

    Map.of(
            "year toYear",
            Kernel.YEAR,
            "quarter toQuarter",
            Kernel.QUARTER,
            "month toMonth",
            Kernel.MONTH,
            "day dayOfMonth toDayOfMonth",
            Kernel.DAY,
            "hour toHour",
            Kernel.HOUR,
            "minute toMinute",
            Kernel.MINUTE,
            "second toSecond",
            Kernel.SECOND)
        .forEach(
            (names, kernel) ->
                define(
                    names,
                    1,
                    2,
                    (self, arguments) ->
                        self.datePart(
                            kernel, names.substring(names.lastIndexOf(' ') + 1), arguments)));
    define("now current_timestamp localTimestamp", 0, 1, (self, arguments) -> self.now(arguments));
    define("utc_timestamp UTCTimestamp", 0, 0, (self, _) -> self.now(IN_UTC));
    define("utc_date", 0, 0, (self, _) -> self.coercions.cast(self.now(IN_UTC), Types.DATE));
    define(
        "now64",
        0,
        2,
        (self, arguments) ->
            self.engine.call(
                "toDateTime64",
                Relations.concatenate(
                    List.of(NOW), arguments.isEmpty() ? List.of(Scalars.integer(3)) : arguments)));
    define("today current_date curDate", 0, 0, (self, _) -> self.coercions.cast(NOW, Types.DATE));
    define(
        "yesterday",
        0,
        0,
        (self, _) ->
            self.coercions.cast(
                self.arithmetic.shifted(NOW, TimeStep.DAY, Scalars.integer(1), true), Types.DATE));

    define(
        "database schema currentDatabase",
        0,
        0,
        (self, _) -> Scalars.string(self.session.database()));
    define(
        "user current_user currentUser session_user system_user",
        0,
        0,
        (_, _) -> new Scalar.Parameter(PlanParameter.Source.USER, Types.STRING));
    define(
        "connection_id connectionId",
        0,
        0,
        (_, _) -> new Scalar.Parameter(PlanParameter.Source.CONNECTION_ID, Types.INT64));
    define("last_insert_id", 0, 0, (self, _) -> self.functions.variable("@@last_insert_id"));
    define("version", 0, 0, (self, _) -> self.functions.variable("@@version"));
    define("timezone serverTimezone", 0, 0, (_, _) -> Scalars.string(ServerZone.name()));
    define(
        "array",
        0,
        ANY_NUMBER,
        (self, arguments) -> {
          List<Scalar> elements = self.coercions.unify(arguments);
          return ConstantCollections.array(elements)
              .orElseGet(() -> self.engine.call("array", elements));
        });
    define(
        "tuple",
        1,
        ANY_NUMBER,
        (self, arguments) ->
            ConstantCollections.tuple(arguments)
                .orElseGet(() -> self.engine.call("tuple", arguments)));
  }

  private final ScalarFunctions functions;
  private final EngineCalls engine;
  private final SessionState session;
  private final Dialect dialect;
  private final Coercions coercions;
  private final Comparisons comparisons;
  private final Arithmetic arithmetic;
  private final StringFunctions strings;

  StandardFunctions(
      ScalarFunctions functions, EngineCalls engine, SessionState session, Dialect dialect) {
    this.functions = functions;
    this.engine = engine;
    this.session = session;
    this.dialect = dialect;
    this.coercions = functions.coercions();
    this.comparisons = functions.comparisons();
    this.arithmetic = functions.arithmetic();
    this.strings = new StringFunctions(coercions, engine, functions.collations());
  }

  Optional<Scalar> apply(String name, List<Scalar> arguments) {
    Definition definition = DEFINITIONS.get(name);
    if (definition == null) {
      return Optional.empty();
    }
    ScalarFunctions.checkArity(name, arguments.size(), definition.least(), definition.most());
    return Optional.of(definition.meaning().apply(this, arguments));
  }

  private static void define(
      String names,
      int least,
      int most,
      BiFunction<StandardFunctions, List<Scalar>, Scalar> meaning) {
    Arrays.stream(names.split(" "))
        .forEach(name -> DEFINITIONS.put(name, new Definition(least, most, meaning)));
  }

  private static Scalar isNull(Scalar value) {
    return Scalars.test(Kernel.IS_NULL, value);
  }

  private List<Scalar> conditions(List<Scalar> arguments) {
    return arguments.stream().map(coercions::condition).toList();
  }

  private Scalar branches(List<Scalar> arguments) {
    if (arguments.size() % 2 == 0) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "Conditions and results must come in pairs, before one last result");
    }
    IntPredicate isResult = index -> index % 2 == 1 || index == arguments.size() - 1;
    Type type =
        coercions.commonType(
            IntStream.range(0, arguments.size())
                .filter(isResult)
                .mapToObj(index -> arguments.get(index).type())
                .toList());
    return Scalars.call(
        Kernel.CASE,
        type,
        IntStream.range(0, arguments.size())
            .mapToObj(
                index ->
                    isResult.test(index)
                        ? coercions.branch(arguments.get(index), type)
                        : coercions.condition(arguments.get(index)))
            .toList());
  }

  /**
   * The first value that is at least as extreme as all after it. ClickHouse skips NULLs; MySQL
   * gives NULL for any.
   */
  private Scalar extreme(Kernel atLeast, List<Scalar> arguments) {
    List<Scalar> values = coercions.unify(arguments);
    Type type = values.getFirst().type();
    List<Scalar> branches = new ArrayList<>();
    if (dialect == Dialect.MYSQL) {
      branches.addAll(
          List.of(
              Scalars.or(values.stream().map(StandardFunctions::isNull).toList()),
              Scalars.none(type)));
    }
    for (int index = 0; index < values.size() - 1; index++) {
      Scalar value = values.get(index);
      List<Scalar> beatsLater =
          values.stream()
              .skip(index + 1L)
              .map(
                  other ->
                      Scalars.or(
                          List.of(isNull(other), comparisons.compare(atLeast, value, other))))
              .toList();
      branches.addAll(List.of(Scalars.and(beatsLater), value));
    }
    branches.add(values.getLast());
    return Scalars.call(Kernel.CASE, type, branches);
  }

  private Scalar datePart(Kernel kernel, String name, List<Scalar> arguments) {
    Scalar time = coercions.temporal(arguments.getFirst());
    return arguments.size() == 1 && (Coercions.isTemporal(time.type()) || Scalars.isNull(time))
        ? Scalars.call(kernel, Types.INT32, time)
        : engine.call(name, arguments);
  }

  /** The argument is a time zone. */
  private Scalar now(List<Scalar> arguments) {
    Scalar seconds = engine.call("toDateTime", NOW);
    if (arguments.isEmpty()) {
      return seconds;
    }
    return engine.call("toTimeZone", seconds, arguments.getFirst());
  }

  static boolean defines(String name) {
    return DEFINITIONS.containsKey(name);
  }
}
