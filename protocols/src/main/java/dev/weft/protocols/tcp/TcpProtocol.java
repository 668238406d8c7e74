package dev.weft.protocols.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.initiator.engine.ServedFiles;
import dev.weft.initiator.login.Authenticator;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.protocols.port.ClientChannel;
import dev.weft.protocols.port.Protocol;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.bytes.ByteArrayDecoder;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A port of the native protocol: the one for clients, or the one for the ClickHouse of other nodes.
 */
public final class TcpProtocol implements Protocol<byte[]> {
  private static final long MOST_TABLE_BYTES =
      Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 4);

  /** Logs a client in. */
  @FunctionalInterface
  private interface Greeter {
    Conversation greet(Hello hello, Peer peer, ClientConnection connection);
  }

  private final String nodeName;
  private final OwnEngine ownEngine;
  private final int revision;
  private final Greeter greeter;
  private final Supplier<Set<String>> numberSettings;

  private TcpProtocol(
      String nodeName, OwnEngine ownEngine, Engine engine, int revision, Greeter greeter) {
    this.nodeName = nodeName;
    this.ownEngine = ownEngine;
    this.revision = revision;
    this.greeter = greeter;
    numberSettings =
        Suppliers.memoize(
            () ->
                engine
                    .rows(
                        EngineCall.internal(),
                        "SELECT name FROM system.settings WHERE match(type, 'Int|Bool|econds|MaxThreads')")
                    .stream()
                    .map(row -> row.getFirst().toString())
                    .collect(Collectors.toSet()));
  }

  public static TcpProtocol forClients(
      String nodeName, StatementExecutor executor, Authenticator authenticator, Engine engine) {
    return new TcpProtocol(
        nodeName,
        executor.ownEngine(),
        engine,
        Revision.OFFERED,
        (hello, peer, connection) ->
            new ClientConversation(executor, authenticator, hello, peer, connection));
  }

  /**
   * Its revision has no flag in a column, so that blocks pass as the engine wrote them, whatever
   * their types.
   *
   * @param password what nodes learn from this one, and nobody else
   */
  public static TcpProtocol forBuckets(
      String nodeName,
      OwnEngine ownEngine,
      LocalEngine engine,
      BucketConversation.Shares shares,
      ServedFiles files,
      String password) {
    return new TcpProtocol(
        nodeName,
        ownEngine,
        engine,
        Revision.SERIALIZATION_FLAG - 1,
        (hello, peer, connection) -> {
          if (!MessageDigest.isEqual(
              hello.login().password().getBytes(UTF_8), password.getBytes(UTF_8))) {
            throw new WeftException(
                ErrorCode.AUTHENTICATION_FAILED, "This port serves only the cluster's own nodes");
          }
          connection.admit();
          return new BucketConversation(engine, shares, files, peer);
        });
  }

  @Override
  public Class<byte[]> messageClass() {
    return byte[].class;
  }

  @Override
  public int mostWaitingMessages() {
    return 64;
  }

  @Override
  public void addCodecs(ChannelPipeline pipeline) {
    pipeline.addLast(new ByteArrayDecoder());
  }

  @Override
  public void serve(ClientChannel<byte[]> channel, ClientConnection connection)
      throws InterruptedException {
    Peer peer = new Peer(channel);
    try {
      Hello hello = peer.hello(revision);
      try (Conversation conversation = greeter.greet(hello, peer, connection)) {
        peer.welcome(hello.answer(ownEngine.identity(), nodeName));
        converse(peer, conversation, connection);
      }
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError failure) {
      peer.fail(WeftException.from(failure));
      peer.drain();
    }
  }

  /**
   * Serves statements until the client leaves. It throws only after a failure that leaves the
   * stream out of step, so that no next packet can be found.
   */
  private void converse(Peer peer, Conversation conversation, ClientConnection connection)
      throws InterruptedException {
    for (int type = peer.next(); type >= 0; type = peer.next()) {
      switch (type) {
        case Packet.PING -> peer.send(new Packet().number(Packet.PONG));
        case Packet.CANCEL -> conversation.cancel();
        case Packet.TABLES_STATUS -> peer.answerTablesStatus();
        case Packet.DATA -> conversation.stray(peer.data(type));
        case Packet.QUERY -> answer(peer, conversation, connection);
        default -> throw Peer.unexpected(type);
      }
      peer.awaitRoom();
    }
  }

  private void answer(Peer peer, Conversation conversation, ClientConnection connection) {
    QueryPacket query = peer.query(name -> numberSettings.get().contains(name));
    List<Peer.Data> tables = new ArrayList<>();
    long bytes = 0;
    do {
      tables.add(peer.data(peer.next()));
      bytes += 1024 + tables.getLast().block().block().bytes();
      if (bytes > MOST_TABLE_BYTES) {
        throw new WeftException(
            ErrorCode.LIMIT_EXCEEDED,
            "The tables that come with a query may take up to "
                + (MOST_TABLE_BYTES >> 20)
                + " MiB");
      }
    } while (!tables.getLast().isLast() || tables.getLast().type() == Packet.SCALAR);
    try (Execution execution = connection.begin(query.id())) {
      peer.begin(execution);
      execution.perform(() -> conversation.answer(query, tables, execution));
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError failure) {
      if (conversation.isInsideData()) {
        throw failure;
      }
      peer.fail(WeftException.from(failure));
    }
  }

  @Override
  public void refuse(ClientChannel<byte[]> channel, WeftException reason) {
    new Peer(channel).fail(reason);
  }
}
