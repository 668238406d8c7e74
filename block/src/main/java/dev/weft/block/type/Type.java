package dev.weft.block.type;

import java.math.BigInteger;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A ClickHouse data type. {@link TypeParser} reads what {@link #sql()} writes. */
public sealed interface Type {

  record Bool() implements Type {}

  record Int(int bits, boolean signed) implements Type {
    public BigInteger minimum() {
      return signed ? BigInteger.ONE.shiftLeft(bits - 1).negate() : BigInteger.ZERO;
    }

    public BigInteger maximum() {
      return BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits).subtract(BigInteger.ONE);
    }
  }

  record Floating(int bits) implements Type {}

  record Decimal(int precision, int scale) implements Type {}

  /** ClickHouse's String: any bytes. */
  record Text() implements Type {}

  record FixedString(int length) implements Type {}

  /** Days since 1970, unsigned in 16 bits. */
  record Date() implements Type {}

  record Date32() implements Type {}

  /** Seconds since 1970, unsigned in 32 bits. An empty zone is the {@link ServerZone}. */
  record DateTime(String zone) implements Type {}

  record DateTime64(int precision, String zone) implements Type {}

  record Uuid() implements Type {}

  record Ipv4() implements Type {}

  record Ipv6() implements Type {}

  record Enumeration(int bits, List<String> names, List<Integer> numbers) implements Type {}

  /** The type of a bare NULL, and of the elements of {@code []}. It stores one byte a row. */
  record Nothing() implements Type {}

  /** ClickHouse's Nullable. Inside Weft it may wrap any type, even an Array. */
  record OrNull(Type inner) implements Type {}

  record LowCardinality(Type inner) implements Type {}

  record Array(Type element) implements Type {}

  /** Stored as an array of {@link #entry()} tuples. */
  record Map(Type key, Type value) implements Type {
    public Type entry() {
      return new Tuple(List.of(key, value), List.of());
    }
  }

  /** The names are empty, or one for each element. */
  record Tuple(List<Type> elements, List<String> names) implements Type {}

  /** A type that the codec lacks (JSON, Variant, an aggregate state). It crosses Weft as bytes. */
  record Opaque(String declaration) implements Type {}

  /** This type without Nullable and LowCardinality around it. */
  default Type bare() {
    return switch (this) {
      case OrNull(Type inner) -> inner.bare();
      case LowCardinality(Type inner) -> inner.bare();
      default -> this;
    };
  }

  default boolean allowsNull() {
    return this instanceof OrNull
        || (this instanceof LowCardinality(Type inner) && inner.allowsNull());
  }

  default Type nullable() {
    return nullableIf(true);
  }

  /** The bare type, wrapped in Nullable or not. */
  default Type nullableIf(boolean nullable) {
    return nullable ? new OrNull(bare()) : bare();
  }

  /** The bytes that one value takes in the Native format, or 0 if that varies. */
  default int width() {
    return switch (this) {
      case Bool _, Nothing _ -> 1;
      case Date _ -> 2;
      case Date32 _, DateTime _, Ipv4 _ -> 4;
      case DateTime64 _ -> 8;
      case Uuid _, Ipv6 _ -> 16;
      case Int(int bits, _) -> bits / 8;
      case Floating(int bits) -> bits / 8;
      case Enumeration(int bits, _, _) -> bits / 8;
      case Decimal(int precision, _) ->
          precision <= 9 ? 4 : precision <= 18 ? 8 : precision <= 38 ? 16 : 32;
      case FixedString(int length) -> length;
      case OrNull _, LowCardinality _ -> bare().width();
      case Text _, Array _, Map _, Tuple _, Opaque _ -> 0;
    };
  }

  /** Whether the stored integer is unsigned. */
  default boolean unsigned() {
    return switch (bare()) {
      case Int(_, boolean signed) -> !signed;
      case Bool _, Date _, DateTime _, Ipv4 _, Ipv6 _, Uuid _ -> true;
      default -> false;
    };
  }

  /** The name as ClickHouse spells it. */
  default String sql() {
    return switch (this) {
      case Bool _ -> "Bool";
      case Int(int bits, boolean signed) -> (signed ? "Int" : "UInt") + bits;
      case Floating(int bits) -> "Float" + bits;
      case Decimal(int precision, int scale) -> "Decimal(" + precision + ", " + scale + ")";
      case Text _ -> "String";
      case FixedString(int length) -> "FixedString(" + length + ")";
      case Date _ -> "Date";
      case Date32 _ -> "Date32";
      case DateTime(String zone) ->
          zone.isEmpty() ? "DateTime" : "DateTime(" + SqlText.string(zone) + ")";
      case DateTime64(int precision, String zone) ->
          "DateTime64(" + precision + (zone.isEmpty() ? "" : ", " + SqlText.string(zone)) + ")";
      case Uuid _ -> "UUID";
      case Ipv4 _ -> "IPv4";
      case Ipv6 _ -> "IPv6";
      case Enumeration(int bits, List<String> names, List<Integer> numbers) ->
          listed(
              "Enum" + bits,
              names.size(),
              index -> SqlText.string(names.get(index)) + " = " + numbers.get(index));
      case Nothing _ -> "Nothing";
      case OrNull(Type inner) -> "Nullable(" + inner.sql() + ")";
      case LowCardinality(Type inner) -> "LowCardinality(" + inner.sql() + ")";
      case Array(Type element) -> "Array(" + element.sql() + ")";
      case Map(Type key, Type value) -> "Map(" + key.sql() + ", " + value.sql() + ")";
      case Tuple(List<Type> elements, List<String> names) ->
          listed(
              "Tuple",
              elements.size(),
              index ->
                  (names.isEmpty() ? "" : SqlText.identifier(names.get(index)) + " ")
                      + elements.get(index).sql());
      case Opaque(String declaration) -> declaration;
    };
  }

  private static String listed(String name, int count, IntFunction<String> item) {
    return IntStream.range(0, count)
        .mapToObj(item)
        .collect(Collectors.joining(", ", name + "(", ")"));
  }
}
