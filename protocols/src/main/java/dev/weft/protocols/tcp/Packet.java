package dev.weft.protocols.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.ckbridge.CompressedFrames;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** The bytes of one packet, as they are written. */
final class Packet {
  // What a client sends.
  static final int HELLO = 0;
  static final int QUERY = 1;
  static final int DATA = 2;
  static final int CANCEL = 3;
  static final int PING = 4;
  static final int TABLES_STATUS = 5;
  static final int SCALAR = 7;

  // What a server sends, besides HELLO.
  static final int RESULT = 1;
  static final int EXCEPTION = 2;
  static final int PROGRESS = 3;
  static final int TOTALS = 7;
  static final int PONG = 4;
  static final int END_OF_STREAM = 5;
  static final int TABLES_STATUS_REPLY = 9;
  static final int LOG = 10;
  static final int TABLE_COLUMNS = 11;
  static final int PROFILE_EVENTS = 14;

  private final ByteBuf bytes = Unpooled.buffer();

  Packet number(long value) {
    long rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      bytes.writeByte((int) rest | 0x80);
    }
    bytes.writeByte((int) rest);
    return this;
  }

  Packet text(String text) {
    return counted(text.getBytes(UTF_8));
  }

  Packet counted(byte[] value) {
    return number(value.length).raw(value);
  }

  Packet raw(byte[] value) {
    bytes.writeBytes(value);
    return this;
  }

  Packet int32(int value) {
    bytes.writeIntLE(value);
    return this;
  }

  /** A Native block, after the two fields that say that it is no overflow and of no bucket. */
  Packet block(ByteBuffer encoded, boolean compressed) {
    OutputStream plain = new ByteBufOutputStream(bytes);
    try (OutputStream output = compressed ? CompressedFrames.compressing(plain) : plain) {
      output.write(new Packet().number(1).number(0).number(2).int32(-1).number(0).toBytes());
      output.write(
          encoded.array(), encoded.arrayOffset() + encoded.position(), encoded.remaining());
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return this;
  }

  ByteBuf buffer() {
    return bytes;
  }

  byte[] toBytes() {
    return ByteBufUtil.getBytes(bytes);
  }
}
