package dev.weft.worker.filter;

import dev.weft.block.type.Value;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A summary of a join's non-NULL build keys, from which a runtime filter is made. */
public sealed interface KeySummary {
  KeySummary UNKNOWN = new Unknown();
  KeySummary EMPTY = new Empty();

  record Unknown() implements KeySummary {}

  record Empty() implements KeySummary {}

  /**
   * Keys that are stored as longs.
   *
   * @param keys ascending and distinct; or null if they are too many
   */
  record Integers(long least, long most, long @Nullable [] keys) implements KeySummary {}

  /** A few keys of another type. */
  record Few(Set<Value> keys) implements KeySummary {}
}
