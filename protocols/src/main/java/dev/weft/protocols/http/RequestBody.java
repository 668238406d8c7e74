package dev.weft.protocols.http;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.initiator.session.Execution;
import dev.weft.protocols.port.ClientChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;

/** A request's body, as it arrives. A truncated one throws; it never just ends. */
final class RequestBody {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final ClientChannel<RequestPart> channel;
  private ByteBuffer unread = ByteBuffer.allocate(0);
  private boolean awaitsContinue;
  private boolean ended;
  private boolean broken;

  RequestBody(ClientChannel<RequestPart> channel, HttpRequest request) {
    this.channel = channel;
    this.awaitsContinue = HttpUtil.is100ContinueExpected(request);
  }

  InputStream open(Execution execution) {
    return new InputStream() {
      @Override
      public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] target, int from, int length) {
        return take(target, from, length, execution);
      }
    };
  }

  private synchronized int take(byte[] target, int from, int length, Execution execution) {
    if (awaitsContinue) {
      awaitsContinue = false;
      channel.send(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
    }
    while (length > 0 && !unread.hasRemaining()) {
      if (ended) {
        return -1;
      }
      if (broken || !execution.await(this::receive)) {
        throw new WeftException(ErrorCode.NETWORK_ERROR, "The request's body was cut short");
      }
    }
    int count = Math.min(length, unread.remaining());
    unread.get(target, from, count);
    return count;
  }

  /**
   * Skips what is left, since closing on unread bytes could cost the client the answer.
   *
   * @return whether another request may follow
   */
  synchronized boolean skipRest() throws InterruptedException {
    boolean intact = !awaitsContinue && !broken;
    while (intact && !ended) {
      intact = receive();
    }
    return intact;
  }

  private boolean receive() throws InterruptedException {
    if (channel.receive(PATIENCE) instanceof RequestPart.Content(byte[] bytes, boolean last)) {
      unread = ByteBuffer.wrap(bytes);
      ended = last;
    } else {
      broken = true;
    }
    return !broken;
  }
}
