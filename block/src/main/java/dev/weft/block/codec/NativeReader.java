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
import java.util.List;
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
    NativeInput input = new NativeInput(buffer);
    NativeBlock block = read(input, false);
    buffer.position(buffer.position() + input.position());
    return block;
  }

  /**
   * Decodes one block.
   *
   * @param flagged whether each column has the custom-serialization flag of the TCP protocol
   */
  public static NativeBlock read(NativeInput input, boolean flagged) {
    int count = input.varint();
    int rows = input.varint();
    if (count > MOST_COLUMNS) {
      throw NativeFormat.malformed("it has more than " + MOST_COLUMNS + " columns");
    }
    List<Field> fields = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    ColumnDecoder decoder = new ColumnDecoder(input);
    for (int index = 0; index < count; index++) {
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
      fields.add(new Field(name, type));
      columns.add(decoder.column(type, rows));
    }
    return new NativeBlock(List.copyOf(fields), new Block(columns, rows));
  }
}
