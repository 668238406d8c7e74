package dev.weft.shuffle.wire;

import dev.weft.plan.trust.Trust;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.CorruptedFrameException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Mutual challenge-response authentication: both ends of a connection prove that they hold the
 * cluster's secret. Later handlers see the connection only after that.
 *
 * <pre>
 * caller                          called
 *   challenge: 32   --------->
 *                   <---------    challenge: 32
 *   proof: 32       --------->
 *                   <---------    proof: 32
 * </pre>
 *
 * A proof covers its sender's role and both challenges, so it is of no use in any other place.
 */
final class SecretProof extends ByteToMessageDecoder {
  private static final int BYTES = 32;
  private static final int PATIENCE_SECONDS = 30;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Trust trust;
  private final boolean calling;
  private final byte[] own = new byte[BYTES];
  private byte @Nullable [] other;

  SecretProof(Trust trust, boolean calling) {
    this.trust = trust;
    this.calling = calling;
    RANDOM.nextBytes(own);
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    if (calling) {
      send(context, own);
    }
    Runnable late =
        () -> {
          if (!context.isRemoved()) {
            refuse(context, "it did not prove in time that it holds the cluster's secret");
          }
        };
    Future<?> timer = context.executor().schedule(late, PATIENCE_SECONDS, TimeUnit.SECONDS);
    var _ = context.channel().closeFuture().addListener(_ -> timer.cancel(false));
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> output) {
    if (input.readableBytes() < BYTES || !context.channel().isOpen()) {
      return;
    }
    byte[] received = ByteBufUtil.getBytes(input.readSlice(BYTES));
    if (other == null) {
      other = received;
      send(context, calling ? proof(true, own, received) : own);
    } else if (MessageDigest.isEqual(received, proof(!calling, other, own))) {
      if (!calling) {
        send(context, proof(false, own, other));
      }
      context.fireChannelActive();
      context.pipeline().remove(this);
    } else {
      // An invalid proof of zeros, so that the caller too can report the cause.
      send(context, new byte[BYTES]);
      refuse(context, "it does not hold the same secret; all processes need one secret_file");
    }
  }

  private byte[] proof(boolean ofCaller, byte[] sender, byte[] receiver) {
    return trust.derive(ofCaller ? "caller" : "called", sender, receiver).asBytes();
  }

  private static void send(ChannelHandlerContext context, byte[] bytes) {
    var _ = context.writeAndFlush(Unpooled.wrappedBuffer(bytes));
  }

  private static void refuse(ChannelHandlerContext context, String reason) {
    context.fireExceptionCaught(new CorruptedFrameException(reason));
  }
}
