package dev.weft.planner.views;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.ImmutableBiMap;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.Translations;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Sarg;

/**
 * Translates scalars to Calcite's expressions and back, for one match.
 *
 * <p>Calcite gets only what it must reason about: logic, equal columns, and comparisons with
 * constants. Every value is a nullable BIGINT or BOOLEAN, a constant is its rank among all the
 * constants, and any other call is a function that Calcite does not know. So none of its rules for
 * types or functions can change a meaning.
 */
final class RexTranslator {
  private static final BiMap<Kernel, SqlOperator> COMPARISONS =
      ImmutableBiMap.of(
          Kernel.EQUAL,
          SqlStdOperatorTable.EQUALS,
          Kernel.NOT_EQUAL,
          SqlStdOperatorTable.NOT_EQUALS,
          Kernel.LESS,
          SqlStdOperatorTable.LESS_THAN,
          Kernel.LESS_OR_EQUAL,
          SqlStdOperatorTable.LESS_THAN_OR_EQUAL,
          Kernel.GREATER,
          SqlStdOperatorTable.GREATER_THAN,
          Kernel.GREATER_OR_EQUAL,
          SqlStdOperatorTable.GREATER_THAN_OR_EQUAL);

  /** Numbers before strings, since no comparison has both. */
  private static final Comparator<Value> ORDER =
      (left, right) ->
          left instanceof Value.Whole(BigInteger first)
                  && right instanceof Value.Whole(BigInteger second)
              ? first.compareTo(second)
              : left instanceof Value.Bytes(byte[] first)
                      && right instanceof Value.Bytes(byte[] second)
                  ? Arrays.compareUnsigned(first, second)
                  : left instanceof Value.Whole ? -1 : 1;

  /**
   * A scalar with placeholders for its operands. Variables are equal whatever their types, so those
   * stand beside it.
   */
  private record Template(Scalar scalar, List<Type> operands) {}

  private final RexBuilder builder;
  private final List<Value> constants;
  private final BiMap<Template, SqlOperator> functions = HashBiMap.create();

  /**
   * @param scalars all that it will be given
   */
  RexTranslator(RexBuilder builder, Stream<Scalar> scalars) {
    this.builder = builder;
    this.constants = scalars.flatMap(RexTranslator::constants).distinct().sorted(ORDER).toList();
  }

  private static Stream<Value> constants(Scalar scalar) {
    return scalar instanceof Scalar.Constant(Value value, _)
        ? (value instanceof Value.Items(List<Value> items) ? items.stream() : Stream.of(value))
            .filter(RexTranslator::isRanked)
        : scalar.arguments().stream().flatMap(RexTranslator::constants);
  }

  private static boolean isRanked(Value value) {
    return value instanceof Value.Whole || value instanceof Value.Bytes;
  }

  RelDataType type(Type type) {
    RelDataTypeFactory factory = builder.getTypeFactory();
    return factory.createTypeWithNullability(
        factory.createSqlType(type instanceof Type.Bool ? SqlTypeName.BOOLEAN : SqlTypeName.BIGINT),
        true);
  }

  /**
   * @param fields the position of each of the block's columns
   */
  RexNode toRex(Scalar scalar, JoinBlock block, Map<Variable, Integer> fields) {
    if (scalar instanceof Variable variable) {
      return builder.makeInputRef(type(variable.type()), requireNonNull(fields.get(variable)));
    }
    Function<Scalar, RexNode> translate = part -> toRex(part, block, fields);
    if (!(scalar instanceof Scalar.Call(Kernel kernel, List<Scalar> arguments, _))) {
      return opaque(scalar, translate);
    }
    Scalar left = arguments.getFirst();
    Scalar right = arguments.getLast();
    if (kernel == Kernel.AND || kernel == Kernel.OR) {
      return RexUtil.flatten(
          builder,
          builder.makeCall(
              kernel == Kernel.AND ? SqlStdOperatorTable.AND : SqlStdOperatorTable.OR,
              arguments.stream().map(translate).toList()));
    }
    if (kernel == Kernel.IN_SET
        && isOrdered(left.type())
        && right instanceof Scalar.Constant(Value.Items(List<Value> items), _)
        && !items.isEmpty()) {
      return builder.makeIn(
          translate.apply(left), items.stream().distinct().map(this::literal).toList());
    }
    SqlOperator comparison = COMPARISONS.get(kernel);
    if (comparison == null || !isOrdered(left.type())) {
      return opaque(scalar, translate);
    }
    if (isRankedConstant(right) != isRankedConstant(left)) {
      return isRankedConstant(right)
          ? builder.makeCall(
              comparison, translate.apply(left), literal(((Scalar.Constant) right).value()))
          : builder.makeCall(
              requireNonNull(comparison.reverse()),
              translate.apply(right),
              literal(((Scalar.Constant) left).value()));
    }
    if (kernel != Kernel.EQUAL || !(left instanceof Variable && right instanceof Variable)) {
      return opaque(scalar, translate);
    }
    // Calcite puts one of two equal columns in the other's place, so they must have one type.
    int order =
        left.type()
            .nullableIf(block.isNullable(left))
            .sql()
            .compareTo(right.type().nullableIf(block.isNullable(right)).sql());
    return order == 0
        ? builder.makeCall(comparison, translate.apply(left), translate.apply(right))
        : opaque(order < 0 ? scalar : Scalars.test(kernel, right, left), translate);
  }

  private static boolean isOrdered(Type type) {
    return Translations.hasSameOrder(type) && !(type instanceof Type.Bool);
  }

