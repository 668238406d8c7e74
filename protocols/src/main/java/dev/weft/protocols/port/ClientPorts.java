package dev.weft.protocols.port;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Connections;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's listening sockets. Closing them disconnects every client. */
public final class ClientPorts implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClientPorts.class);
  private static final WriteBufferWaterMark UNSENT_BYTES =
      new WriteBufferWaterMark(256 << 10, 1 << 20);

  /** From a connection's start, however it spaces out its bytes. */
  private static final int LOGIN_SECONDS = 30;

  private final Connections connections;
  private final Set<SocketChannel> sockets = ConcurrentHashMap.newKeySet();
  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(
          Math.max(1, Runtime.getRuntime().availableProcessors() / 4),
          new DefaultThreadFactory("client-io", true),
          NioIoHandler.newFactory());

  public ClientPorts(Connections connections) {
    this.connections = connections;
  }

  /** Gives the port, which is any free one for 0. */
  public <M> int listen(String host, int port, Protocol<M> protocol) {
    return listen(host, port, _ -> {}, protocol);
  }

  /** The same, with what goes between each socket and the protocol's codecs. */
  public <M> int listen(
      String host, int port, Consumer<ChannelPipeline> first, Protocol<M> protocol) {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, UNSENT_BYTES)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel socket) {
                    first.accept(socket.pipeline());
                    accept(socket, protocol);
                  }
                })
            .bind(host, port)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          "Cannot listen on " + host + ":" + port + ": " + bound.cause().getMessage(),
          bound.cause());
    }
    return ((InetSocketAddress) bound.channel().localAddress()).getPort();
  }

  private <M> void accept(SocketChannel socket, Protocol<M> protocol) {
    ClientChannel<M> channel = new ClientChannel<>(socket, protocol);
    protocol.addCodecs(socket.pipeline());
    socket.pipeline().addLast(channel);
    ClientConnection connection;
    try {
      connection =
          connections.open(
              socket.remoteAddress(),
              () -> socket.pipeline().get(SslHandler.class) != null,
              () -> {
                var _ = socket.close();
              });
    } catch (WeftException refusal) {
      protocol.refuse(channel, refusal);
      closeWhenSent(socket);
      return;
    }
    sockets.add(socket);
    var _ =
        socket
            .closeFuture()
            .addListener(
                _ -> {
                  sockets.remove(socket);
                  connections.closed(connection);
                });
    Future<?> deadline =
        socket
            .eventLoop()
            .schedule(
                () -> {
                  var _ = socket.close();
                },
                LOGIN_SECONDS,
                TimeUnit.SECONDS);
    var _ = connection.admitted().thenRun(() -> deadline.cancel(false));
    Pools.CLIENTS.execute(
        () -> {
          try {
            protocol.serve(channel, connection);
          } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
          } catch (RuntimeException failure) {
            LOG.error("Closing connection {}", connection.id(), failure);
          } finally {
            closeWhenSent(socket);
          }
        });
  }

  /** Whether the system has all that was sent. A statement ends before that. */
  public boolean isFlushed() {
    return sockets.stream()
        .allMatch(socket -> socket.bytesBeforeUnwritable() >= UNSENT_BYTES.high());
  }

  private static void closeWhenSent(SocketChannel socket) {
    // A socket that has closed has no handlers.
    ChannelHandlerContext last =
        Optional.ofNullable(socket.pipeline().context(SslHandler.class))
            .orElse(socket.pipeline().firstContext());
    if (last != null) {
      var _ = last.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }
  }

  @Override
  public void close() {
    loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
