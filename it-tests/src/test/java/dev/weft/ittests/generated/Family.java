package dev.weft.ittests.generated;

import com.google.common.collect.ImmutableList;

/**
 * Stored types that ClickHouse compares with each other. It has other rules than Weft for NaN, -0
 * and fractions that no float holds, so those are left to the comparison with DuckDB.
 */
enum Family {
  ENUMS(
      "'low'; 'high'; '7'; 'none'; '2'; 1; 2; 3; -4; 300; 2.5; toInt128(2)",
      "toString($0); CAST($0 AS String); CAST($0 AS Int32); CAST($0 AS Float64); toInt16($0); concat($0, '!'); $0 LIKE '%h'; CAST($0 AS FixedString(5))",
      new StoredType("Enum8('low' = 1, 'high' = 2, '7' = 3, '' = -4)", "'low'; 'high'; '7'; ''"),
      new StoredType("Enum16('high' = 1, 'low' = 2, 'top' = 300)", "'low'; 'high'; 'top'"),
      new StoredType("Enum8('low' = 1, 'high' = 2)", "'low'; 'high'"),
      // Of a Nullable(String) that is no number, ClickHouse's cast gives NULL where Weft's fails.
      new StoredType("LowCardinality(String)", "'low'; 'high'; '7'; '1'; ''"),
      new StoredType("Int32", "1; 2; 3; -4; 7; 300")),
  BYTES(
      "''; 'a'; 'ab'; 'ab\\0'; 'ab\\0\\0\\0\\0'; 'abcde'; unhex('FF000100'); unhex('FF00'); toFixedString('ab', 3)",
      "length($0); toString($0); CAST($0 AS String); concat($0, '!'); hex($0); $0 LIKE 'ab'; $0 LIKE 'a_%'; $0 LIKE '%b'; substring($0, 2); empty($0); CAST($0 AS FixedString(8)); coalesce($0, 'none')",
      new StoredType("FixedString(4)", "''; 'a'; 'ab'; 'a\\0b'; 'abcd'; '\\xFF\\0\\x01\\0'"),
      new StoredType("FixedString(2)", "''; 'a'; 'ab'; '\\0a'; '\\xFF'"),
      new StoredType("FixedString(8)", "'ab'; 'abcd'; 'abcde'; '\\xFF\\0\\x01'"),
      new StoredType("String", "''; 'a'; 'ab'; 'ab\\0'; '\\0'; 'abcde'; '\\xFF\\0\\x01\\0'")),
  NUMBERS(
      "0; 1; -1; 2; 255; 2.5; -2.5; 1e0; true; '2'; 18446744073709551615; toInt128(-1); toUInt256(2); toDecimal256('2.5', 20); toInt256('170141183460469231731687303715884105727')",
      "$0 IS NULL; CAST($0 AS Bool); if($0 = 1, $0, -7); greatest($0, 1)",
      new StoredType("Bool", "true; false"),
      new StoredType("Int8", "0; 1; -1; 2; -128"),
      new StoredType("UInt64", "0; 1; 2; 255; 18446744073709551615"),
      new StoredType(
          "Int128",
          "0; 1; -1; 2; '18446744073709551615'; '170141183460469231731687303715884105727'; '-18446744073709551616'"),
      new StoredType(
          "UInt128", "0; 1; 2; '18446744073709551616'; '340282366920938463463374607431768211455'"),
      new StoredType(
          "Int256",
          "0; 1; -1; 255; '-340282366920938463463374607431768211456'; '170141183460469231731687303715884105727'"),
      new StoredType(
          "UInt256",
          "0; 1; 2; '340282366920938463463374607431768211455'; '340282366920938463463374607431768211456'"),
      new StoredType("Decimal(9, 2)", "0; 1; -1; 2.5; -2.5; 255.5"),
      new StoredType("Decimal(38, 0)", "0; 1; -1; 2; '18446744073709551615'"),
      new StoredType(
          "Decimal(60, 5)",
          "0; 1; -1; 2.5; -2.5; 0.125; '170141183460469231731687303715884105727'"),
      new StoredType("Decimal(76, 20)", "0; 1; 2; '2.5'; '-0.5'; '18446744073709551615.5'"),
      new StoredType("Float64", "0; 1; -1; 2.5; -0.5; 255.5")),
  UUIDS(
      "'00000000-0000-0001-0000-000000000002'; 'FFFFFFFF-0000-0000-0000-000000000001'; toUUID('00000000-0000-0002-8000-000000000000')",
      "toString($0); CAST($0 AS String); CAST($0 AS UInt128); CAST(toString($0) AS UUID); concat($0, '!')",
      new StoredType(
          "UUID",
          "'00000000-0000-0000-0000-000000000000'; '00000000-0000-0001-0000-000000000002'; '00000000-0000-0002-0000-000000000001'; 'ffffffff-0000-0000-0000-000000000001'; '00000000-0000-0002-8000-000000000000'")),
  ADDRESSES(
      "'1.2.3.4'; '200.0.0.1'; '::1'; '::ffff:1.2.3.4'; toIPv4('0.0.0.1'); toIPv6('8000::'); 1; 16909060",
      "toString($0); CAST($0 AS String); CAST($0 AS IPv6); hex($0); concat($0, '!')",
      new StoredType("IPv4", "'0.0.0.0'; '0.0.0.1'; '1.2.3.4'; '4.3.2.1'; '200.0.0.1'"),
      new StoredType(
          "IPv6", "'::'; '::1'; '::100'; '1::'; '8000::'; '::ffff:1.2.3.4'; '::ffff:200.0.0.1'")),
  TIMES(
      "'2024-10-27'; '2024-10-27 00:00:00'; '2024-10-26 22:00:00'; '2024-10-27 03:30:00'; toDate('2024-10-27'); toDateTime('2024-10-27 00:00:00'); toDateTime('2024-10-27 00:00:00', 'Europe/Oslo'); toDateTime64('2024-10-27 00:00:00.5', 1, 'Asia/Kolkata')",
      "toDate($0); CAST($0 AS Date); CAST($0 AS Date32); CAST($0 AS DateTime); toString(CAST($0 AS DateTime)); toString(CAST($0 AS DateTime('Asia/Tokyo'))); toString(CAST($0 AS DateTime64(3))); toString(CAST($0 AS DateTime64(3, 'Europe/Oslo'))); toString($0); CAST($0 AS String); toDayOfMonth($0); toHour($0); toStartOfDay($0); $0 + INTERVAL 1 DAY; $0 - INTERVAL 1 MONTH; toUnixTimestamp($0)",
      new StoredType("Date", "'2024-10-26'; '2024-10-27'; '2024-03-31'"),
      new StoredType("Date32", "'2024-10-26'; '2024-10-27'; '1999-12-31'"),
      new StoredType(
          "DateTime",
          "'2024-10-27 00:00:00'; '2024-10-26 22:00:00'; '2024-10-27 01:30:00'; '2024-10-26 18:30:00'"),
      new StoredType(
          "DateTime('Europe/Oslo')",
          "'2024-10-27 00:00:00'; '2024-10-27 03:30:00'; '2024-03-31 03:00:00'; 1729989000; 1729992600"),
      new StoredType(
          "DateTime('Asia/Kolkata')",
          "'2024-10-27 00:00:00'; '2024-10-27 05:30:00'; '2024-10-26 23:59:59'"),
      new StoredType(
          "DateTime64(3)",
          "'2024-10-27 00:00:00'; '2024-10-26 22:00:00'; '2024-10-26 18:30:00.500'"),
      new StoredType(
          "DateTime64(6, 'America/New_York')",
          "'2024-10-27 00:00:00'; '2024-10-26 20:00:00'; '2024-10-26 18:00:00.000001'"),
      new StoredType(
          "DateTime64(9, 'UTC')", "'2024-10-27 00:00:00'; '2024-10-26 22:00:00.000000001'")),
  NUMBER_ARRAYS(
      "[]; [1]; [1, 2]; [-1]; [1, NULL]; [300]",
      "length($0); $0[1]; $0[-1]; has($0, 2); empty($0); toString($0); arrayCount(x -> x > 1, $0); length(arrayConcat($0, $0)); toString(CAST($0 AS Array(Nullable(Int64)))); toString(CAST($0 AS Array(Nullable(Decimal(9, 1)))))",
      new StoredType("Array(Int32)", "[]; [1]; [1, 2]; [2]; [-1]; [300]"),
      new StoredType("Array(UInt8)", "[]; [0]; [1]; [1, 2]; [255]"),
      new StoredType("Array(Nullable(Int64))", "[]; [NULL]; [1]; [1, NULL]; [1, 2]; [0]"),
      new StoredType("Array(Int128)", "[]; [1]; [-1]; [1, 2]")),
  TEXT_ARRAYS(
      "[]; ['a']; ['a', 'b']; ['']; ['ab']",
      "length($0); $0[1]; has($0, 'a'); toString($0); arrayExists(x -> x = 'a', $0); arrayCount(x -> x < 'b', $0); toString(CAST($0 AS Array(Nullable(String))))",
      new StoredType("Array(String)", "[]; ['']; ['a']; ['a', 'b']; ['ab']; ['', '']"),
      new StoredType(
          "Array(LowCardinality(Nullable(String)))", "[]; [NULL]; ['a']; ['a', 'b']; ['']"),
      new StoredType("Array(FixedString(2))", "[]; ['']; ['a']; ['ab']; ['a', 'b']"),
      new StoredType("Array(Enum8('b' = 1, 'a' = 2))", "[]; ['a']; ['b']; ['a', 'b']")),
  MAPS(
      "map('a', 1); map('a', 1, 'b', 2); map('b', 2, 'a', 1)",
      "length($0); $0['a']; mapContains($0, 'b'); toString($0); length(mapKeys($0)); toString(CAST($0 AS Map(String, Nullable(Int16))))",
      new StoredType(
          "Map(String, Int32)", "{}; {'a': 1}; {'a': 2}; {'a': 1, 'b': 2}; {'b': 2, 'a': 1}"),
      new StoredType(
          "Map(LowCardinality(String), Nullable(UInt8))", "{}; {'a': 1}; {'a': NULL}; {'b': 0}"),
      new StoredType("Map(String, Array(Int8))", "{}; {'a': []}; {'a': [1]}; {'a': [1], 'b': []}")),
  TUPLES(
      "(1, 'a'); (2, 'b'); (1, ''); (300, 'a')",
      "$0.1; $0.2; toString($0); $0.1 + 1; $0.2 = 'a'; toString(CAST($0 AS Tuple(Nullable(Decimal(9, 2)), Nullable(String))))",
      new StoredType(
          "Tuple(n Int32, s String)", "(0, ''); (1, 'a'); (1, 'b'); (2, 'b'); (300, 'a')"),
      new StoredType(
          "Tuple(Nullable(UInt8), Nullable(String))",
          "(NULL, NULL); (1, NULL); (NULL, 'a'); (1, 'a'); (2, 'b')"),
      new StoredType("Tuple(Int64, FixedString(2))", "(0, ''); (1, 'a'); (2, 'b'); (1, 'ab')"),
      new StoredType(
          "Tuple(Decimal(9, 2), Enum8('b' = 1, 'a' = 2))", "(1, 'a'); (1, 'b'); (2.5, 'b')"));

  /** What a query may compare a column with. */
  final ImmutableList<String> literals;

  /** Expressions of a value, {@code $0}, that give no array, map or tuple. */
  final ImmutableList<String> functions;

  @SuppressWarnings("ImmutableEnumChecker") // Its lists are never changed.
  final ImmutableList<StoredType> types;

  Family(String literals, String functions, StoredType... types) {
    this.literals = ImmutableList.copyOf(StoredType.split(literals));
    this.functions = ImmutableList.copyOf(StoredType.split(functions));
    this.types = ImmutableList.copyOf(types);
  }
}
