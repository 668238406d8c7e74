package dev.weft.worker.filter;

import com.google.common.primitives.UnsignedLong;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.worker.vector.OrderedLongs;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A complete runtime filter, and its SQL condition for ClickHouse. */
public record KeyFilter(Type type, KeySummary summary, long mostKeys) {
  /**
   * The most keys written as an IN list. ClickHouse takes about 10 microseconds for each; a
   * temporary table costs a few milliseconds.
   */
  private static final int LONGEST_LIST = 64;

  private static final int LONGEST_LIST_BYTES = 4096;

  /**
   * The most keys written as the bytes of a constant array, which up to here is faster than a
   * temporary table.
   */
  private static final int LONGEST_ARRAY = 8192;

  /**
   * Checking 50,000 keys against the primary index took 60 ms of a 150 ms scan, and left few
   * granules out.
   */
  private static final int MOST_KEYS_FOR_INDEX = 2_000;

  /** A set that fills more of its range than this removes too little to pay for its lookups. */
  private static final double DENSEST_SET = 0.5;

  private static final int RESIDUES = 1 << Short.SIZE;

  /**
   * The fraction of keys whose low 16 bits must be distinct for a test of those bits alone. Keys
   * collide with each other about half as often as another value collides with a key, so false
   * positives stay under about a quarter.
   */
  private static final double LEAST_DISTINCT_RESIDUES = 0.87;

  /**
   * Returns the SQL condition that tests a key against the filter.
   *
   * @param tables the statement's temporary tables, which it may add to; null if it can have none
   */
  public String condition(
      SqlTemplate.KeyTest test, @Nullable List<EngineCall.TemporaryTable> tables) {
    String operand = "(" + test.key() + ")";
    return switch (summary) {
      case KeySummary.Unknown _ -> "true";
      case KeySummary.Empty _ -> "false";
      case KeySummary.Hashed hashed ->
          new KeyFilter(type, hashed.bounds(), mostKeys).condition(test, tables);
      case KeySummary.Few(Set<Value> keys) ->
          in(operand, type, Columns.of(type, List.copyOf(keys)), tables);
      case KeySummary.Integers(long least, long most, long[] keys) -> {
        String range = "(%s BETWEEN %s AND %s)".formatted(operand, literal(least), literal(most));
        double span = UnsignedLong.fromLongBits(most - least).doubleValue() + 1;
        if (keys == null
            || keys.length
                > Math.min((double) Math.max(mostKeys, LONGEST_LIST), DENSEST_SET * span)) {
          yield range;
        }
        boolean forIndex = test.sorted() && keys.length <= MOST_KEYS_FOR_INDEX;
        String hint = forIndex ? in(operand, type, OrderedLongs.decode(type, keys), tables) : range;
        yield "(indexHint" + hint + " AND " + among(operand, keys, span, tables) + ")";
      }
    };
  }

  /**
   * A weaker condition, short and of nothing but comparisons with literals, which any release of
   * ClickHouse takes.
   */
  public String simpleCondition(SqlTemplate.KeyTest test) {
    String operand = "(" + test.key() + ")";
    return switch (summary) {
      case KeySummary.Empty _ -> "0";
      case KeySummary.Hashed hashed ->
          new KeyFilter(type, hashed.bounds(), mostKeys).simpleCondition(test);
      case KeySummary.Few(Set<Value> keys) when type instanceof Type.Text ->
          in(operand, type, Columns.of(type, List.copyOf(keys)), null);
      case KeySummary.Integers(long least, long most, long[] keys) when type instanceof Type.Int ->
          keys == null || keys.length > MOST_KEYS_FOR_INDEX
              ? "(%1$s >= %2$s AND %1$s <= %3$s)".formatted(operand, literal(least), literal(most))
              : Arrays.stream(keys)
                  .mapToObj(this::literal)
                  .collect(Collectors.joining(", ", "(" + operand + " IN (", "))"));
      default -> "1";
    };
  }

  /**
   * ClickHouse looks 16-bit numbers up in a plain table, five times as fast as others in a hash
   * set. So where few other keys would pass with them, only the keys' low bits are tested.
   */
  private String among(
      String operand, long[] keys, double span, @Nullable List<EngineCall.TemporaryTable> tables) {
    BitSet seen = new BitSet(RESIDUES);
    for (long key : keys) {
      seen.set((int) key & (RESIDUES - 1));
    }
    // identity() hides the test from index analysis, which already has the indexHint.
    String hidden = "identity" + operand;
    if (!(type instanceof Type.Int)
        || (span > RESIDUES && seen.cardinality() < LEAST_DISTINCT_RESIDUES * keys.length)) {
      return in(hidden, type, OrderedLongs.decode(type, keys), tables);
    }
    return in(
        "toUInt16(assumeNotNull(" + hidden + "))",
        Types.UINT16,
        Columns.narrow(seen.stream().asLongStream().toArray(), Short.BYTES),
        tables);
  }

  private static String in(
      String operand, Type type, Column keys, @Nullable List<EngineCall.TemporaryTable> tables) {
    if (keys.size() <= LONGEST_LIST && keys.bytes() <= LONGEST_LIST_BYTES) {
      return IntStream.range(0, keys.size())
          .mapToObj(row -> literal(type, Columns.valueAt(type, keys, row)))
          .collect(Collectors.joining(", ", "(" + operand + " IN (", "))"));
    }
    List<Field> fields = List.of(new Field("key", type));
    Block block = new Block(List.of(keys), keys.size());
    if (type instanceof Type.Int && (keys.size() <= LONGEST_ARRAY || tables == null)) {
      // A Native block of one such column ends with the array's bytes.
      byte[] encoded = NativeWriter.toBytes(fields, block);
      return "(%s IN reinterpret(unhex('%s'), 'Array(%s)'))"
          .formatted(
              operand,
              HexFormat.of()
                  .formatHex(encoded, encoded.length - keys.size() * type.width(), encoded.length),
              type.sql());
    }
    if (tables == null) {
      return "1";
    }
    String name = "weft_keys_" + tables.size();
    tables.add(new EngineCall.TemporaryTable(name, fields, List.of(block)));
    return "(" + operand + " IN " + name + ")";
  }

  private String literal(long key) {
    return literal(type, Columns.valueAt(type, OrderedLongs.decode(type, new long[] {key}), 0));
  }

  /** A bare numeral compares exactly with every integer type of up to 64 bits. */
  private static String literal(Type type, Value value) {
    return type instanceof Type.Int(int bits, _) && bits <= Long.SIZE
        ? ((Value.Whole) value).stored().toString()
        : SqlText.literal(type, value);
  }
}
