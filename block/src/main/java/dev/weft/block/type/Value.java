package dev.weft.block.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One value, boxed: for literals, statistics and tests, never for a loop over rows. Its type gives
 * it meaning.
 */
public sealed interface Value {
  Value NULL = new Null();

  record Null() implements Value {}

  /**
   * The integer that the type stores: an integer, a Bool, an unscaled decimal, days, seconds or
   * ticks since 1970, an enum's number, or the little-endian bytes of a UUID or an address read as
   * unsigned.
   */
  record Whole(BigInteger stored) implements Value {}

  record Real(double number) implements Value {}

  /** A String, a FixedString or an opaque value. */
  record Bytes(byte[] bytes) implements Value {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Bytes(byte[] otherBytes) && Arrays.equals(bytes, otherBytes);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
      return new String(bytes, UTF_8);
    }
  }

  /** The elements of an Array or a Tuple, or the (key, value) tuples of a Map. */
  record Items(List<Value> items) implements Value {}

  static Value of(long stored) {
    return new Whole(BigInteger.valueOf(stored));
  }

  static Value of(String text) {
    return new Bytes(text.getBytes(UTF_8));
  }

  /** Unboxes a whole number, which must fit a long. */
  static long whole(Value value) {
    return ((Whole) value).stored().longValue();
  }
}