  private static boolean isRankedConstant(Scalar scalar) {
    return scalar instanceof Scalar.Constant constant && isRanked(constant.value());
  }

  /** Ranks are even, so that no two are neighbours. */
  private RexNode literal(Value value) {
    return builder.makeBigintLiteral(
        BigDecimal.valueOf(2L * Collections.binarySearch(constants, value, ORDER)));
  }

  private RexNode opaque(Scalar scalar, Function<Scalar, RexNode> translate) {
    List<Scalar> operands =
        scalar.arguments().stream().anyMatch(Scalar.Lambda.class::isInstance)
            ? List.copyOf(Scalars.variables(scalar))
            : scalar.arguments().stream()
                .filter(argument -> !Scalars.variables(argument).isEmpty())
                .distinct()
                .toList();
    Scalar shape =
        Scalars.rewrite(
            scalar,
            part ->
                operands.contains(part) ? placeholder(operands.indexOf(part), part.type()) : null);
    RelDataType type = type(scalar.type());
    SqlOperator function =
        functions.computeIfAbsent(
            new Template(shape, operands.stream().map(Scalar::type).toList()),
            _ ->
                SqlBasicFunction.create(
                    "F" + functions.size(), ReturnTypes.explicit(type), OperandTypes.VARIADIC));
    return builder.makeCall(type, function, operands.stream().map(translate).toList());
  }

  private static Variable placeholder(int index, Type type) {
    return new Variable(-1 - index, "operand", type);
  }

  /**
   * It throws for an expression that Calcite has made of its own accord, and that has no scalar
   * here.
   */
  Scalar toScalar(RexNode node, List<Scalar> fields) {
    if (node instanceof RexInputRef field) {
      return fields.get(field.getIndex());
    }
    if (node.isAlwaysTrue() || node.isAlwaysFalse()) {
      return node.isAlwaysTrue() ? Scalars.TRUE : Scalars.FALSE;
    }
    if (node instanceof RexLiteral literal
        && literal.isNull()
        && literal.getType().getSqlTypeName() == SqlTypeName.BOOLEAN) {
      return Scalars.none(Types.BOOL);
    }
    if (!(node instanceof RexCall call)) {
      throw new UnsupportedOperationException(node.toString());
    }
    if (call.isA(SqlKind.SEARCH)) {
      return search(call, fields);
    }
    Kernel comparison = COMPARISONS.inverse().get(call.getOperator());
    if (comparison != null && call.getOperands().getFirst() instanceof RexLiteral) {
      return toScalar(requireNonNull(RexUtil.invert(builder, call)), fields);
    }
    if (comparison != null && call.getOperands().getLast() instanceof RexLiteral rank) {
      Scalar value = toScalar(call.getOperands().getFirst(), fields);
      return Scalars.test(
          comparison,
          value,
          constant(requireNonNull(rank.getValueAs(BigDecimal.class)), value.type()));
    }
    List<Scalar> operands =
        call.getOperands().stream().map(operand -> toScalar(operand, fields)).toList();
    Template template = functions.inverse().get(call.getOperator());
    if (template != null) {
      return Scalars.rewrite(
          template.scalar(),
          part ->
              part instanceof Variable variable && variable.id() < 0
                  ? operands.get(-1 - variable.id())
                  : null);
    }
    return switch (call.getKind()) {
      case AND -> Scalars.and(operands);
      case OR -> Scalars.or(operands);
      case NOT -> Scalars.not(operands.getFirst());
      case IS_NULL -> Scalars.test(Kernel.IS_NULL, operands.getFirst());
      case IS_NOT_NULL -> Scalars.not(Scalars.test(Kernel.IS_NULL, operands.getFirst()));
      case EQUALS -> Scalars.call(Kernel.EQUAL, Types.BOOL, operands);
      case CAST -> operands.getFirst();
      default -> throw new UnsupportedOperationException(node.toString());
    };
  }

  private Scalar search(RexCall call, List<Scalar> fields) {
    Sarg<?> wanted =
        requireNonNull(((RexLiteral) call.getOperands().getLast()).getValueAs(Sarg.class));
    Scalar value = toScalar(call.getOperands().getFirst(), fields);
    if (wanted.isPoints() && wanted.pointCount > 1 && wanted.nullAs == RexUnknownAs.UNKNOWN) {
      List<Scalar.Constant> points =
          wanted.rangeSet.asRanges().stream()
              .map(point -> constant((BigDecimal) point.lowerEndpoint(), value.type()))
              .toList();
      if (points.stream().allMatch(point -> point.type().equals(value.type()))) {
        return Scalars.test(
            Kernel.IN_SET,
            value,
            new Scalar.Constant(
                new Value.Items(points.stream().map(Scalar.Constant::value).toList()),
                new Type.Array(value.type())));
      }
    }
    return toScalar(RexUtil.expandSearch(builder, null, call), fields);
  }

  /**
   * In the type of what it is compared with, or in a wider one that a comparison may mix with that.
   */
  private Scalar.Constant constant(BigDecimal rank, Type compared) {
    Value value = constants.get(rank.intValueExact() / 2);
    boolean fits =
        !(value instanceof Value.Whole(BigInteger stored) && Numbers.isExact(compared))
            || Numbers.range(compared).contains(stored);
    return new Scalar.Constant(
        value,
        fits
            ? compared
            : compared instanceof Type.Decimal(_, int scale)
                ? new Type.Decimal(Numbers.MOST_DIGITS, scale)
                : Types.INT64);
  }
}
