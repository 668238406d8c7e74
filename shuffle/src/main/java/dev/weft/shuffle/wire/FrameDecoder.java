package dev.weft.shuffle.wire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.CorruptedFrameException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies each frame straight from the socket's buffers to an array of its own. Netty's decoders
 * would gather it first, and a block waiting in an exchange would then pin a pooled buffer.
 */
public final class FrameDecoder extends SimpleChannelInboundHandler<ByteBuf> {
  /** A stray client, such as a browser, must not be able to ask for a large allocation. */
  private static final int MOST_BYTES_OF_FIRST = 4096;

  /**
   * The most that is allocated before a body arrives. Most blocks fit; a longer body's array grows
   * as its bytes come, whatever length it claims.
   */
  private static final int MOST_BYTES_AHEAD = 4 << 20;

  private static final List<Frame.Kind> KINDS = List.of(Frame.Kind.values());

  private final ByteBuffer header = ByteBuffer.allocate(Frame.HEADER_BYTES);
  private int mostBytes;
  private @Nullable Frame partial;
  private int length;

  public FrameDecoder(boolean peerKnown) {
    mostBytes = peerKnown ? Frame.MOST_BYTES : MOST_BYTES_OF_FIRST;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    while (bytes.isReadable() && context.channel().isOpen()) {
      if (partial == null && fill(header, bytes)) {
        partial = start();
      }
      Frame frame = partial;
      if (frame == null || !fill(frame.body(), bytes)) {
        return;
      }
      ByteBuffer body = frame.body().flip();
      if (body.limit() < length) {
        partial =
            new Frame(
                frame.kind(), ByteBuffer.allocate(Math.min(length, 4 * body.limit())).put(body));
      } else if (frame.hasItsLayout()) {
        partial = null;
        mostBytes = Frame.MOST_BYTES;
        context.fireChannelRead(frame);
      } else {
        throw new CorruptedFrameException("it sent a damaged frame of the kind " + frame.kind());
      }
    }
  }

  private Frame start() {
    length = header.getInt(0);
    int kind = header.get(Integer.BYTES);
    header.clear();
    if (length < 0 || length > mostBytes || kind < 0 || kind >= KINDS.size()) {
      throw new CorruptedFrameException("it does not speak Weft's protocol");
    }
    return new Frame(KINDS.get(kind), ByteBuffer.allocate(Math.min(length, MOST_BYTES_AHEAD)));
  }

  private static boolean fill(ByteBuffer target, ByteBuf source) {
    int count = Math.min(target.remaining(), source.readableBytes());
    source.readBytes(target.array(), target.arrayOffset() + target.position(), count);
    return !target.position(target.position() + count).hasRemaining();
  }
}
