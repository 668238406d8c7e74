package dev.weft.initiator.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.initiator.port.ClientChannel;
import dev.weft.plan.message.Login;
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
  private static final String CLEAR_PASSWORD = "mysql_clear_password";
  private static final int PROTOCOL_VERSION = 10;
  private static final int SCRAMBLE_BYTES = 20;
  private static final int SCRAMBLE_FIRST_PART = 8;

  /** The largest packet, the collation, and filler. */
  private static final int UNUSED_RESPONSE_BYTES = 28;

  private static final SecureRandom RANDOM = new SecureRandom();

  /** The database is empty if the client named none. */
  record Greeted(Capabilities capabilities, Login login, String database) {}

  private final ClientChannel<Packet> channel;
  private final PacketWriter packets;
  private final String scramble =
      new String(RANDOM.ints(SCRAMBLE_BYTES, '0', 'z').toArray(), 0, SCRAMBLE_BYTES);

  private final int offered;
  private final boolean needsPassword;

  /**
   * Prepares the greeting.
   *
   * @param needsPassword whether ClickHouse checks logins, for which a proof is of no use
   */
  Handshake(
      ClientChannel<Packet> channel, PacketWriter packets, boolean withTls, boolean needsPassword) {
    this.offered = Capabilities.OFFERED | (withTls ? Capabilities.SSL : 0);
    this.needsPassword = needsPassword;
    this.channel = channel;
    this.packets = packets;
  }

  Greeted run(long connectionId) throws InterruptedException {
    packets
        .begin()
        .int1(PROTOCOL_VERSION)
        .terminated(MySqlVariables.VERSION)
        .int4((int) connectionId)
        .terminated(scramble.substring(0, SCRAMBLE_FIRST_PART))
        .int2(offered)
        .int1(ColumnKind.UTF8MB4_BIN)
        .int2(ResultWriter.AUTOCOMMIT)
        .int2(offered >>> Short.SIZE)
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

  private Greeted login(ByteBuf first) throws InterruptedException {
    boolean secure =
        first.readableBytes() == Integer.BYTES + UNUSED_RESPONSE_BYTES
            && new Capabilities(first.getIntLE(0) & offered).has(Capabilities.SSL);
    ByteBuf response = secure ? exchange() : first;
    Capabilities asked = new Capabilities(response.readIntLE());
    if (!asked.has(Capabilities.PROTOCOL_41) || !asked.has(Capabilities.SECURE_CONNECTION)) {
      throw refusal("the client's protocol is older than MySQL 4.1");
    }
    if (asked.has(Capabilities.SSL) && !secure) {
      throw refusal("the node has no tls_certificate, so it does not offer TLS");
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
    String password =
        proof.readableBytes() <= 1
            ? ""
            : needsPassword ? clearPassword(secure) : proof.toString(ISO_8859_1);
    return new Greeted(
        new Capabilities(asked.flags() & offered), new Login(user, password), database);
  }

  private String clearPassword(boolean secure) throws InterruptedException {
    if (!secure && !channel.isOnLoopback()) {
      throw new WeftException(
          ErrorCode.AUTHENTICATION_FAILED,
          "Access denied: ClickHouse needs the password itself, which Weft takes only over TLS or loopback");
    }
    packets.begin().int1(0xFE).terminated(CLEAR_PASSWORD).end();
    return terminated(exchange());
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
