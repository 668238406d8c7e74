package dev.weft.protocols.tcp;

import static java.util.Objects.requireNonNull;

import dev.weft.block.codec.NativeInput;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.initiator.session.SubmittedStatement;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Statement;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes a client's statements to an attached server, and all that the server sends back unread.
 * Weft need not find the end of an answer: the client sends its next statement only once it has
 * seen that.
 */
final class TcpRelay implements AutoCloseable {
  private static final int CONNECT_MILLIS = 10_000;
  private static final int BUFFER_BYTES = 128 << 10;

  private final Servers servers;
  private final Hello hello;
  private final Peer peer;
  private @Nullable Socket socket;
  private String database = "";
  private boolean failedOver;

  /** Whether the client's last statement went to the server. */
  private volatile boolean passing;

  TcpRelay(Servers servers, Hello hello, Peer peer) {
    this.servers = servers;
    this.hello = hello;
    this.peer = peer;
  }

  /** Takes note that the last answer has ended. */
  void rest() {
    passing = false;
  }

  void pass(QueryPacket query, SubmittedStatement submitted, List<Peer.Data> tables) {
    SessionState state = submitted.state();
    boolean defines = submitted.statement() instanceof Statement.Definition;
    if (socket == null
        || socket.isClosed()
        || (defines && failedOver)
        || !database.equals(state.database())) {
      close();
      database = state.database();
      socket =
          servers.onOwn(
              defines,
              server -> {
                failedOver = !servers.home().isEmpty() && !server.name().equals(servers.home());
                return connect(server);
              });
    }
    Packet packet =
        query.packet(hello.revision(), submitted.forServer(), state.settings().forOwnEngine());
    tables.forEach(data -> peer.repeat(data, packet));
    passing = true;
    send(packet);
  }

  /** Passes on the rows of an INSERT. */
  void pass(Peer.Data data) {
    if (passing) {
      send(peer.repeat(data, new Packet()));
    }
  }

  void cancel() {
    if (passing) {
      send(new Packet().number(Packet.CANCEL));
    }
  }

  private void send(Packet packet) {
    try {
      requireNonNull(socket).getOutputStream().write(packet.toBytes());
    } catch (IOException failure) {
      throw lost(failure);
    }
  }

  private Socket connect(Server server) {
    int tlsPort = servers.capabilities(server).tlsPort();
    // Where HTTP is encrypted, the password goes nowhere in clear.
    boolean secure = tlsPort == server.port() || server.url().startsWith("https:");
    int port = secure && tlsPort != 0 ? tlsPort : server.port();
    Socket plain = new Socket();
    try {
      plain.connect(new InetSocketAddress(server.host(), port), CONNECT_MILLIS);
      plain.setTcpNoDelay(true);
      Socket opened = secure ? servers.access().secure(plain, server.host(), port) : plain;
      opened.setSoTimeout(CONNECT_MILLIS);
      opened.getOutputStream().write(hello.packet(database).toBytes());
      readWelcome(new NativeInput(opened.getInputStream()));
      if (hello.revision() >= Revision.ADDENDUM) {
        opened.getOutputStream().write(new Packet().text("").toBytes());
      }
      opened.setSoTimeout(0);
      Pools.SOCKETS.execute(() -> pump(opened));
      return opened;
    } catch (IOException | WeftException failure) {
      shut(plain);
      throw failure instanceof WeftException known ? known : lost(failure);
    }
  }

  private void readWelcome(NativeInput input) {
    if (input.varint() == Packet.EXCEPTION) {
      int code =
          ByteBuffer.wrap(input.bytes(Integer.BYTES)).order(ByteOrder.LITTLE_ENDIAN).getInt();
      input.name();
      throw EngineErrors.parse("Code: " + code + ". " + input.name());
    }
    input.name();
    input.varint();
    input.varint();
    if (input.varint() < hello.revision()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The server's native protocol is older than revision "
              + hello.revision()
              + "; use the HTTP port");
    }
    input.name();
    input.name();
    input.varint();
  }

  /**
   * A client whose answer may be cut short must see its own connection end, as it would the
   * server's.
   */
  private void pump(Socket from) {
    try {
      InputStream input = from.getInputStream();
      byte[] buffer = new byte[BUFFER_BYTES];
      int count = input.read(buffer);
      while (count >= 0 && peer.forward(Arrays.copyOf(buffer, count))) {
        count = input.read(buffer);
      }
    } catch (IOException | InterruptedException _) {
      // Either way the connection is over.
    }
    boolean byServer = !from.isClosed();
    shut(from);
    if (byServer && passing) {
      peer.disconnect();
    }
  }

  private static WeftException lost(Exception failure) {
    return new WeftException(
        ErrorCode.NETWORK_ERROR,
        "The exchange with ClickHouse failed: " + failure.getMessage(),
        failure);
  }

  private static void shut(Socket socket) {
    try {
      socket.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public void close() {
    if (socket != null) {
      shut(socket);
    }
  }
}
