package dev.weft.worker.expression;

import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A LIKE pattern, cut at each % into segments. The first must match at the start and the last at
 * the end; each of the others is taken at its earliest place, so nothing backtracks.
 */
final class Like {
  /** Stands for _ among a segment's bytes. */
  private static final int ANY_CHARACTER = Integer.MAX_VALUE;

  private static final int NO_MATCH = -1;

  private final int[][] segments;
  private final boolean lastHasFixedLength;

  private Like(BytesColumn patterns, int row) {
    List<int[]> cut = new ArrayList<>();
    int[] segment = new int[patterns.length(row)];
    int length = 0;
    int end = patterns.offsets()[row + 1];
    for (int index = patterns.offsets()[row]; index < end; index++) {
      byte symbol = patterns.data()[index];
      if (symbol == '%') {
        cut.add(Arrays.copyOf(segment, length));
        length = 0;
      } else if (symbol == '\\' && index + 1 < end) {
        segment[length++] = patterns.data()[++index];
      } else {
        segment[length++] = symbol == '_' ? ANY_CHARACTER : symbol;
      }
    }
    cut.add(Arrays.copyOf(segment, length));
    segments = cut.toArray(int[][]::new);
    lastHasFixedLength = Arrays.stream(cut.getLast()).noneMatch(symbol -> symbol == ANY_CHARACTER);
  }

  static Column apply(Column[] arguments, int rows) {
    BytesColumn strings = (BytesColumn) arguments[0];
    BytesColumn patterns = (BytesColumn) arguments[1];
    int mask = Function.mask(strings);
    int[] offsets = strings.offsets();
    Like first = new Like(patterns, 0);
    byte[] result = new byte[rows];
    for (int row = 0; row < rows; row++) {
      Like like = patterns.size() == 1 ? first : new Like(patterns, row);
      boolean matches =
          like.matches(strings.data(), offsets[row & mask], offsets[(row & mask) + 1]);
      result[row] = (byte) (matches ? 1 : 0);
    }
    return new ByteColumn(result, null);
  }

  private boolean matches(byte[] data, int start, int end) {
    int position = matchAt(segments[0], data, start, end);
    if (segments.length == 1) {
      return position == end;
    }
    for (int index = 1; index < segments.length - 1 && position != NO_MATCH; index++) {
      position = find(segments[index], data, position, end);
    }
    if (position == NO_MATCH) {
      return false;
    }
    int[] last = segments[segments.length - 1];
    int latest = end - last.length;
    int earliest = lastHasFixedLength ? Math.max(position, latest) : position;
    for (int from = latest; from >= earliest; from--) {
      if (matchAt(last, data, from, end) == end) {
        return true;
      }
    }
    return false;
  }

  /** The end of the segment's earliest match. */
  private static int find(int[] segment, byte[] data, int start, int end) {
    int first = segment.length == 0 ? ANY_CHARACTER : segment[0];
    for (int from = start; from <= end - segment.length; from++) {
      if (first == ANY_CHARACTER || data[from] == first) {
        int after = matchAt(segment, data, from, end);
        if (after != NO_MATCH) {
          return after;
        }
      }
    }
    return NO_MATCH;
  }

  private static int matchAt(int[] segment, byte[] data, int from, int end) {
    int position = from;
    for (int symbol : segment) {
      if (position == end) {
        return NO_MATCH;
      } else if (symbol == data[position]) {
        position++;
      } else if (symbol == ANY_CHARACTER
          && Strings.firstCharacter(data, position, end) == position) {
        position = Strings.firstCharacter(data, position + 1, end);
      } else {
        return NO_MATCH;
      }
    }
    return position;
  }
}
