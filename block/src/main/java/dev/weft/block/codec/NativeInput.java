package dev.weft.block.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A buffered window over the bytes being decoded. A caller must {@link #require} the bytes that a
 * count implies before it allocates for that count, so a corrupt count cannot exhaust memory.
 */
public final class NativeInput {
  private static final int FIRST_WINDOW_BYTES = 1 << 16;
  private static final int LONGEST_NAME = 1 << 22;

  private final @Nullable InputStream source;
  private ByteBuffer window;
  private long mostBytes = NativeFormat.LARGEST_BLOCK_BYTES;

  /** Where the current block starts, counted from the start of the window. */
  private long blockStart;

  NativeInput(ByteBuffer buffer) {
    source = null;
    window = buffer.slice().order(ByteOrder.LITTLE_ENDIAN);
  }

  public NativeInput(InputStream source) {
    this.source = source;
    window = ByteBuffer.allocate(FIRST_WINDOW_BYTES).order(ByteOrder.LITTLE_ENDIAN).limit(0);
  }

  /** Sets the size limit of one block or packet, capped at 1 GiB. */
  public NativeInput limit(long bytes) {
    mostBytes = Math.min(bytes, NativeFormat.LARGEST_BLOCK_BYTES);
    return this;
  }

  /**
   * Marks the start of a block or packet, and blocks until a byte arrives. Returns false at the end
   * of the input.
   */
  public boolean startBlock() {
    blockStart = window.position();
    return window.hasRemaining() || fill();
  }

  int position() {
    return window.position();
  }

  /**
   * Returns the window, with at least {@code bytes} bytes remaining. It is valid until the next
   * call.
   */
  ByteBuffer require(long bytes) {
    if (window.position() - blockStart + bytes > mostBytes) {
      throw mostBytes == NativeFormat.LARGEST_BLOCK_BYTES
          ? NativeFormat.tooLarge()
          : new WeftException(
              ErrorCode.LIMIT_EXCEEDED,
              "A block or a packet is larger than the limit of " + mostBytes + " bytes");
    }
    while (window.remaining() < bytes) {
      if (!fill()) {
        throw NativeFormat.malformed("the data ends inside it");
      }
    }
    return window;
  }

  /** Consumes bytes, and gives a view of them that is valid until the next call. */
  ByteBuffer take(long bytes) {
    int start = require(bytes).position();
    window.position(start + (int) bytes);
    return window.slice(start, (int) bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  public byte[] bytes(long count) {
    require(count);
    byte[] bytes = new byte[(int) count];
    window.get(bytes);
    return bytes;
  }

  public long word() {
    return require(Long.BYTES).getLong();
  }

  int count() {
    return checkedCount(word());
  }

  public int varint() {
    return checkedCount(longVarint());
  }

  public long longVarint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = require(1).get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw NativeFormat.tooLarge();
  }

  public String name() {
    int length = varint();
    if (length > LONGEST_NAME) {
      throw NativeFormat.malformed("a name is longer than 4 MiB");
    }
    return new String(bytes(length), UTF_8);
  }

  static int checkedCount(long count) {
    if (count < 0 || count > Integer.MAX_VALUE) {
      throw NativeFormat.tooLarge();
    }
    return (int) count;
  }

  private boolean fill() {
    if (source == null) {
      return false;
    }
    if (window.limit() == window.capacity()) {
      blockStart -= window.position();
      window =
          window.position() > 0
              ? window.compact().flip()
              : ByteBuffer.allocate(2 * window.capacity())
                  .order(ByteOrder.LITTLE_ENDIAN)
                  .put(window)
                  .flip();
    }
    try {
      int count = source.read(window.array(), window.limit(), window.capacity() - window.limit());
      if (count < 0) {
        return false;
      }
      window.limit(window.limit() + count);
      return true;
    } catch (IOException failure) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR, "Cannot read Native data: " + failure.getMessage(), failure);
    }
  }
}
