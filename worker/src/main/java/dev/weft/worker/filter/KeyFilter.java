package dev.weft.worker.filter;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.SqlText;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.EngineCall;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A finished runtime filter, and the condition that ClickHouse tests for it. */
public record KeyFilter(Type type, KeySummary summary) {
  /**
   * A list in the text takes ClickHouse about 10 microseconds a key; a table, about a millisecond.
   */
  private static final int LONGEST_LIST = 64;

  private static final int LONGEST_LIST_BYTES = 4096;

  /** A set that fills more of its range than this removes too little to pay for its lookups. */
  private static final double DENSEST_SET = 0.25;

  /**
   * A condition on a key.
   *
   * @param tables the statement's temporary tables, which it may add to
   */
  public String condition(String key, List<EngineCall.TemporaryTable> tables) {
    String operand = "(" + key + ")";
    return switch (summary) {
      case KeySummary.Unknown _ -> "true";
      case KeySummary.Empty _ -> "false";
      case KeySummary.Few(Set<Value> keys) ->
          in(operand, Columns.of(type, List.copyOf(keys)), tables);
      case KeySummary.Integers(long least, long most, long[] keys) -> {
        String range =
            "(%s BETWEEN %s AND %s)"
                .formatted(operand, literal(Value.of(least)), literal(Value.of(most)));
        double span = (double) most - (double) least + 1;
        if (keys == null || (keys.length > LONGEST_LIST && keys.length > DENSEST_SET * span)) {
          yield range;
        }
        String set = in(operand, Columns.narrow(keys, type.width()), tables);
        yield keys.length > LONGEST_LIST ? "(" + range + " AND " + set + ")" : set;
      }
    };
  }

  private String in(String operand, Column keys, List<EngineCall.TemporaryTable> tables) {
    if (keys.size() <= LONGEST_LIST && keys.bytes() <= LONGEST_LIST_BYTES) {
      return IntStream.range(0, keys.size())
          .mapToObj(row -> literal(Columns.valueAt(type, keys, row)))
          .collect(Collectors.joining(", ", "(" + operand + " IN (", "))"));
    }
    String name = "weft_keys_" + tables.size();
    tables.add(
        new EngineCall.TemporaryTable(
            name, List.of(new Field("key", type)), List.of(new Block(List.of(keys), keys.size()))));
    return "(" + operand + " IN " + name + ")";
  }

  /** A bare numeral compares exactly with every integer type of up to 64 bits. */
  private String literal(Value value) {
    return type instanceof Type.Int(int bits, _) && bits <= Long.SIZE
        ? ((Value.Whole) value).stored().toString()
        : SqlText.literal(type, value);
  }
}
