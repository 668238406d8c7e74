package dev.weft.initiator.mysql;

import dev.weft.plan.settings.MySqlVariables;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Cuts bytes into packets. One that is too long is skipped, so that the connection stays usable.
 */
final class PacketDecoder extends ByteToMessageDecoder {
  /** The SQL, and the byte that names the command. */
  private static final int LONGEST_PAYLOAD = MySqlVariables.MAX_ALLOWED_PACKET + 1;

  private ByteArrayOutputStream payload = new ByteArrayOutputStream();
  private long payloadLength;
  private boolean inPart;
  private boolean lastPart;
  private int missing;
  private int sequence;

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
    }
    boolean kept = payloadLength <= LONGEST_PAYLOAD;
    int count = Math.min(missing, input.readableBytes());
    input.readBytes(kept ? payload : OutputStream.nullOutputStream(), count);
    missing -= count;
    inPart = missing > 0;
    if (!inPart && lastPart) {
      packets.add(new Packet(kept ? payload.toByteArray() : null, sequence + 1));
      payload = new ByteArrayOutputStream();
      payloadLength = 0;
    }
  }
}
