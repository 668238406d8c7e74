package dev.weft.initiator.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.initiator.port.ClientChannel;
import dev.weft.plan.settings.MySqlVariables;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.security.SecureRandom;
import java.time.Duration;

/** Greets a client, and learns who it is. */
final class Handshake {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final String NATIVE_PASSWORD = "mysql_native_password";
  private static final String CACHING_SHA2_PASSWORD = "caching_sha2_password";
  private static final int PROTOCOL_VERSION = 10;
  private static final int SCRAMBLE_BYTES = 20;
  private static final int SCRAMBLE_FIRST_PART = 8;

  /** The largest packet, the collation, and filler. */
  private static final int UNUSED_RESPONSE_BYTES = 28;

  private static final SecureRandom RANDOM = new SecureRandom();

  /** The database is empty if the client named none. */
  record Login(Capabilities capabilities, String user, boolean withPassword, String database) {}

  private final ClientChannel<Packet> channel;
  private final PacketWriter packets;
  private final String scramble =
      new String(RANDOM.ints(SCRAMBLE_BYTES, '0', 'z').toArray(), 0, SCRAMBLE_BYTES);

  Handshake(ClientChannel<Packet> channel, PacketWriter packets) {
    this.channel = channel;
    this.packets = packets;
  }

  Login run(long connectionId) throws InterruptedException {
    packets
        .begin()
        .int1(PROTOCOL_VERSION)
        .terminated(MySqlVariables.VERSION)
        .int4((int) connectionId)
        .terminated(scramble.substring(0, SCRAMBLE_FIRST_PART))
        .int2(Capabilities.OFFERED)
        .int1(ColumnKind.UTF8MB4_BIN)
        .int2(ResultWriter.AUTOCOMMIT)
        .int2(Capabilities.OFFERED >>> Short.SIZE)
        .int1(SCRAMBLE_BYTES + 1)
        .zeros(10)
        .terminated(scramble.substring(SCRAMBLE_FIRST_PART))
        .terminated(NATIVE_PASSWORD)
        .end();
    try {
      return login(exchange());
    } catch (IndexOutOfBoundsException | IllegalArgumentException _) {
      throw refusal("it is malformed");
    }
  }

  private Login login(ByteBuf response) throws InterruptedException {
    Capabilities asked = new Capabilities(response.readIntLE());
    if (!asked.has(Capabilities.PROTOCOL_41) || !asked.has(Capabilities.SECURE_CONNECTION)) {
      throw refusal("the client's protocol is older than MySQL 4.1");
    }
    if (asked.has(Capabilities.SSL)) {
      throw refusal("Weft does not offer TLS");
    }
    String user = terminated(response.skipBytes(UNUSED_RESPONSE_BYTES));
    // No proof that either plugin makes needs more than one byte for its length.
    ByteBuf proof = response.readSlice(response.readUnsignedByte());
    String database = asked.has(Capabilities.CONNECT_WITH_DB) ? terminated(response) : "";
    String plugin = asked.has(Capabilities.PLUGIN_AUTH) ? terminated(response) : NATIVE_PASSWORD;
    if (!plugin.equals(NATIVE_PASSWORD)) {
      // A client whose plugin is not the greeting's sends no proof until it is asked again.
      String agreed = plugin.equals(CACHING_SHA2_PASSWORD) ? plugin : NATIVE_PASSWORD;
      packets.begin().int1(0xFE).terminated(agreed).terminated(scramble).end();
      proof = exchange();
    }
    // For an empty password, caching_sha2_password sends one zero byte.
    return new Login(
        new Capabilities(asked.flags() & Capabilities.OFFERED),
        user,
        proof.readableBytes() > 1,
        database);
  }

  private ByteBuf exchange() throws InterruptedException {
    packets.flush();
    Packet packet = channel.receive(PATIENCE);
    if (packet == null) {
      throw refusal("the client did not answer");
    }
    packets.answer(packet);
    if (packet.payload() == null) {
      throw refusal("it is too long");
    }
    return Unpooled.wrappedBuffer(packet.payload());
  }

  private static String terminated(ByteBuf input) {
    if (!input.isReadable()) {
      return "";
    }
    String text = input.readSlice(input.bytesBefore((byte) 0)).toString(UTF_8);
    input.skipBytes(1);
    return text;
  }

  private static WeftException refusal(String cause) {
    return new WeftException(ErrorCode.NETWORK_ERROR, "Bad handshake: " + cause);
  }
}
