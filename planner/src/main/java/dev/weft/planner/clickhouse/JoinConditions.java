package dev.weft.planner.clickhouse;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The ON or USING of a join.
 *
 * @param conditions all that must hold, but for an ASOF join's inequality
 * @param asof that inequality, between the left time and the right one; null for any other join
 */
record JoinConditions(List<Scalar> conditions, @Nullable Inequality asof) {
  record Inequality(Kernel comparison, Typed left, Typed right) {}

  private static final Map<Kernel, Kernel> MIRRORED =
      Map.of(
          Kernel.LESS,
          Kernel.GREATER,
          Kernel.GREATER,
          Kernel.LESS,
          Kernel.LESS_OR_EQUAL,
          Kernel.GREATER_OR_EQUAL,
          Kernel.GREATER_OR_EQUAL,
          Kernel.LESS_OR_EQUAL);

  /**
   * That two values are one key of a hash join; or empty, if workers cannot tell that as ClickHouse
   * does.
   */
  static Optional<Scalar> equality(Context context, Typed left, Typed right, boolean nullsMatch) {
    Kernel kernel = nullsMatch ? Kernel.NOT_DISTINCT : Kernel.EQUAL;
    if (Numbers.fitsInt64(left.type().bare()) && Numbers.fitsInt64(right.type().bare())) {
      return Optional.of(Scalars.test(kernel, left.scalar(), right.scalar()));
    }
    List<Typed> sides = inCommonType(context, left, right).stream().map(Typed::asKey).toList();
    return ExactTypes.hasSameEquality(sides.getFirst().type())
        ? Optional.of(Scalars.test(kernel, sides.getFirst().scalar(), sides.getLast().scalar()))
        : Optional.empty();
  }

  /**
   * The same where only a match counts, and not whether the result is false or NULL. Of integers
   * that workers cannot compare, only the right one is converted, so that a runtime filter on the
   * left one can use its table's indexes.
   */
  static Optional<Scalar> match(Context context, Typed left, Typed right, boolean nullsMatch) {
    Type wanted = left.type().bare();
    Type given = right.type().bare();
    boolean converts =
        !nullsMatch
            && wanted instanceof Type.Int
            && given instanceof Type.Int
            && !wanted.equals(given)
            && !(Numbers.fitsInt64(wanted) && Numbers.fitsInt64(given));
    return equality(context, left, converts ? right.castOrNull(wanted) : right, nullsMatch);
  }

  private static List<Typed> inCommonType(Context context, Typed left, Typed right) {
    Type first = left.type().bare();
    Type second = right.type().bare();
    Type common;
    if (first instanceof Type.Int one
        && second instanceof Type.Int other
        && Math.max(one.bits(), other.bits()) == Long.SIZE
        && !one.equals(other)) {
      common = one.signed() || other.signed() ? new Type.Int(128, true) : Types.UINT64;
    } else {
      common = context.analyzer.commonTypes(List.of(List.of(first), List.of(second))).getFirst();
    }
    return Stream.of(left, right)
        .map(side -> side.castTo(ClickHouseTypes.of(common, side.type().allowsNull())))
        .toList();
  }

  static JoinConditions of(Context context, QueryTree join, Rows left, Rows right) {
    Set<Integer> ofLeft =
        join.only("LEFT TABLE EXPRESSION").all().map(node -> node.id).collect(Collectors.toSet());
    Builder builder =
        new Builder(context, ofLeft, left, right, join.attribute("strictness").equals("ASOF"));
    QueryTree written = join.child("JOIN EXPRESSION").orElse(null);
    if (written != null && written.is("LIST")) {
      builder.using(written.list(""));
    } else if (written != null) {
      builder.on(written);
    }
    return new JoinConditions(builder.conditions, builder.inequality);
  }

  private static final class Builder {
    final List<Scalar> conditions = new ArrayList<>();
    @Nullable Inequality inequality;
    private final Context context;
    private final Set<Integer> ofLeft;
    private final Rows left;
    private final Rows right;
    private final boolean asof;

    Builder(Context context, Set<Integer> ofLeft, Rows left, Rows right, boolean asof) {
      this.context = context;
      this.ofLeft = ofLeft;
      this.left = left;
      this.right = right;
      this.asof = asof;
    }

    void using(List<QueryTree> columns) {
      for (int index = 0; index < columns.size(); index++) {
        List<QueryTree> sides = columns.get(index).list("EXPRESSION");
        Typed first = new Expressions(context, left).value(sides.getFirst());
        Typed second = new Expressions(context, right).value(sides.getLast());
        if (asof && index == columns.size() - 1) {
          inequality(Kernel.GREATER_OR_EQUAL, first, second);
        } else {
          conditions.add(
              match(context, first, second, false)
                  .orElseThrow(
                      () -> Unsupported.construct("USING a column of " + first.type().sql())));
        }
      }
    }

    void on(QueryTree condition) {
      if (condition.calls("and")) {
        condition.arguments().forEach(this::on);
        return;
      }
      Rows side = side(condition);
      if (side != null) {
        conditions.addAll(new Expressions(context, side).conditions(condition));
        return;
      }
      if (!between(condition)) {
        Rows both = new Rows(context, Relations.unit());
        conditions.addAll(new Expressions(context, both).conditions(condition));
        Unsupported.refuseIf(
            !both.relation.equals(Relations.unit()),
            "A subquery or a volatile function beside both sides' columns in ON");
      }
    }

    /** Takes a key, or an ASOF join's inequality. */
    private boolean between(QueryTree condition) {
      boolean nullsMatch = condition.calls("isNotDistinctFrom");
      Kernel comparison =
          nullsMatch ? Kernel.EQUAL : Predicates.comparison(condition).orElse(Kernel.NOT_EQUAL);
      if (comparison != Kernel.EQUAL && !(asof && MIRRORED.containsKey(comparison))) {
        return false;
      }
      List<QueryTree> operands = condition.arguments();
      Rows firstSide = side(operands.getFirst());
      Rows lastSide = side(operands.getLast());
      if (firstSide == null || lastSide == null || firstSide.equals(lastSide)) {
        return false;
      }
      boolean mirrored = firstSide.equals(right);
      Typed first = new Expressions(context, left).value(operands.get(mirrored ? 1 : 0));
      Typed second = new Expressions(context, right).value(operands.get(mirrored ? 0 : 1));
      if (comparison != Kernel.EQUAL) {
        inequality(mirrored ? requireNonNull(MIRRORED.get(comparison)) : comparison, first, second);
        return true;
      }
      conditions.add(
          match(context, first, second, nullsMatch)
              .orElseThrow(() -> Unsupported.construct("A join on " + first.type().sql())));
      return true;
    }

    private void inequality(Kernel comparison, Typed first, Typed second) {
      Unsupported.refuseIf(inequality != null, "An ASOF JOIN with two inequalities");
      List<Typed> times = inCommonType(context, first, second);
      inequality = new Inequality(comparison, times.getFirst(), times.getLast());
    }

    /** The side that has all of an expression's columns, or null. */
    private @Nullable Rows side(QueryTree expression) {
      Set<Integer> lambdas =
          expression
              .inScope()
              .filter(node -> node.is("LAMBDA"))
              .map(node -> node.id)
              .collect(Collectors.toSet());
      Set<Boolean> sides =
          expression
              .inScope()
              .filter(node -> node.is("COLUMN") && !lambdas.contains(node.source()))
              .map(column -> ofLeft.contains(column.source()))
              .collect(Collectors.toSet());
      return sides.size() == 2 ? null : sides.contains(false) ? right : left;
    }
  }
}
