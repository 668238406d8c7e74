package dev.weft.worker.expression;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.LongColumn;
import dev.weft.block.type.Types;
import dev.weft.worker.vector.BytesBuilder;

/** Kernels on strings. They work on the bytes, which need not be valid UTF-8. */
final class Strings {
  private Strings() {}

  static Column substring(Column[] arguments, int rows) {
    BytesColumn strings = (BytesColumn) arguments[0];
    byte[] data = strings.data();
    long[] positions = Columns.widen(Types.INT64, arguments[1]);
    long[] lengths =
        arguments.length > 2
            ? Columns.widen(Types.INT64, arguments[2])
            : new long[] {Long.MAX_VALUE};
    int stringMask = Function.mask(strings);
    int positionMask = Function.mask(arguments[1]);
    int lengthMask = lengths.length == 1 ? 0 : -1;
    BytesBuilder result = new BytesBuilder(rows);
    for (int row = 0; row < rows; row++) {
      int start = strings.offsets()[row & stringMask];
      int end = strings.offsets()[(row & stringMask) + 1];
      long position = positions[row & positionMask];
      if (position < 0) {
        position += characters(data, start, end) + 1;
      }
      if (position > 0) {
        int from = skip(data, firstCharacter(data, start, end), end, position - 1);
        result.append(data, from, skip(data, from, end, lengths[row & lengthMask]));
      }
      result.endRow();
    }
    return result.build();
  }

  static Column concatenate(Column[] arguments, int rows) {
    BytesBuilder result = new BytesBuilder(rows);
    for (int row = 0; row < rows; row++) {
      for (Column argument : arguments) {
        result.append((BytesColumn) argument, row & Function.mask(argument));
      }
      result.endRow();
    }
    return result.build();
  }

  static Column byteLength(Column[] arguments, int rows) {
    BytesColumn strings = (BytesColumn) arguments[0];
    long[] lengths = new long[rows];
    for (int row = 0; row < rows; row++) {
      lengths[row] = strings.length(row);
    }
    return new LongColumn(lengths, null);
  }

  static Column characterLength(Column[] arguments, int rows) {
    BytesColumn strings = (BytesColumn) arguments[0];
    long[] lengths = new long[rows];
    for (int row = 0; row < rows; row++) {
      lengths[row] = characters(strings.data(), strings.offsets()[row], strings.offsets()[row + 1]);
    }
    return new LongColumn(lengths, null);
  }

  /** FixedStrings without the zero bytes at their ends, as ClickHouse casts them. */
  static Column withoutPadding(Column[] arguments, int rows) {
    BytesColumn strings = (BytesColumn) arguments[0];
    BytesBuilder result = new BytesBuilder(rows);
    for (int row = 0; row < rows; row++) {
      int end = strings.offsets()[row + 1];
      while (end > strings.offsets()[row] && strings.data()[end - 1] == 0) {
        end--;
      }
      result.append(strings.data(), strings.offsets()[row], end);
      result.endRow();
    }
    return result.build();
  }

  /** Where the first character at or after an index starts, or the end. */
  static int firstCharacter(byte[] data, int from, int end) {
    int index = from;
    while (index < end && continues(data[index])) {
      index++;
    }
    return index;
  }

  private static int skip(byte[] data, int from, int end, long characters) {
    if (characters >= end - from) {
      return end;
    }
    int index = from;
    for (long skipped = 0; skipped < characters && index < end; skipped++) {
      index = firstCharacter(data, index + 1, end);
    }
    return index;
  }

  private static int characters(byte[] data, int from, int to) {
    int count = 0;
    for (int index = from; index < to; index++) {
      count += continues(data[index]) ? 0 : 1;
    }
    return count;
  }

  private static boolean continues(byte value) {
    return (value & 0xC0) == 0x80;
  }
}
