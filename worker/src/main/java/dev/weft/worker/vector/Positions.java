package dev.weft.worker.vector;

import dev.weft.block.Block;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.IntColumn;
import dev.weft.block.column.NullMasks;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import java.util.Arrays;

/** Selection vectors: arrays of row positions. */
public final class Positions {
  private Positions() {}

  public static int[] all(int rows) {
    int[] positions = new int[rows];
    for (int row = 0; row < rows; row++) {
      positions[row] = row;
    }
    return positions;
  }

  /** The rows whose flag, 0 or 1, is the wanted one. */
  public static int[] where(byte[] flags, boolean wanted) {
    int flip = wanted ? 0 : 1;
    int[] positions = new int[flags.length];
    int count = 0;
    for (int row = 0; row < flags.length; row++) {
      positions[count] = row;
      count += flags[row] ^ flip;
    }
    return count == positions.length ? positions : Arrays.copyOf(positions, count);
  }

  /** 1 where a Bool is true, and 0 where it is false or NULL. */
  public static byte[] truth(Column condition) {
    byte[] values = ((ByteColumn) condition.flat()).values();
    byte[] nulls = condition.nulls();
    byte[] flags = new byte[values.length];
    for (int row = 0; row < flags.length; row++) {
      flags[row] = (byte) (-(values[row] & 0xFF) >>> 31);
    }
    if (nulls != null) {
      for (int row = 0; row < flags.length; row++) {
        flags[row] &= (byte) (nulls[row] ^ 1);
      }
    }
    return flags;
  }

  /** The rows at ascending positions. */
  public static Block keep(Block block, int[] positions) {
    return positions.length == block.rows() ? block : block.take(positions, positions.length);
  }

  public static int[] take(int[] values, int[] positions) {
    return new IntColumn(values, null).take(positions, positions.length).values();
  }

  /** The rows at some positions, where -1 gives NULL. */
  public static Column takeOrNull(Type type, Column column, int[] positions) {
    int rows = positions.length;
    if (column.size() == 0) {
      return Columns.repeat(type, Value.NULL, rows);
    }
    int[] valid = new int[rows];
    byte[] missing = new byte[rows];
    int any = 0;
    for (int row = 0; row < rows; row++) {
      valid[row] = Math.max(positions[row], 0);
      missing[row] = (byte) (positions[row] >>> 31);
      any |= missing[row];
    }
    Column taken = column.take(valid, rows);
    return any == 0 ? taken : taken.withNulls(NullMasks.union(taken.nulls(), missing));
  }

  /** For each group its rows, ascending. */
  public static int[][] byGroup(int[] groupOfRow, int groups) {
    int[] counts = new int[groups];
    for (int group : groupOfRow) {
      counts[group]++;
    }
    int[][] positions = new int[groups][];
    Arrays.setAll(positions, group -> new int[counts[group]]);
    for (int row = groupOfRow.length - 1; row >= 0; row--) {
      positions[groupOfRow[row]][--counts[groupOfRow[row]]] = row;
    }
    return positions;
  }
}
