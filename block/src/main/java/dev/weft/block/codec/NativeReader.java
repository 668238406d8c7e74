package dev.weft.block.codec;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Column;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decodes Native blocks. The columns are copies, so the bytes may be freed at once. */
public final class NativeReader {
  /** Bounds allocation: an empty column takes a few bytes on the wire, and far more on the heap. */
  private static final int MOST_COLUMNS = 100_000;

  private final NativeInput input;

  /** The reader may read ahead of the blocks that it has returned, but never blocks to do so. */
  public NativeReader(InputStream stream) {
    input = new NativeInput(stream);
  }

  /** The next block, or null if the stream ends between blocks. */
  public @Nullable NativeBlock next() {
    return input.startBlock() ? read(input, false) : null;
  }

  /** Decodes the block at the buffer's position, and moves the position past it. */
  public static NativeBlock read(ByteBuffer buffer) {
    return readInPieces(buffer, Integer.MAX_VALUE).getFirst();
  }

  /**
   * Decodes one block.
   *
   * @param flagged whether each column has the custom-serialization flag of the TCP protocol
   */
  public static NativeBlock read(NativeInput input, boolean flagged) {
    return read(input, flagged, Integer.MAX_VALUE).getFirst();
  }

  /**
   * Decodes the block at the buffer's position into even pieces of at most {@code mostRows}, which
   * spares the copy that slicing it would take. Moves the position past it.
   */
  public static List<NativeBlock> readInPieces(ByteBuffer buffer, int mostRows) {
    NativeInput input = new NativeInput(buffer);
    List<NativeBlock> pieces = read(input, false, mostRows);
    buffer.position(buffer.position() + input.position());
    return pieces;
  }

  /** The row count in the header of the block at the buffer's position, which does not move. */
  public static int rows(ByteBuffer buffer) {
    NativeInput input = new NativeInput(buffer);
    input.varint();
    return input.varint();
  }

  private static List<NativeBlock> read(NativeInput input, boolean flagged, int mostRows) {
    int count = input.varint();
    int rows = input.varint();
    if (count > MOST_COLUMNS) {
      throw NativeFormat.malformed("it has more than " + MOST_COLUMNS + " columns");
    }
    int[] sizes = new int[Math.max(1, Math.ceilDiv(rows, mostRows))];
    Arrays.setAll(sizes, piece -> rows / sizes.length + (piece < rows % sizes.length ? 1 : 0));
    List<Field> fields = new ArrayList<>();
    List<List<Column>> columns = new ArrayList<>();
    ColumnDecoder decoder = new ColumnDecoder(input);
    for (int index = 0; index < count; index++) {
      Field field = field(input, flagged, rows);
      fields.add(field);
      columns.add(decoder.pieces(field.type(), sizes));
    }
    List<Field> header = List.copyOf(fields);
    return IntStream.range(0, sizes.length)
        .mapToObj(
            piece ->
                new NativeBlock(
                    header,
                    new Block(
                        columns.stream().map(column -> column.get(piece)).toList(), sizes[piece])))
        .toList();
  }

  /** Reads what precedes a column's values. */
  private static Field field(NativeInput input, boolean flagged, int rows) {
    String name = input.name();
    Type type = TypeParser.parse(input.name());
    if (flagged && input.varint() != 0) {
      throw NativeFormat.malformed("a column has a custom serialization");
    }
    if (type.bare() instanceof Type.Opaque) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Column %s has type %s, which Weft cannot decode; cast it to String"
              .formatted(SqlText.identifier(name), type.sql()));
    }
    for (int left = rows == 0 ? 0 : NativeFormat.dictionaries(type); left > 0; left--) {
      if (input.word() != NativeFormat.DICTIONARY_VERSION) {
        throw NativeFormat.malformed("unknown version of LowCardinality");
      }
    }
    return new Field(name, type);
  }
}
