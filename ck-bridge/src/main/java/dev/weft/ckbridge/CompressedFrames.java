package dev.weft.ckbridge;

import com.clickhouse.data.ClickHouseCityHash;
import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.primitives.Bytes;
import dev.weft.block.codec.NativeInput;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;

/**
 * ClickHouse's own compression, of the TCP protocol and of {@code compress=1}.
 *
 * <pre>
 * frame = [CityHash128 of the rest: 16][method: 1][bytes from the method on: 4][plain bytes: 4][data]
 * </pre>
 */
public final class CompressedFrames {
  /** As ClickHouse writes them. */
  private static final int WRITTEN_BYTES = 1 << 20;

  /**
   * The limit on a frame's plain size. A few compressed bytes can expand to it, and it is held
   * twice while it is unpacked.
   */
  private static final long MOST_MEBIBYTES =
      Math.min(128, (Runtime.getRuntime().maxMemory() / 16) >> 20);

  private static final long MOST_BYTES = MOST_MEBIBYTES << 20;

  /** LZ4's highest compression ratio, which bounds the size that a frame may claim. */
  private static final long MOST_LZ4_RATIO = 255;

  private static final int CHECKSUM_BYTES = 16;
  private static final int HEADER_BYTES = 9;
  private static final byte PLAIN = 0x02;
  private static final byte LZ4 = (byte) 0x82;
  private static final byte ZSTD = (byte) 0x90;
  private static final LZ4Factory CODECS = LZ4Factory.fastestInstance();

  private CompressedFrames() {}

  /** Closing it writes the last frame, and leaves the output open. */
  public static OutputStream compressing(OutputStream output) {
    return new BufferedOutputStream(
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
          }

          @Override
          public void write(byte[] bytes, int from, int length) throws IOException {
            for (int done = 0; done < length; done += WRITTEN_BYTES) {
              writeFrame(output, bytes, from + done, Math.min(WRITTEN_BYTES, length - done));
            }
          }
        },
        WRITTEN_BYTES / 16);
  }

  /** It reads no further in the input than the end of the frame whose bytes are asked for. */
  public static InputStream decompressing(NativeInput input) {
    return new InputStream() {
      private InputStream frame = InputStream.nullInputStream();

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] target, int from, int length) throws IOException {
        while (frame.available() == 0 && input.startBlock()) {
          frame = new ByteArrayInputStream(readFrame(input));
        }
        return frame.read(target, from, length);
      }
    };
  }

  private static void writeFrame(OutputStream output, byte[] bytes, int from, int length)
      throws IOException {
    byte[] data = CODECS.fastCompressor().compress(bytes, from, length);
    ByteBuffer frame =
        ByteBuffer.allocate(CHECKSUM_BYTES + HEADER_BYTES + data.length)
            .order(ByteOrder.LITTLE_ENDIAN);
    frame
        .position(CHECKSUM_BYTES)
        .put(LZ4)
        .putInt(HEADER_BYTES + data.length)
        .putInt(length)
        .put(data);
    long[] checksum = checksum(frame.array(), CHECKSUM_BYTES, HEADER_BYTES + data.length);
    output.write(frame.putLong(0, checksum[0]).putLong(Long.BYTES, checksum[1]).array());
  }

  private static byte[] readFrame(NativeInput input) {
    long[] checksum = {input.word(), input.word()};
    ByteBuffer header = ByteBuffer.wrap(input.bytes(HEADER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
    int size = header.getInt(1);
    int plainSize = header.getInt(1 + Integer.BYTES);
    if (size < HEADER_BYTES || size > MOST_BYTES || plainSize < 0 || plainSize > MOST_BYTES) {
      throw damaged("its size is not from 0 to " + MOST_MEBIBYTES + " MiB");
    }
    byte[] data = input.bytes(size - HEADER_BYTES);
    if (!Arrays.equals(checksum, checksum(Bytes.concat(header.array(), data), 0, size))) {
      throw damaged("its checksum does not match");
    }
    try {
      byte[] plain =
          switch (header.get(0)) {
            case PLAIN -> data;
            case LZ4 ->
                CODECS
                    .safeDecompressor()
                    .decompress(data, (int) Math.min(plainSize, MOST_LZ4_RATIO * data.length));
            case ZSTD -> inflate(data, plainSize + 1);
            default -> throw damaged("its method is neither LZ4 nor ZSTD");
          };
      if (plain.length != plainSize) {
        throw damaged("its size differs from that in its header");
      }
      return plain;
    } catch (LZ4Exception | IOException _) {
      throw damaged("its data is damaged");
    }
  }

  /**
   * Decompresses as a stream, so that memory grows with the real data and not with the size that it
   * claims.
   */
  private static byte[] inflate(byte[] zstd, int mostBytes) throws IOException {
    try (InputStream plain =
        new ZstdInputStreamNoFinalizer(
            new ByteArrayInputStream(zstd), RecyclingBufferPool.INSTANCE)) {
      return plain.readNBytes(mostBytes);
    }
  }

  @SuppressWarnings("deprecation") // The client has no other copy of ClickHouse's old CityHash.
  private static long[] checksum(byte[] bytes, int from, int length) {
    return ClickHouseCityHash.cityHash128(bytes, from, length);
  }

  private static WeftException damaged(String cause) {
    return new WeftException(
        ErrorCode.CHECKSUM_DOESNT_MATCH, "Cannot read a compressed block: " + cause);
  }
}
