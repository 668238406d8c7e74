package dev.weft.protocols.mysql;

import dev.weft.initiator.login.Authenticator;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.plan.settings.MySqlVariables;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.function.Supplier;

/** Greets a client, and logs it in: at the connection's start, and whenever it changes its user. */
final class Handshake {

  private static final int PROTOCOL_VERSION = 10;
  private static final int SCRAMBLE_BYTES = 20;
  private static final int SCRAMBLE_FIRST_PART = 8;

  /** The largest packet, the collation, and filler. */
  private static final int UNUSED_RESPONSE_BYTES = 28;

  private static final SecureRandom RANDOM = new SecureRandom();

  private final StatementExecutor executor;
  private final Authenticator authenticator;
  private final ClientConnection connection;
  private final LoginPackets packets;
  private final String scramble =
      new String(RANDOM.ints(SCRAMBLE_BYTES, '0', 'z').toArray(), 0, SCRAMBLE_BYTES);
  private Capabilities agreed;
  private boolean secure;

  Handshake(
      StatementExecutor executor,
      Authenticator authenticator,
      ClientConnection connection,
      LoginPackets packets,
      boolean withTls) {
    this.executor = executor;
    this.authenticator = authenticator;
    this.connection = connection;
    this.packets = packets;
    this.agreed = new Capabilities(Capabilities.OFFERED | (withTls ? Capabilities.SSL : 0));
  }

  /** Those that both sides have, once the client has answered. */
  Capabilities capabilities() {
    return agreed;
  }

  Session run() {
    packets
        .writer()
        .begin()
        .int1(PROTOCOL_VERSION)
        .terminated(MySqlVariables.VERSION)
        .int4((int) connection.id())
        .terminated(scramble.substring(0, SCRAMBLE_FIRST_PART))
        .int2(agreed.flags())
        .int1(ColumnKind.TEXT_COLLATION)
        .int2(ResultWriter.AUTOCOMMIT)
        .int2(agreed.flags() >>> Short.SIZE)
        .int1(SCRAMBLE_BYTES + 1)
        .zeros(10)
        .terminated(scramble.substring(SCRAMBLE_FIRST_PART))
        .terminated(Plugins.NATIVE)
        .end();
    return reading(() -> logIn(response(), false));
  }

  /** Takes what follows the command's number. */
  Session changeUser(ByteBuffer argument) {
    return reading(() -> logIn(Unpooled.wrappedBuffer(argument), true));
  }

  private static Session reading(Supplier<Session> login) {
    try {
      return login.get();
    } catch (IndexOutOfBoundsException | IllegalArgumentException _) {
      throw LoginPackets.refusal("it is malformed");
    }
  }

  /** The client's answer to the greeting, from the user's name on. */
  private ByteBuf response() {
    ByteBuf first = packets.exchange();
    secure =
        first.readableBytes() == Integer.BYTES + UNUSED_RESPONSE_BYTES
            && new Capabilities(first.getIntLE(0) & agreed.flags()).has(Capabilities.SSL);
    ByteBuf response = secure ? packets.exchange() : first;
    Capabilities asked = new Capabilities(response.readIntLE());
    if (!asked.has(Capabilities.PROTOCOL_41) || !asked.has(Capabilities.SECURE_CONNECTION)) {
      throw LoginPackets.refusal("the client's protocol is older than MySQL 4.1");
    }
    if (asked.has(Capabilities.SSL) && !secure) {
      throw LoginPackets.refusal("the node has no tls_certificate, so it does not offer TLS");
    }
    agreed = new Capabilities(asked.flags() & agreed.flags());
    return response.skipBytes(UNUSED_RESPONSE_BYTES);
  }

  private Session logIn(ByteBuf request, boolean changing) {
    String user = LoginPackets.terminated(request);
    // No proof that a plugin makes needs more than one byte for its length.
    byte[] proof = ByteBufUtil.getBytes(request.readSlice(request.readUnsignedByte()));
    String database =
        changing || agreed.has(Capabilities.CONNECT_WITH_DB)
            ? LoginPackets.terminated(request)
            : "";
    if (changing && request.isReadable()) {
      // The collation.
      request.skipBytes(Short.BYTES);
    }
    String plugin =
        agreed.has(Capabilities.PLUGIN_AUTH) ? LoginPackets.terminated(request) : Plugins.NATIVE;
    Plugins plugins =
        new Plugins(packets, scramble, secure, authenticator.takesPassword(connection));
    Session session =
        authenticator.logIn(
            connection,
            user,
            () -> plugins.evidence(user, plugin, proof, authenticator.passwords()),
            MySqlVariables.PORT_DEFAULTS);
    if (!database.isEmpty()) {
      executor.use(session, database);
    }
    return session;
  }
}
