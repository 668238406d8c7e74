package dev.weft.block.codec;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;

/**
 * The layout of ClickHouse's Native format, shared by the reader and the writer. Numbers are
 * little-endian.
 *
 * <pre>
 * block           varint columns, varint rows, then for each column: name, type name, and, if there
 *                 are rows, a UInt64 1 for each LowCardinality in the type and the values
 * String          varint length and bytes, for each row
 * Nullable        a byte for each row, then the values
 * Array, Map      a UInt64 end offset for each row, then the elements
 * Tuple           the values of each element in turn; a byte for each row if it has none
 * LowCardinality  UInt64 flags, UInt64 size, the dictionary, UInt64 rows, an id for each row;
 *                 nothing if there is no row. If it is Nullable, id 0 is NULL
 * </pre>
 */
final class NativeFormat {
  static final int LARGEST_BLOCK_BYTES = 1 << 30;
  static final long DICTIONARY_VERSION = 1;

  /** The block has a dictionary of its own. The low byte is the log of an id's width. */
  static final long OWN_DICTIONARY = 0x600;

  private NativeFormat() {}

  static int dictionaries(Type type) {
    return switch (type) {
      case Type.LowCardinality _ -> 1;
      case Type.OrNull(Type inner) -> dictionaries(inner);
      case Type.Array(Type element) -> dictionaries(element);
      case Type.Map map -> dictionaries(map.entry());
      case Type.Tuple tuple -> tuple.elements().stream().mapToInt(NativeFormat::dictionaries).sum();
      default -> 0;
    };
  }

  static WeftException tooLarge() {
    return new WeftException(ErrorCode.LIMIT_EXCEEDED, "A Native block is larger than 1 GiB");
  }

  static WeftException malformed(String problem) {
    return new WeftException(ErrorCode.INCORRECT_DATA, "Malformed Native block: " + problem);
  }
}
