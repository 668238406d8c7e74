package dev.weft.protocols.port;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.initiator.session.Execution;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's socket, for threads that block, with back-pressure both ways. The socket is read while
 * a statement runs, which is how a disconnect is noticed at once.
 */
public final class ClientChannel<M> extends SimpleChannelInboundHandler<M> {
  private static final Logger LOG = LoggerFactory.getLogger(ClientChannel.class);

  private final Channel channel;
  private final int mostWaiting;
  private final Queue<M> waiting = new ArrayDeque<>();
  private boolean inputEnded;
  private Consumer<M> watcher = _ -> {};

  ClientChannel(Channel channel, Protocol<M> protocol) {
    super(protocol.messageClass());
    this.channel = channel;
    this.mostWaiting = protocol.mostWaitingMessages();
  }

  /** The next message; or null if the client has left, or stays silent for that long. */
  public synchronized @Nullable M receive(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (waiting.isEmpty() && !inputEnded && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    M message = waiting.poll();
    if (waiting.size() <= mostWaiting / 2) {
      channel.config().setAutoRead(true);
    }
    return message;
  }

  /** Shows a listener, which must not block, each message that waits now or comes later. */
  public synchronized void watch(Consumer<M> listener) {
    watcher = listener;
    waiting.forEach(listener);
  }

  public boolean isOnLoopback() {
    return ((InetSocketAddress) channel.remoteAddress()).getAddress().isLoopbackAddress();
  }

  /** Sends bytes past one of the codecs. */
  public void sendPast(Class<? extends ChannelHandler> codec, ByteBuf bytes) {
    ChannelHandlerContext context = channel.pipeline().context(codec);
    if (context != null) {
      var _ = context.writeAndFlush(bytes);
    }
  }

  /** Closes once all that was sent has left. */
  public void close() {
    var _ = channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
  }

  public ByteBuf allocate() {
    return channel.alloc().buffer();
  }

  /** Sends without waiting. A failure closes the connection. */
  public void send(Object message) {
    var _ = channel.writeAndFlush(message, channel.voidPromise());
  }

  /** Waits while the client is behind with reading. */
  public void awaitRoom(Execution execution) {
    if (!execution.await(this::awaitRoom)) {
      throw new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The client disconnected");
    }
  }

  /** Waits while the client is behind with reading, and tells whether it is still there. */
  public synchronized boolean awaitRoom() throws InterruptedException {
    while (!channel.isWritable() && !inputEnded) {
      wait();
    }
    return !inputEnded;
  }

  @Override
  protected synchronized void channelRead0(ChannelHandlerContext context, M message) {
    watcher.accept(message);
    waiting.add(message);
    if (waiting.size() >= mostWaiting) {
      channel.config().setAutoRead(false);
    }
    notifyAll();
  }

  @Override
  public synchronized void channelWritabilityChanged(ChannelHandlerContext context) {
    notifyAll();
  }

  @Override
  public synchronized void channelInactive(ChannelHandlerContext context) {
    inputEnded = true;
    notifyAll();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    if (!(failure instanceof IOException)) {
      LOG.warn("Closing the connection from {}", channel.remoteAddress(), failure);
    }
    var _ = context.close();
  }
}
