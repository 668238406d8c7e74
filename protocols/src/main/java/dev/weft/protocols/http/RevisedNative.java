package dev.weft.protocols.http;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.LocalEngine;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Writes Native as the TCP protocol has it at the revision that a client names in {@code
 * client_protocol_version}: each block after its info, a time with its zone, and from some revision
 * on a flag in each column.
 */
record RevisedNative(long revision, OutputStream output) {
  private static final long SERIALIZATION_FLAG = 54_454;

  /** Later revisions may lay strings out otherwise. */
  private static final long NEWEST = 54_491;

  RevisedNative {
    if (revision > NEWEST) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Weft writes Native for a client_protocol_version of up to " + NEWEST);
    }
  }

  /** The two fields that say that a block is no overflow and of no bucket. */
  private static final byte[] BLOCK_INFO = {1, 0, 2, -1, -1, -1, -1, 0};

  /** Whether Weft's own blocks hold these columns as ClickHouse has them. */
  static boolean encodes(List<Field> fields) {
    return ClickHouseForm.fields(fields).equals(fields);
  }

  void write(BlockStream rows) throws IOException {
    List<Field> fields = rows.fields();
    Block first = rows.next();
    // Without a block, a client could not name the columns.
    for (Block block =
            first != null
                ? first
                : new Block(
                    fields.stream().map(field -> Columns.of(field.type(), List.of())).toList(), 0);
        block != null;
        block = first == null ? null : rows.next()) {
      write(fields, block);
    }
  }

  /**
   * For the engine's blocks, which lack the zones of times. Only those that Weft can decode can be
   * given flags.
   */
  void write(LocalEngine.EncodedBlocks blocks) throws IOException {
    for (byte[] block = blocks.nextEncoded(); block != null; block = blocks.nextEncoded()) {
      if (revision >= SERIALIZATION_FLAG) {
        NativeBlock decoded = NativeReader.read(ByteBuffer.wrap(block));
        write(decoded.fields(), decoded.block());
      } else {
        output.write(BLOCK_INFO);
        output.write(block);
      }
    }
  }

  private void write(List<Field> fields, Block block) throws IOException {
    ByteBuffer encoded = NativeWriter.encode(fields, block, revision >= SERIALIZATION_FLAG);
    output.write(BLOCK_INFO);
    output.write(encoded.array(), encoded.arrayOffset() + encoded.position(), encoded.remaining());
  }
}
