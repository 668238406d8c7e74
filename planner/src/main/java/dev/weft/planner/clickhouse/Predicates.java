package dev.weft.planner.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueParser;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ClickHouseTypes;
import dev.weft.planner.print.Translations;
import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Binds a condition, of which only the truth matters. Logic, and the comparisons that mean the same
 * to both, become workers' kernels: the optimizer can estimate those, join by them and prune
 * buckets by them. A scan prints them back as they were written.
 */
record Predicates(Context context, Rows rows, Expressions expressions) {
  private static final Map<String, Kernel> COMPARISONS =
      Map.of(
          "equals",
          Kernel.EQUAL,
          "notEquals",
          Kernel.NOT_EQUAL,
          "less",
          Kernel.LESS,
          "lessOrEquals",
          Kernel.LESS_OR_EQUAL,
          "greater",
          Kernel.GREATER,
          "greaterOrEquals",
          Kernel.GREATER_OR_EQUAL);

  /** Longer lists stay one literal, which ClickHouse reads faster. */
  private static final int LONGEST_LIST = 1_000;

  /** In range for every type of date and time, in any zone. */
  private static final Pattern DATE =
      Pattern.compile(
          "(19[7-9][1-9]|19[89]0|20\\d\\d)-\\d\\d-\\d\\d(?<time> \\d\\d:\\d\\d:\\d\\d)?");

  static Optional<Kernel> comparison(QueryTree node) {
    return Optional.ofNullable(node.is("FUNCTION") ? COMPARISONS.get(node.function()) : null);
  }

  Scalar bind(QueryTree node) {
    if (!node.is("FUNCTION")
        || (!rows.computed.isEmpty() && rows.computed.containsKey(context.signature(node)))) {
      return truth(expressions.value(node));
    }
    List<QueryTree> arguments = node.arguments();
    if (Subqueries.isTest(node)) {
      return new Subqueries(context, rows, expressions).test(node);
    }
    return switch (node.function()) {
      case "and" -> Scalars.and(arguments.stream().map(this::bind).toList());
      case "or" -> Scalars.or(arguments.stream().map(this::bind).toList());
      case "not" -> Scalars.not(bind(arguments.getFirst()));
      case "materialize" -> bind(arguments.getFirst());
      default -> {
        Typed value = expressions.value(node);
        yield kernel(node, value).orElseGet(() -> truth(value));
      }
    };
  }

  private Optional<Scalar> kernel(QueryTree node, Typed bound) {
    if (!(bound.scalar() instanceof Scalar.EngineCall call)
        || !call.name()
            .equals(
                node.function()
                    .replaceFirst("^globalIn$", "in")
                    .replaceFirst("^globalNotIn$", "notIn"))
        || call.arguments().isEmpty()) {
      return Optional.empty();
    }
    Scalar first = call.arguments().getFirst();
    return switch (call.name()) {
      case "isNull" -> isNull(first);
      case "isNotNull" -> isNull(first).map(Scalars::not);
      case "in" -> among(first, node.arguments().getLast());
      case "notIn" -> among(first, node.arguments().getLast()).map(Scalars::not);
      default ->
          comparison(node)
              .flatMap(kernel -> compare(kernel, first, call.arguments().getLast(), node));
    };
  }

  private static Optional<Scalar> isNull(Scalar value) {
    return ClickHouseTypes.canBeNull(value.type())
        ? Optional.of(Scalars.test(Kernel.IS_NULL, value))
        : Optional.empty();
  }

