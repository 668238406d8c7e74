package dev.weft.protocols.mysql;

import dev.weft.block.error.WeftException;
import dev.weft.initiator.login.Authenticator;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Connections;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.protocols.port.ClientChannel;
import dev.weft.protocols.port.Protocol;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.ssl.SslContext;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The MySQL port. */
public final class MySqlProtocol implements Protocol<Packet> {

  private final StatementExecutor executor;
  private final Authenticator authenticator;
  private final Connections connections;
  private final @Nullable SslContext tls;
  private final long startNanos = System.nanoTime();

  /** Without a context it offers no TLS. */
  public MySqlProtocol(
      StatementExecutor executor,
      Authenticator authenticator,
      Connections connections,
      @Nullable SslContext tls) {
    this.authenticator = authenticator;
    this.tls = tls;
    this.executor = executor;
    this.connections = connections;
  }

  @Override
  public Class<Packet> messageClass() {
    return Packet.class;
  }

  @Override
  public int mostWaitingMessages() {
    return 2;
  }

  @Override
  public void addCodecs(ChannelPipeline pipeline) {
    if (tls != null) {
      pipeline.addLast(new TlsUpgrade(tls));
    }
    pipeline.addLast(new PacketDecoder());
  }

  @Override
  public void serve(ClientChannel<Packet> channel, ClientConnection connection)
      throws InterruptedException {
    try (PacketWriter packets = new PacketWriter(channel)) {
      Handshake handshake =
          new Handshake(
              executor, authenticator, connection, new LoginPackets(channel, packets), tls != null);
      ByteBuffer change = null;
      do {
        Session session;
        try {
          session = change == null ? handshake.run() : handshake.changeUser(change);
        } catch (WeftException refusal) {
          packets.error(refusal);
          packets.flush();
          return;
        }
        change =
            new Commands(executor, connection, session, channel, packets, handshake.capabilities())
                .serve(this::statistics);
      } while (change != null);
    }
  }

  @Override
  public void refuse(ClientChannel<Packet> channel, WeftException reason) {
    try (PacketWriter packets = new PacketWriter(channel)) {
      packets.error(reason);
      packets.flush();
    }
  }

  private String statistics() {
    return "Uptime: "
        + Duration.ofNanos(System.nanoTime() - startNanos).toSeconds()
        + "  Threads: "
        + connections.count();
  }
}
