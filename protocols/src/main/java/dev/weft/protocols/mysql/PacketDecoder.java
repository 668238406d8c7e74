package dev.weft.protocols.mysql;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageCodec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Cuts bytes into packets, and skips any that is too long. Memory follows the bytes that came, and
 * not the length that a header claims.
 */
final class PacketDecoder extends ByteToMessageCodec<PacketDecoder.Signal> {
  private static final int LONGEST_LOGIN = 64 << 10;

  /** Sent down the channel, so that it takes effect in order with the packets around it. */
  enum Signal {
    LOGGED_IN
  }

  private boolean loggedIn;
  private ByteArrayOutputStream payload = new ByteArrayOutputStream();
  private long payloadLength;
  private boolean kept = true;
  private boolean reported;
  private boolean inPart;
  private boolean lastPart;
  private int missing;
  private int sequence;

  PacketDecoder() {
    super(Signal.class);
  }

  @Override
  protected void encode(ChannelHandlerContext context, Signal signal, ByteBuf nothing) {
    loggedIn = true;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> packets)
      throws IOException {
    if (!inPart) {
      if (input.readableBytes() < Packet.HEADER_BYTES) {
        return;
      }
      missing = input.readUnsignedMediumLE();
      sequence = input.readUnsignedByte();
      lastPart = missing < Packet.LONGEST_PART;
      payloadLength += missing;
      if (kept && payloadLength > (loggedIn ? Packet.LONGEST_COMMAND : LONGEST_LOGIN)) {
        kept = false;
        payload = new ByteArrayOutputStream();
        // A driver reads no answer until it has sent everything, but a client that has not logged
        // in is refused at once.
        reported = !loggedIn;
        if (reported) {
          packets.add(new Packet(null, sequence + 1));
        }
      }
    }
    int count = Math.min(missing, input.readableBytes());
    input.readBytes(kept ? payload : OutputStream.nullOutputStream(), count);
    missing -= count;
    inPart = missing > 0;
    if (!inPart && lastPart) {
      if (!reported) {
        packets.add(new Packet(kept ? payload.toByteArray() : null, sequence + 1));
      }
      payload = new ByteArrayOutputStream();
      payloadLength = 0;
      kept = true;
      reported = false;
    }
  }
}
