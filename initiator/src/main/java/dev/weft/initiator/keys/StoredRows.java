package dev.weft.initiator.keys;

import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import java.util.List;
import java.util.OptionalLong;

/** A table's rows as they would be if the running transaction committed now. Its methods block. */
public interface StoredRows {
  /**
   * Some columns of the rows that have some keys. Each copy of a broadcast table gives its own.
   *
   * @param keys as {@link KeyColumns#of} gives them, with no NULL
   */
  NativeBlock find(KeyColumns key, NativeBlock keys, List<Field> columns);

  /** Whether a row has one of some keys, and meets a condition in ClickHouse's SQL. */
  boolean hasAny(KeyColumns key, NativeBlock keys, String condition);

  void remove(KeyColumns key, NativeBlock keys);

  /** The largest value of an integer, at most {@link Long#MAX_VALUE}; empty if there is no row. */
  OptionalLong largest(String sql);
}
