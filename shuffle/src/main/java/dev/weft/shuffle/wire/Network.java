package dev.weft.shuffle.wire;

import com.google.common.base.Suppliers;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.trust.Trust;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A process's listening port and its connections. It calls each peer once, and sends all but
 * replies on that connection.
 */
public final class Network implements AutoCloseable {
  static final int MOST_SILENT_SECONDS = 30;
  static final String STOPPING = "this process is stopping";
  private static final int HEARTBEAT_SECONDS = 5;
  private static final int CONNECT_MILLIS = 10_000;
  private static final int MOST_BYTES_PER_READ = 512 << 10;
  private static final int CORES_PER_THREAD = 4;

  /** Hears from the network, mostly on its threads. It must not block. */
  public interface Listener {
    void received(Connection connection, Frame frame);

    /** A connection with the peer, in either direction, is gone, and frames may be with it. */
    void lost(NodeAddress peer, WeftException reason);
  }

  private final Trust trust;
  private final @Nullable SslContext serverTls;
  private final Supplier<SslContext> clientTls;
  private final Listener listener;
  private final EventLoopGroup loops = eventLoops();
  private final Map<NodeAddress, Connection> outgoing = new ConcurrentHashMap<>();
  private final Set<Connection> all = ConcurrentHashMap.newKeySet();
  private final Channel server;
  private final NodeAddress address;

  /** Binds the port, or any free one if it is 0. Callers wait until {@link #accept}. */
  public Network(NodeAddress wanted, Trust trust, Listener listener) {
    this.trust = trust;
    serverTls = TlsContexts.server(trust, wanted.host());
    // A cluster on loopback never needs it. Any other learns of a bad authority as it starts.
    clientTls =
        serverTls == null
            ? Suppliers.memoize(() -> TlsContexts.client(trust))
            : Suppliers.ofInstance(TlsContexts.client(trust));
    this.listener = listener;
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.AUTO_READ, false)
            .childHandler(
                initializer(
                    channel -> register(new Connection(channel.eventLoop(), null, listener))))
            .bind(wanted.host(), wanted.port())
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      var _ = loops.shutdownGracefully(0, 0, TimeUnit.SECONDS);
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          "Cannot listen on %s:%d: %s"
              .formatted(
                  wanted.host(),
                  wanted.port(),
                  Objects.requireNonNullElse(bound.cause().getMessage(), "the host is unknown")));
    }
    server = bound.channel();
    int port = ((InetSocketAddress) server.localAddress()).getPort();
    address = new NodeAddress(wanted.name(), wanted.host(), port);
  }

  public void accept() {
    server.config().setAutoRead(true);
  }

  public NodeAddress address() {
    return address;
  }

  /** The connection to a peer, which takes frames even while it is being made. */
  public Connection to(NodeAddress peer) {
    Connection known = outgoing.get(peer);
    if (known != null && !known.lost().isDone()) {
      return known;
    }
    EventLoop loop = loops.next();
    Connection fresh = new Connection(loop, peer, listener);
    var _ = fresh.send(Frame.Kind.HELLO, ByteBuffer.wrap(MessageCodec.pack(address)));
    if (fresh.lost().isDone()) {
      return fresh;
    }
    if (known == null
        ? outgoing.putIfAbsent(peer, fresh) != null
        : !outgoing.replace(peer, known, fresh)) {
      return to(peer);
    }
    register(fresh);
    new Bootstrap()
        .group(loop)
        .channel(NioSocketChannel.class)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
        .handler(initializer(_ -> fresh))
        .connect(peer.host(), peer.port())
        .addListener(
            result -> {
              if (!result.isSuccess()) {
                fresh.close(Connection.describe(result.cause()));
              }
            });
    return fresh;
  }

  public void disconnect(NodeAddress peer, String reason) {
    all.stream().filter(open -> peer.equals(open.peer())).forEach(open -> open.close(reason));
  }

  @Override
  public void close() {
    if (server.isOpen()) {
      server.close().awaitUninterruptibly();
    }
    all.forEach(open -> open.close(STOPPING));
    loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private Connection register(Connection connection) {
    all.add(connection);
    var _ =
        connection
            .lost()
            .thenAccept(
                reason -> {
                  all.remove(connection);
                  NodeAddress peer = connection.peer();
                  if (peer != null) {
                    outgoing.remove(peer, connection);
                    listener.lost(peer, reason);
                  }
                });
    return connection;
  }

  private ChannelInitializer<Channel> initializer(Function<Channel, Connection> owner) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        Connection connection = owner.apply(channel);
        channel
            .config()
            .setRecvByteBufAllocator(
                new AdaptiveRecvByteBufAllocator(1024, 16 << 10, MOST_BYTES_PER_READ));
        NodeAddress called = connection.peer();
        if (called == null && serverTls != null) {
          channel.pipeline().addLast(serverTls.newHandler(channel.alloc()));
        } else if (called != null && trust.encrypts(called.host())) {
          channel
              .pipeline()
              .addLast(clientTls.get().newHandler(channel.alloc(), called.host(), called.port()));
        }
        channel
            .pipeline()
            .addLast(
                new SecretProof(trust, called != null),
                // Frames that are queued together leave in one system call.
                new FlushConsolidationHandler(
                    FlushConsolidationHandler.DEFAULT_EXPLICIT_FLUSH_AFTER_FLUSHES, true),
                new IdleStateHandler(MOST_SILENT_SECONDS, HEARTBEAT_SECONDS, 0),
                new FrameDecoder(called != null),
                connection.handler());
      }
    };
  }

  private static EventLoopGroup eventLoops() {
    DefaultThreadFactory threads =
        new DefaultThreadFactory("weft-network", true) {
          @Override
          protected Thread newThread(Runnable task, String name) {
            return new FastThreadLocalThread(threadGroup, task, name, Pools.STACK_BYTES);
          }
        };
    int count = Math.ceilDiv(Runtime.getRuntime().availableProcessors(), CORES_PER_THREAD);
    return new MultiThreadIoEventLoopGroup(count, threads, NioIoHandler.newFactory());
  }
}
