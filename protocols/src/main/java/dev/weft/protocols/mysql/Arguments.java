package dev.weft.protocols.mysql;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.nio.ByteBuffer;

/** Reads a command's fields. Every length is checked against the bytes that came. */
final class Arguments {
  private final ByteBuffer bytes;

  Arguments(byte[] payload) {
    bytes = ByteBuffer.wrap(payload);
  }

  int int1() {
    return (int) unsigned(1);
  }

  int int2() {
    return (int) unsigned(2);
  }

  /** A little-endian integer of up to eight bytes. */
  long unsigned(int width) {
    require(width);
    long value = 0;
    for (int index = 0; index < width; index++) {
      value |= Byte.toUnsignedLong(bytes.get()) << (index * Byte.SIZE);
    }
    return value;
  }

  /** Bytes after their length-encoded count. */
  byte[] counted() {
    int first = int1();
    return bytes(
        switch (first) {
          case 0xFC -> unsigned(2);
          case 0xFD -> unsigned(3);
          case 0xFE -> unsigned(8);
          case 0xFB, 0xFF -> throw malformed("a length begins with the byte " + first);
          default -> first;
        });
  }

  byte[] bytes(long count) {
    require(count);
    byte[] taken = new byte[(int) count];
    bytes.get(taken);
    return taken;
  }

  /** A view of all that is left. */
  ByteBuffer rest() {
    return bytes;
  }

  static WeftException malformed(String cause) {
    return new WeftException(ErrorCode.MALFORMED_PACKET, "Malformed packet: " + cause);
  }

  private void require(long count) {
    if (count < 0 || count > bytes.remaining()) {
      throw malformed("it ends inside a field");
    }
  }
}