  private Optional<Scalar> compare(Kernel kernel, Scalar left, Scalar right, QueryTree node) {
    Scalar first =
        left instanceof Scalar.Constant constant
            ? as(constant, right.type()).<Scalar>map(Function.identity()).orElse(left)
            : left;
    Scalar second =
        right instanceof Scalar.Constant constant
            ? as(constant, first.type())
                .map(
                    converted ->
                        first instanceof Variable
                            ? context.literals.lift(node.arguments().getLast(), converted)
                            : converted)
                .orElse(right)
            : right;
    boolean sameType = first.type().equals(second.type());
    if ((sameType && Translations.hasSameOrder(first.type()))
        || (Numbers.fitsInt64(first.type()) && Numbers.fitsInt64(second.type()))) {
      return Optional.of(Scalars.test(kernel, first, second));
    }
    // Between two tables it is a join's key. Within one it stays ClickHouse's, so that the scan
    // takes it.
    List<Set<Integer>> sources =
        node.arguments().stream()
            .map(
                side ->
                    side.inScope()
                        .filter(part -> part.is("COLUMN"))
                        .map(QueryTree::source)
                        .collect(Collectors.toSet()))
            .toList();
    if (kernel != Kernel.EQUAL
        || sources.contains(Set.of())
        || !Collections.disjoint(sources.getFirst(), sources.getLast())) {
      return Optional.empty();
    }
    if (first.type() instanceof Type.Int && second.type() instanceof Type.Int) {
      return JoinConditions.equality(
          context,
          new Typed(first, node.arguments().getFirst().type()),
          new Typed(second, node.arguments().getLast().type()),
          false);
    }
    return sameType
            && ClickHouseTypes.canBeNull(first.type())
            && ExactTypes.hasSameEquality(first.type())
        ? Optional.of(Scalars.test(kernel, first, second))
        : Optional.empty();
  }

  private Optional<Scalar> among(Scalar value, QueryTree list) {
    Optional<List<Scalar.Constant>> items =
        list.is("CONSTANT") && !context.readsTable(list) ? Constants.items(list) : Optional.empty();
    return items
        .filter(all -> !all.isEmpty() && all.size() <= LONGEST_LIST)
        .flatMap(
            all -> {
              List<Value> values =
                  all.stream()
                      .flatMap(item -> as(item, value.type()).stream())
                      .map(Scalar.Constant::value)
                      .toList();
              return values.size() < all.size()
                  ? Optional.empty()
                  : Optional.of(
                      Scalars.test(
                          Kernel.IN_SET,
                          value,
                          new Scalar.Constant(
                              new Value.Items(values), new Type.Array(value.type()))));
            });
  }

  private Optional<Scalar.Constant> as(Scalar.Constant constant, Type type) {
    return as(constant, type, Context.keepsZones(context.planning));
  }

  /**
   * The constant in a column's type, where ClickHouse would surely compare it as that very value.
   */
  static Optional<Scalar.Constant> as(Scalar.Constant constant, Type type, boolean keepsZones) {
    if (constant.value() instanceof Value.Whole(BigInteger number)
        && constant.type() instanceof Type.Int
        && type instanceof Type.Int(int bits, _)
        && bits <= Long.SIZE) {
      return Numbers.range(type).contains(number)
          ? Optional.of(new Scalar.Constant(constant.value(), type))
          : Optional.empty();
    }
    if (!(constant.type() instanceof Type.Text)
        || !(constant.value() instanceof Value.Bytes(byte[] text))) {
      return Optional.empty();
    }
    Matcher date = DATE.matcher(new String(text, UTF_8));
    boolean isDate = type instanceof Type.Date || type instanceof Type.Date32;
    if (date.matches()
        && (isDate
            ? date.group("time") == null
            : type instanceof Type.DateTime && keepsZones && ServerZone.isUtc(type))) {
      try {
        return Optional.of(new Scalar.Constant(ValueParser.parse(type, text), type));
      } catch (WeftException _) {
        return Optional.empty();
      }
    }
    return type instanceof Type.Text ? Optional.of(constant) : Optional.empty();
  }

  /**
   * A call that gives a UInt8 is called a Bool, so that a scan has it bare, as its indexes need.
   */
  private static Scalar truth(Typed value) {
    Scalar scalar = value.scalar();
    if (Scalars.isNull(scalar) || scalar.type() instanceof Type.Nothing) {
      return Scalars.none(Types.BOOL);
    }
    if (scalar.type() instanceof Type.Bool) {
      return scalar;
    }
    if (scalar instanceof Scalar.EngineCall call && call.type().equals(Types.UINT8)) {
      return new Scalar.EngineCall(
          call.name(),
          call.formula(),
          call.arguments(),
          call.argumentTypes(),
          Types.BOOL,
          call.nullable());
    }
    return Numbers.isInteger(scalar.type())
        ? Scalars.test(Kernel.NOT_EQUAL, scalar, new Scalar.Constant(Value.of(0), scalar.type()))
        : Typed.of(
                "toBool",
                "$1 != 0",
                Types.BOOL.nullableIf(value.type().allowsNull()),
                List.of(value))
            .scalar();
  }
}
