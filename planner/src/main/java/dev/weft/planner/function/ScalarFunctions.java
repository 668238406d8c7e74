package dev.weft.planner.function;

import com.google.common.base.Suppliers;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.sql.Dialect;
import dev.weft.sql.text.Unrounded;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Gives a call its meaning: MySQL's in that dialect, or else the standard's, or else ClickHouse's.
 */
public final class ScalarFunctions {
  static final Scalar NOW =
      new Scalar.Parameter(PlanParameter.Source.NOW, new Type.DateTime64(6, ""));
  static final int ANY_NUMBER = Integer.MAX_VALUE;

  /** Those that draw a value for each row. */
  private static final Pattern RANDOM =
      Pattern.compile("(?i)rand(?!Constant).*|fuzzBits|generate(UUIDv[47]|SnowflakeID)");

  /** The functions whose result keeps the {@link HiddenValues hidden digits} of an argument. */
  private static final Set<String> PASSING =
      Set.of("negate", "abs", "if", "multiif", "coalesce", "ifnull", "nullif", "greatest", "least");

  /** Those that compute with them. */
  private static final Set<String> READING =
      Set.of("round", "truncate", "floor", "ceil", "ceiling", "sign", "format", Unrounded.FUNCTION);

  private final EngineCalls engine;
  private final EngineArguments engineArguments;
  private final SessionState session;
  private final Coercions coercions;
  private final Collations collations;
  private final Comparisons comparisons;
  private final Arithmetic arithmetic;
  private final StandardFunctions standard;

  /**
   * {@code integers} tells the variables for which {@link EngineArguments#standsForIntegers} holds.
   */
  public ScalarFunctions(
      EngineCalls engine, SessionState session, Dialect dialect, Predicate<Variable> integers) {
    this.engine = engine;
    this.session = session;
    this.coercions =
        new Coercions(
            engine, dialect, WallClock.of(MySqlVariables.value("time_zone", session.settings())));
    this.engineArguments = new EngineArguments(coercions, integers);
    this.collations =
        new Collations(
            coercions,
            engine,
            Suppliers.memoize(
                () ->
                    dialect == Dialect.MYSQL
                        ? Collation.named(
                            MySqlVariables.value("collation_connection", session.settings()))
                        : Collation.OF_STRING));
    this.comparisons = new Comparisons(coercions, engine, collations);
    this.arithmetic =
        new Arithmetic(
            coercions,
            engine,
            Integer.parseInt(MySqlVariables.value("div_precision_increment", session.settings())));
    this.standard = new StandardFunctions(this, engine, session, dialect);
  }

  public static void checkArity(String name, int given, int least, int most) {
    if (given < least || given > most) {
      String wanted =
          least == most
              ? Integer.toString(least)
              : most == ANY_NUMBER ? "at least " + least : least + " to " + most;
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The function " + name + " takes " + wanted + " arguments, not " + given);
    }
  }

  public Coercions coercions() {
    return coercions;
  }

  public Collations collations() {
    return collations;
  }

  public Comparisons comparisons() {
    return comparisons;
  }

  public Arithmetic arithmetic() {
    return arithmetic;
  }

  /** Whether Weft defines the function itself, in both dialects. */
  public static boolean isStandard(String name) {
    return StandardFunctions.defines(name);
  }

  public Scalar apply(String name, List<Scalar> arguments) {
    return apply(name, arguments, _ -> true);
  }

  /** {@code untyped} tells which arguments have only their literals to take a type from. */
  public Scalar apply(String name, List<Scalar> arguments, IntPredicate untyped) {
    if (name.equals(Form.Call.COLLATE)) {
      return collations.collate(
          arguments.getFirst(),
          ((Scalar.Constant) arguments.get(1)).value().toString(),
          Numbers.valueOf(arguments.getLast()).orElseThrow().intValue());
    }
    return collations.afterCall(
        coercions.mysql() == null
            ? meaning(name, arguments, untyped)
            : MySqlCharacterSets.call(
                name,
                arguments,
                collations,
                engine,
                converted -> meaning(name, converted, untyped)),
        arguments);
  }

  private Scalar meaning(String name, List<Scalar> arguments, IntPredicate untyped) {
    HiddenValues hidden = coercions.hidden();
    String folded = name.toLowerCase(Locale.ROOT);
    if (arguments.stream().noneMatch(hidden::hasMoreDigits)
        || !(PASSING.contains(folded) || READING.contains(folded))) {
      return defined(name, arguments, untyped);
    }
    Scalar exact =
        defined(
            name,
            arguments.stream()
                .map(value -> hidden.hasMoreDigits(value) ? hidden.behind(value) : value)
                .toList(),
            untyped);
    if (READING.contains(folded) || exact.type() instanceof Type.Floating) {
      return exact;
    }
    Scalar shown = defined(name, arguments, untyped);
    return shown.type() instanceof Type.Decimal(_, int scale)
        ? hidden.showing(exact, scale)
        : shown;
  }

  private Scalar defined(String name, List<Scalar> arguments, IntPredicate untyped) {
    MySqlCoercions mysql = coercions.mysql();
    Optional<Scalar> asInMySql =
        mysql == null ? Optional.empty() : MySqlFunctions.apply(name, arguments, this, mysql);
    return asInMySql
        .or(() -> standard.apply(name, arguments))
        .or(() -> Subcolumns.read(name, arguments, engine))
        .orElseGet(
            () -> {
              String known = engine.deterministic(name);
              return engineArguments.call(
                  known, arguments, untyped, fitted -> engine.call(known, fitted));
            });
  }

  public boolean isRandom(String name) {
    return MySqlRandom.defines(name, coercions)
        || (RANDOM.matcher(name).matches() && engine.find(name).isPresent());
  }

  /**
   * A call for which {@link #isRandom} holds. It must be computed where no rule can move or copy
   * it.
   */
  public Scalar random(String name, List<Scalar> arguments, SourceLocation place) {
    if (MySqlRandom.defines(name, coercions)) {
      return MySqlRandom.call(name, arguments, place, engine);
    }
    String known = engine.find(name).orElseThrow().name();
    return engineArguments.call(
        known,
        arguments,
        index -> arguments.get(index) instanceof Scalar.Constant,
        fitted -> engine.typed(known, null, fitted));
  }

  public EngineArguments engineArguments() {
    return engineArguments;
  }

  public Scalar variable(String name) {
    Expression.Literal literal =
        MySqlVariables.lookup(name, session)
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.UNKNOWN_SETTING, "Unknown system variable " + name));
    return new Scalar.Constant(literal.value(), literal.type().bare());
  }

  public boolean isMySql() {
    return coercions.mysql() != null;
  }
}
