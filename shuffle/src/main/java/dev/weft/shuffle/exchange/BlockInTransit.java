package dev.weft.shuffle.exchange;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.shuffle.wire.Frame;
import java.nio.ByteBuffer;
import java.util.List;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;

/**
 * A block between its sender and its receiver: a reference within a node, and encoded bytes between
 * nodes.
 */
sealed interface BlockInTransit {
  /** Stands for the objects around the data, so that tiny blocks use up credit too. */
  int OVERHEAD_BYTES = 256;

  /** The flow-control credit that the block uses. Sender and receiver compute the same value. */
  long charge();

  Block open();

  /** The block in the Native format. The fields serve if it has not been encoded yet. */
  ByteBuffer plain(List<Field> fields);

  /** A block that passes by reference, between tasks of one node. */
  record Shared(Block block) implements BlockInTransit {
    @Override
    public long charge() {
      return block.bytes() + OVERHEAD_BYTES;
    }

    @Override
    public Block open() {
      return block;
    }

    @Override
    public ByteBuffer plain(List<Field> fields) {
      return NativeWriter.encodeKeepingDictionaries(fields, block);
    }
  }

  /**
   * A Native block.
   *
   * @param plainLength its length before LZ4, or 0 if it is not compressed
   */
  record Encoded(ByteBuffer bytes, int plainLength) implements BlockInTransit {
    Encoded compressed() {
      var compressor = LZ4Factory.fastestInstance().fastCompressor();
      int length = bytes.remaining();
      ByteBuffer packed = ByteBuffer.allocate(compressor.maxCompressedLength(length));
      compressor.compress(bytes.duplicate(), packed);
      return packed.position() < length ? new Encoded(packed.flip(), length) : this;
    }

    @Override
    public long charge() {
      return (long) bytes.remaining() + OVERHEAD_BYTES;
    }

    @Override
    public Block open() {
      ByteBuffer plain = decompressed();
      Block block = NativeReader.read(plain).block();
      if (plain.hasRemaining()) {
        throw damaged();
      }
      return block;
    }

    @Override
    public ByteBuffer plain(List<Field> fields) {
      return decompressed();
    }

    private ByteBuffer decompressed() {
      ByteBuffer plain = bytes.slice();
      if (plainLength != 0) {
        if (plainLength < 0 || plainLength > Frame.MOST_BYTES) {
          throw damaged();
        }
        ByteBuffer unpacked = ByteBuffer.allocate(plainLength);
        try {
          LZ4Factory.fastestInstance().safeDecompressor().decompress(plain, unpacked);
        } catch (LZ4Exception _) {
          throw damaged();
        }
        plain = unpacked.flip();
      }
      return plain;
    }

    private static WeftException damaged() {
      return new WeftException(ErrorCode.INCORRECT_DATA, "A block from another node is damaged");
    }
  }
}
