package dev.weft.protocols.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.protocols.port.ClientChannel;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.time.Duration;

/** The packets of a login, in which a client has little time and sends little. */
record LoginPackets(ClientChannel<Packet> channel, PacketWriter writer) {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** Sends what has been written, and gives the client's answer. */
  ByteBuf exchange() {
    writer.flush();
    Packet packet;
    try {
      packet = channel.receive(PATIENCE);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw refusal("the node is stopping");
    }
    if (packet == null) {
      throw refusal("the client did not answer");
    }
    writer.answer(packet);
    if (packet.payload() == null) {
      throw refusal("it is too long");
    }
    return Unpooled.wrappedBuffer(packet.payload());
  }

  static String terminated(ByteBuf input) {
    if (!input.isReadable()) {
      return "";
    }
    String text = input.readSlice(input.bytesBefore((byte) 0)).toString(UTF_8);
    input.skipBytes(1);
    return text;
  }

  static WeftException refusal(String cause) {
    return new WeftException(ErrorCode.NETWORK_ERROR, "Bad handshake: " + cause);
  }
}
