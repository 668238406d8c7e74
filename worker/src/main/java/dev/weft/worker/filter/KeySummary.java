package dev.weft.worker.filter;

import dev.weft.block.type.Value;
import dev.weft.worker.vector.BloomFilter;
import dev.weft.worker.vector.OrderedLongs;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A summary of a join's non-NULL build keys, from which a runtime filter is made. */
public sealed interface KeySummary {
  KeySummary UNKNOWN = new Unknown();
  KeySummary EMPTY = new Empty();

  record Unknown() implements KeySummary {}

  record Empty() implements KeySummary {}

  /**
   * Keys as their {@link OrderedLongs}.
   *
   * @param keys ascending and distinct; or null if they are too many
   */
  record Integers(long least, long most, long @Nullable [] keys) implements KeySummary {}

  /** A few keys of another type. */
  record Few(Set<Value> keys) implements KeySummary {}

  /**
   * Keys that are too many for a set.
   *
   * @param bounds what ClickHouse can still test
   */
  record Hashed(KeySummary bounds, BloomFilter keys) implements KeySummary {}
}
