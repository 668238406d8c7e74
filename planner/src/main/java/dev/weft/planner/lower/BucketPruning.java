package dev.weft.planner.lower;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.weft.block.collation.Collation;
import dev.weft.block.type.Value;
import dev.weft.catalog.Distribution;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.BucketKeys;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Bucket pruning: finds the values of the distribution key that a statement's filters allow. */
final class BucketPruning {
  /** More keys than this touch nearly every bucket. */
  private static final int MOST_KEYS = 64;

  /** See {@link BucketKeys.Part}. */
  private record Choice(Scalar value, Collation collation) {}

  private BucketPruning() {}

  /**
   * The keys; null unless every scan of buckets is restricted, since all tables of a statement get
   * the same buckets.
   */
  static @Nullable BucketKeys keys(Relation statement, ExpressionLowering lowering) {
    List<List<Choice>> keys = new ArrayList<>();
    return collect(statement, List.of(), keys) && !keys.isEmpty()
        ? new BucketKeys(
            keys.stream()
                .map(
                    key ->
                        key.stream()
                            .map(
                                part ->
                                    new BucketKeys.Part(
                                        lowering.lower(part.value()), part.collation()))
                            .toList())
                .toList())
        : null;
  }

  private static boolean collect(
      Relation relation, List<Scalar> conditions, List<List<Choice>> keys) {
    if (!(relation instanceof Relation.Scan scan)) {
      List<Scalar> below =
          relation instanceof Relation.Filter filter
              ? Relations.concatenate(conditions, filter.conditions())
              : List.of();
      return relation.inputs().stream().allMatch(input -> collect(input, below, keys));
    }
    if (scan.table().distribution() instanceof Distribution.Broadcast) {
      return true;
    }
    if (!(scan.table().distribution() instanceof Distribution.Hash hash)) {
      return false;
    }
    List<List<Choice>> choices =
        Streams.zip(
                scan.distributionKey().stream(),
                hash.collations().stream(),
                (column, collation) -> choices(column, collation, conditions))
            .toList();
    double count =
        choices.stream().mapToDouble(List::size).reduce(1, (left, right) -> left * right);
    return !choices.isEmpty()
        && count > 0
        && count <= MOST_KEYS
        && keys.addAll(Lists.cartesianProduct(choices));
  }

  /**
   * Texts that are equal as bytes, or but for trailing spaces where those do not count, have equal
   * keys too.
   */
  private static List<Choice> choices(Variable column, Collation hashed, List<Scalar> conditions) {
    return Stream.of(
            hashed, Collation.BINARY, hashed.pads() ? Collation.UTF8MB4_BIN : Collation.BINARY)
        .map(
            compared ->
                values(CollationKeys.key(column, compared), conditions).stream()
                    .map(value -> new Choice(value, compared == hashed ? Collation.BINARY : hashed))
                    .toList())
        .filter(found -> !found.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** The only values that a column or its key may have; or none, if no condition lists them. */
  private static List<Scalar> values(Scalar column, List<Scalar> conditions) {
    for (Scalar condition : conditions) {
      List<Scalar> sides = condition.arguments();
      if (Scalars.is(condition, Kernel.EQUAL) && sides.contains(column)) {
        Scalar other = sides.get(1 - sides.indexOf(column));
        if (Scalars.isLiteral(other) && BucketFunction.hashesAlike(other.type(), column.type())) {
          return List.of(other);
        }
      } else if (Scalars.is(condition, Kernel.IN_SET)
          && sides.getFirst().equals(column)
          && sides.getLast() instanceof Scalar.Constant(Value.Items(List<Value> items), _)) {
        return items.stream()
            .<Scalar>map(item -> new Scalar.Constant(item, column.type()))
            .toList();
      }
    }
    return List.of();
  }
}
