package dev.weft.protocols.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.protocols.port.ClientChannel;
import io.netty.buffer.ByteBuf;

/** Gathers packets, and sends them when told to. */
final class PacketWriter implements AutoCloseable {
  private final ClientChannel<Packet> channel;
  private ByteBuf buffer;
  private int sequence;

  /** Where the last whole packet ends. */
  private int complete;

  PacketWriter(ClientChannel<Packet> channel) {
    this.channel = channel;
    this.buffer = channel.allocate();
  }

  void answer(Packet packet) {
    sequence = packet.nextSequence();
  }

  /** Begins a packet, dropping any that a failure left unfinished. */
  PacketWriter begin() {
    buffer.writerIndex(complete).writeInt(0);
    return this;
  }

  PacketWriter int1(int value) {
    buffer.writeByte(value);
    return this;
  }

  PacketWriter int2(int value) {
    buffer.writeShortLE(value);
    return this;
  }

  PacketWriter int4(int value) {
    buffer.writeIntLE(value);
    return this;
  }

  /** The lowest 1, 2, 4 or 8 bytes. */
  PacketWriter integer(long value, int width) {
    buffer.writeLongLE(value).writerIndex(buffer.writerIndex() - Long.BYTES + width);
    return this;
  }

  PacketWriter zeros(int count) {
    buffer.writeZero(count);
    return this;
  }

  /** A length-encoded integer, which has no sign. */
  PacketWriter count(long value) {
    if (value < 0) {
      buffer.writeByte(0xFE).writeLongLE(value);
    } else if (value < 0xFB) {
      buffer.writeByte((int) value);
    } else if (value < 1 << 16) {
      buffer.writeByte(0xFC).writeShortLE((int) value);
    } else if (value < 1 << 24) {
      buffer.writeByte(0xFD).writeMediumLE((int) value);
    } else {
      buffer.writeByte(0xFE).writeLongLE(value);
    }
    return this;
  }

  PacketWriter text(String text) {
    buffer.writeCharSequence(text, UTF_8);
    return this;
  }

  PacketWriter terminated(String text) {
    return text(text).int1(0);
  }

  PacketWriter counted(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return counted(bytes, 0, bytes.length);
  }

  PacketWriter counted(byte[] bytes, int from, int length) {
    count(length);
    buffer.writeBytes(bytes, from, length);
    return this;
  }

  void end() {
    int start = complete + Packet.HEADER_BYTES;
    int length = buffer.writerIndex() - start;
    if (length < Packet.LONGEST_PART) {
      buffer.setMediumLE(complete, length).setByte(start - 1, sequence++);
    } else {
      byte[] payload = new byte[length];
      buffer.getBytes(start, payload).writerIndex(complete);
      for (long from = 0; from <= length; from += Packet.LONGEST_PART) {
        int part = (int) Math.min(Packet.LONGEST_PART, length - from);
        buffer.writeMediumLE(part).writeByte(sequence++).writeBytes(payload, (int) from, part);
      }
    }
    complete = buffer.writerIndex();
  }

  void error(WeftException failure) {
    ErrorCode code = failure.code();
    begin()
        .int1(0xFF)
        .int2(code.mysqlNumber())
        .text("#" + code.sqlState())
        .text(failure.getMessage())
        .end();
  }

  int unsentBytes() {
    return complete;
  }

  void flush() {
    ByteBuf full = buffer.writerIndex(complete);
    buffer = channel.allocate();
    complete = 0;
    channel.send(full);
  }

  @Override
  public void close() {
    buffer.release();
  }
}
