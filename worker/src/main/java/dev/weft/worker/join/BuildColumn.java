package dev.weft.worker.join;

import com.google.common.base.Suppliers;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.Concatenation;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.OrderedLongs;
import dev.weft.worker.vector.Ordering;
import dev.weft.worker.vector.Positions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One column of a build side, by row number. It is one array, or several pieces if its values would
 * not fit one. Strings keep their dictionary, so that later operators move and compare ids. Safe
 * for many threads.
 */
final class BuildColumn {
  /** Half of what an array of bytes holds. */
  static final long PIECE_BYTES = 1 << 30;

  /** Every block counts its dictionary among its bytes, so one that is passed on must be small. */
  private static final long MOST_DICTIONARY_BYTES = 2 << 20;

  private final Column[] pieces;

  /** The first row of each piece. */
  private final int[] starts;

  private final Reservation memory;
  private final AtomicLong taken = new AtomicLong();
  private final Supplier<Column> encoded = Suppliers.memoize(this::encode);

  /** Joins the parts end to end. The reservation is for a dictionary that is made later. */
  BuildColumn(Type type, List<Column> parts, long pieceBytes, Reservation memory) {
    this.memory = memory;
    // Narrow values fit one array for any number of rows.
    long mostBytes = OrderedLongs.supports(type) ? Long.MAX_VALUE : pieceBytes;
    List<Column> joined = new ArrayList<>();
    int first = 0;
    long bytes = 0;
    for (int part = 0; part < parts.size(); part++) {
      bytes += parts.get(part).bytes();
      if (part + 1 == parts.size() || bytes + parts.get(part + 1).bytes() > mostBytes) {
        joined.add(withDistinctEntries(Concatenation.of(parts.subList(first, part + 1))));
        first = part + 1;
        bytes = 0;
      }
    }
    pieces =
        joined.isEmpty()
            ? new Column[] {Columns.of(type, List.of())}
            : joined.toArray(Column[]::new);
    starts = new int[pieces.length];
    for (int piece = 1; piece < pieces.length; piece++) {
      starts[piece] = starts[piece - 1] + pieces[piece - 1].size();
    }
  }

  private static Column withDistinctEntries(Column column) {
    return column instanceof DictionaryColumn(BytesColumn entries, int[] ids, byte[] nulls)
        ? StringDictionary.encode(entries).take(ids, ids.length).withNulls(nulls)
        : column;
  }

  long bytes() {
    return Arrays.stream(pieces).mapToLong(Column::bytes).sum();
  }

  /** About what a row takes in a block, once it is out of its dictionary. */
  long rowBytes() {
    Column values = entries(pieces[0]);
    return values.bytes() / Math.max(1, values.size());
  }

  /** The column, unless it is in pieces. */
  Optional<Column> whole() {
    return pieces.length == 1 ? Optional.of(pieces[0]) : Optional.empty();
  }

  Column slice(int from, int count) {
    int piece = pieceOf(from);
    return piece == pieceOf(from + count - 1)
        ? pieces[piece].slice(from - starts[piece], count)
        : takeFromPieces(IntStream.range(from, from + count).toArray(), count);
  }

  /**
   * The first {@code count} of these rows. Once a small column's strings have been copied twice
   * over, it gets a dictionary.
   */
  Column take(int[] rows, int count) {
    if (pieces.length > 1 && count > 0) {
      return takeFromPieces(rows, count);
    }
    Column column = pieces[0];
    if (column instanceof BytesColumn
        && column.bytes() <= MOST_DICTIONARY_BYTES
        && taken.addAndGet(count) > 2L * column.size()) {
      column = encoded.get();
    }
    return withSmallDictionary(column.take(rows, count));
  }

  /** Whether a row has the same value as a row of another column. Neither may be NULL. */
  boolean hasValue(int row, Column other, int otherRow, Ordering ordering) {
    int piece = pieceOf(row);
    return ordering.compare(
            entries(pieces[piece]),
            entry(pieces[piece], row - starts[piece]),
            entries(other),
            entry(other, otherRow))
        == 0;
  }

  /** Whether two rows have the same value, given that both are NULL or neither is. */
  boolean sameValue(int row, int otherRow, Ordering ordering) {
    int piece = pieceOf(otherRow);
    return pieces[piece].nullAt(otherRow - starts[piece])
        || hasValue(row, pieces[piece], otherRow - starts[piece], ordering);
  }

  private Column encode() {
    Column column = StringDictionary.encode((BytesColumn) pieces[0]);
    memory.grow(column.bytes());
    return column;
  }

  private Column takeFromPieces(int[] rows, int count) {
    int[] pieceOfRow = new int[count];
    Arrays.setAll(pieceOfRow, index -> pieceOf(rows[index]));
    int[][] indexes = Positions.byGroup(pieceOfRow, pieces.length);
    List<Column> parts = new ArrayList<>();
    int[] back = new int[count];
    int done = 0;
    for (int piece = 0; piece < pieces.length; piece++) {
      int[] positions = new int[indexes[piece].length];
      for (int index = 0; index < positions.length; index++) {
        positions[index] = rows[indexes[piece][index]] - starts[piece];
        back[indexes[piece][index]] = done++;
      }
      parts.add(pieces[piece].take(positions, positions.length));
    }
    return withSmallDictionary(Concatenation.of(parts).take(back, count));
  }

  private int pieceOf(int row) {
    int piece = starts.length - 1;
    while (starts[piece] > row) {
      piece--;
    }
    return piece;
  }

  private static Column withSmallDictionary(Column column) {
    return column instanceof DictionaryColumn rows
            && rows.dictionary().bytes() > MOST_DICTIONARY_BYTES
        ? column.flat()
        : column;
  }

  private static Column entries(Column column) {
    return column instanceof DictionaryColumn rows ? rows.dictionary() : column;
  }

  private static int entry(Column column, int row) {
    return column instanceof DictionaryColumn rows ? rows.ids()[row] : row;
  }
}
