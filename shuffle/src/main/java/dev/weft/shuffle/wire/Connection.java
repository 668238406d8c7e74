package dev.weft.shuffle.wire;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.NodeAddress;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One socket to another process. It never stops reading, so a stalled exchange causes no
 * head-of-line blocking; exchanges limit themselves by credit. A lost connection is never reopened.
 */
public final class Connection {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

  private final EventLoop loop;
  private final Network.Listener listener;
  private final CompletableFuture<WeftException> lost = new CompletableFuture<>();
  private volatile @Nullable NodeAddress peer;
  private volatile boolean distant;

  // Only the event loop touches these two.
  private final List<Runnable> writesBeforeConnecting = new ArrayList<>();
  private @Nullable Channel channel;

  Connection(EventLoop loop, @Nullable NodeAddress peer, Network.Listener listener) {
    this.loop = loop;
    this.peer = peer;
    this.listener = listener;
  }

  /** Whether the peer is known to be on another machine. */
  public boolean distant() {
    return distant;
  }

  /**
   * Queues a frame whose body is the remaining bytes of the parts, which must not change. Frames
   * leave in the order of the calls.
   *
   * @return done once the operating system has the frame; failed if the connection is lost first
   */
  public CompletableFuture<?> send(Frame.Kind kind, ByteBuffer... parts) {
    long length = Arrays.stream(parts).mapToLong(ByteBuffer::remaining).sum();
    if (length > Frame.MOST_BYTES) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED,
          "A row or message of %d bytes cannot be sent to another process; the limit is %d MiB"
              .formatted(length, Frame.MOST_BYTES >> 20));
    }
    CompletableFuture<Void> written = new CompletableFuture<>();
    if (!onLoop(() -> write(kind, (int) length, parts, written))) {
      written.completeExceptionally(lost.join());
    }
    return written;
  }

  /** Completes when the connection is lost, with the error for everything that depended on it. */
  public CompletableFuture<WeftException> lost() {
    return lost;
  }

  @Nullable NodeAddress peer() {
    return peer;
  }

  /** Closes the connection, from any thread. */
  void close(String reason) {
    NodeAddress known = peer;
    String whom =
        known == null
            ? "an unknown process"
            : "%s (%s:%d)".formatted(known.name(), known.host(), known.port());
    WeftException failure =
        new WeftException(
            ErrorCode.NETWORK_ERROR,
            "Lost contact with " + whom + ": " + reason,
            new ClosedChannelException());
    if (lost.complete(failure)) {
      onLoop(
          () -> {
            if (channel != null) {
              var _ = channel.close();
            }
            writeQueued();
          });
    }
  }

  SimpleChannelInboundHandler<Frame> handler() {
    return new Handler();
  }

  private boolean onLoop(Runnable task) {
    try {
      loop.execute(task);
      return true;
    } catch (RejectedExecutionException _) {
      close(Network.STOPPING);
      return false;
    }
  }

  @SuppressWarnings("EnumOrdinal") // Frames are not stored, and a cluster runs one version.
  private void write(
      Frame.Kind kind, int length, ByteBuffer[] parts, CompletableFuture<Void> written) {
    if (lost.isDone()) {
      written.completeExceptionally(lost.join());
    } else if (channel == null) {
      writesBeforeConnecting.add(() -> write(kind, length, parts, written));
    } else {
      try {
        ByteBuf bytes = channel.alloc().directBuffer(Frame.HEADER_BYTES + length);
        bytes.writeInt(length).writeByte(kind.ordinal());
        for (ByteBuffer part : parts) {
          bytes.writeBytes(part.duplicate());
        }
        channel.writeAndFlush(bytes).addListener(result -> wrote(result.cause(), written));
      } catch (OutOfMemoryError full) {
        wrote(full, written);
      }
    }
  }

  private void wrote(@Nullable Throwable failure, CompletableFuture<Void> written) {
    if (failure == null) {
      written.complete(null);
    } else {
      close(describe(failure));
      written.completeExceptionally(lost.join());
    }
  }

  private void writeQueued() {
    List<Runnable> writes = List.copyOf(writesBeforeConnecting);
    writesBeforeConnecting.clear();
    writes.forEach(Runnable::run);
  }

  static String describe(Throwable failure) {
    return switch (failure) {
      case UnknownHostException _ -> "the host is unknown";
      case ConnectException _ -> "it does not accept connections";
      case DecoderException wrapped when wrapped.getCause() instanceof SSLException cause ->
          describe(cause);
      case SSLException _ ->
          "TLS failed; all processes need the same secret, and under tls_authority each needs a certificate from it for its host";
      case IOException _ -> "the connection was broken";
      case CorruptedFrameException _ -> String.valueOf(failure.getMessage());
      default -> WeftException.from(failure).getMessage();
    };
  }

  private final class Handler extends SimpleChannelInboundHandler<Frame> {
    @Override
    public void channelActive(ChannelHandlerContext context) {
      channel = context.channel();
      InetAddress here = ((InetSocketAddress) channel.localAddress()).getAddress();
      InetAddress there = ((InetSocketAddress) channel.remoteAddress()).getAddress();
      distant = !there.isLoopbackAddress() && !there.equals(here);
      if (lost.isDone()) {
        var _ = context.close();
      }
      writeQueued();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Frame frame) {
      if (peer != null) {
        listener.received(Connection.this, frame);
      } else if (frame.kind() == Frame.Kind.HELLO) {
        peer = MessageCodec.unpack(frame.body(), NodeAddress.class);
      } else {
        throw new CorruptedFrameException("it does not speak Weft's protocol");
      }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof IdleStateEvent idle) {
        if (idle.state() == IdleState.READER_IDLE) {
          close("it has been silent for " + Network.MOST_SILENT_SECONDS + " s");
        } else if (peer != null) {
          var _ = send(Frame.Kind.HEARTBEAT);
        }
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      String reason = describe(failure);
      LOG.info("Closing the connection with {}: {}", context.channel().remoteAddress(), reason);
      close(reason);
      // What has been read after a bad frame must not be taken for frames.
      var _ = context.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      close("the connection was closed");
    }
  }
}
