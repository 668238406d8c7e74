package dev.weft.initiator.mysql;

import dev.weft.block.WeftException;
import dev.weft.initiator.engine.ServerQueries;
import dev.weft.initiator.port.ClientChannel;
import dev.weft.initiator.port.Protocol;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Connections;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.plan.settings.Settings;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.ssl.SslContext;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The MySQL port. */
public final class MySqlProtocol implements Protocol<Packet> {
  private static final Settings PORT_DEFAULTS =
      Settings.DEFAULTS
          .with(Settings.USE_MPP_ENGINE.name(), "1")
          .with(Settings.SQL_DIALECT.name(), "mysql");

  private final StatementExecutor executor;
  private final Connections connections;
  private final @Nullable SslContext tls;
  private final long startNanos = System.nanoTime();

  /** Without a context it offers no TLS. */
  public MySqlProtocol(
      StatementExecutor executor, Connections connections, @Nullable SslContext tls) {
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
      Handshake.Greeted login;
      Session session;
      try {
        login =
            new Handshake(
                    channel, packets, tls != null, executor.ownEngine() instanceof ServerQueries)
                .run(connection.id());
        session = executor.logIn(login.login(), PORT_DEFAULTS);
        if (!login.database().isEmpty()) {
          executor.use(session, login.database());
        }
      } catch (WeftException refusal) {
        packets.error(refusal);
        packets.flush();
        return;
      }
      new Commands(executor, connection, session, channel, packets, login.capabilities())
          .serve(this::statistics);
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
