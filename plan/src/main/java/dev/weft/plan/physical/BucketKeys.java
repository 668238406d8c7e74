package dev.weft.plan.physical;

import dev.weft.block.collation.Collation;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.expression.Expression;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The values of the distribution key that a scan's filter lets through, for bucket pruning.
 *
 * @param keys each with a part for every column of the key
 */
public record BucketKeys(List<List<Part>> keys) {
  /**
   * @param value a literal or a parameter
   * @param collation that whose key of the value is hashed
   */
  public record Part(Expression value, Collation collation) {}

  /** The only buckets, out of {@code count}, that can hold such rows. */
  public Set<Integer> buckets(int count, List<Value> parameters) {
    return keys.stream()
        .map(
            key -> {
              List<Type> types = key.stream().map(part -> part.value().type()).toList();
              List<Column> columns =
                  key.stream()
                      .map(
                          part ->
                              part.collation()
                                  .keys(
                                      Columns.repeat(
                                          part.value().type(), value(part.value(), parameters), 1)))
                      .toList();
              return BucketFunction.bucket(BucketFunction.hash(types, columns, 1)[0], count);
            })
        .collect(Collectors.toSet());
  }

  private static Value value(Expression part, List<Value> parameters) {
    return part instanceof Expression.Parameter(int slot, _)
        ? parameters.get(slot)
        : ((Expression.Literal) part).value();
  }
}
