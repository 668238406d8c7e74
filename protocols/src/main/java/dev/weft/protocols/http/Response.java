package dev.weft.protocols.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.CompressedFrames;
import dev.weft.initiator.session.Execution;
import dev.weft.protocols.console.Page;
import dev.weft.protocols.port.ClientChannel;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One HTTP response. Its beginning is buffered, so that an early failure still gets an error's
 * status. After that a failure gets ClickHouse's trailer, and the connection closes without the
 * last chunk.
 */
final class Response {
  private static final String PLAIN_TEXT = "text/plain; charset=UTF-8";
  private static final int CHUNK_BYTES = 128 << 10;

  private final ClientChannel<RequestPart> channel;
  private final HttpVersion version;
  private final HttpHeaders headers = new DefaultHttpHeaders();
  private final HttpHeaders trailers = new DefaultHttpHeaders();
  private final String exceptionTag =
      HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  private HttpResponseStatus status = HttpResponseStatus.OK;
  private ByteBuf unsent = Unpooled.buffer();

  /** The compressors that the body passes on its way to {@link #unsent}, outermost first. */
  private final List<OutputStream> encoders = new ArrayList<>();

  private boolean framed;
  private boolean toBrowser;
  private boolean relayed;
  private boolean begun;
  private boolean keepAlive;

  // Another thread reports progress, so these two are guarded by the response's lock.
  private boolean statusSent;
  private boolean headSent;

  Response(ClientChannel<RequestPart> channel, HttpVersion version, boolean keepAlive) {
    this.channel = channel;
    this.version = version;
    this.keepAlive = keepAlive;
    headers.set(HttpHeaderNames.CONTENT_TYPE, PLAIN_TEXT);
  }

  HttpHeaders headers() {
    return headers;
  }

  /** Sets a header or, if those have been sent, a trailer. */
  void revise(String name, String value) {
    (begun ? trailers : headers).set(name, value);
  }

  void closeAfterwards() {
    keepAlive = false;
  }

  boolean keepsAlive() {
    return keepAlive;
  }

  /** Has a time-out answered with 504, since a browser sends a request again that got 408. */
  void avoidResending() {
    toBrowser = true;
  }

  /** Has the body, and an error's too, compressed in ClickHouse's own way. */
  void frame() {
    framed = true;
  }

  /**
   * Sends a header ahead of the others, which keeps proxies from giving up on a long query. As with
   * ClickHouse, the status is then 200 whatever follows.
   */
  synchronized void progress(String json) {
    if (!headSent) {
      sendText(
          (statusSent ? "" : version + " " + HttpResponseStatus.OK + "\r\n")
              + "X-ClickHouse-Progress: "
              + json
              + "\r\n");
      statusSent = true;
    }
  }

  /** Opens the body, of which the first {@code heldBytes} are held back. */
  OutputStream body(int heldBytes, Optional<ContentCoding> coding, Execution execution)
      throws IOException {
    encoders.add(collector());
    if (coding.isPresent()) {
      headers.set(HttpHeaderNames.CONTENT_ENCODING, coding.get().token());
      encoders.addFirst(coding.get().encode(encoders.getFirst()));
    }
    if (framed) {
      encoders.addFirst(CompressedFrames.compressing(encoders.getFirst()));
    }
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int from, int length) throws IOException {
        execution.check();
        encoders.getFirst().write(bytes, from, length);
        if (unsent.readableBytes() >= (begun ? CHUNK_BYTES : heldBytes)) {
          channel.awaitRoom(execution);
          sendChunk();
        }
      }
    };
  }

  /** Opens the body of a server's own answer, which is in its final form. */
  OutputStream relayed(HttpResponseStatus theirs, HttpHeaders theirHeaders, Execution execution)
      throws IOException {
    status = theirs;
    headers.set(theirHeaders);
    framed = false;
    relayed = true;
    return body(CHUNK_BYTES, Optional.empty(), execution);
  }

  void finish() throws IOException {
    closeEncoders();
    if (begun) {
      channel.send(new DefaultLastHttpContent(unsent, trailers));
    } else {
      sendWhole(status, unsent);
    }
  }

  void finish(HttpResponseStatus outcome, String text) {
    headers.set(HttpHeaderNames.CONTENT_TYPE, PLAIN_TEXT).remove(HttpHeaderNames.CONTENT_ENCODING);
    unsent = Unpooled.buffer();
    encoders.clear();
    // Clients read a refused login as it is.
    encoders.add(
        framed
                && !Set.of(HttpResponseStatus.UNAUTHORIZED, HttpResponseStatus.FORBIDDEN)
                    .contains(outcome)
            ? CompressedFrames.compressing(collector())
            : collector());
    end(text);
    sendWhole(outcome, unsent);
  }

  void finish(Page page) {
    headers.set(HttpHeaderNames.CONTENT_TYPE, page.contentType());
    sendWhole(HttpResponseStatus.OK, Unpooled.wrappedBuffer(page.body()));
  }

  void fail(WeftException failure) {
    String text =
        "Code: %d. DB::Exception: %s. (%s)\n"
            .formatted(failure.clickHouseNumber(), failure.getMessage(), failure.clickHouseName());
    if (!begun && !(relayed && unsent.isReadable())) {
      headers.set("X-ClickHouse-Exception-Code", failure.clickHouseNumber());
      finish(Statuses.of(failure), text);
      return;
    }
    keepAlive = false;
    // A server has written its own trailer.
    if (!relayed) {
      end(
          "\r\n__exception__\r\n"
              + exceptionTag
              + "\r\n"
              + text
              + text.getBytes(UTF_8).length
              + " "
              + exceptionTag
              + "\r\n__exception__\r\n");
    }
    sendChunk();
  }

  private void end(String text) {
    try {
      encoders.getFirst().write(text.getBytes(UTF_8));
      closeEncoders();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  private void closeEncoders() throws IOException {
    for (OutputStream encoder : encoders) {
      encoder.close();
    }
  }

  private OutputStream collector() {
    return new OutputStream() {
      @Override
      public void write(int value) {
        unsent.writeByte(value);
      }

      @Override
      public void write(byte[] bytes, int from, int length) {
        unsent.writeBytes(bytes, from, length);
      }
    };
  }

  private void sendWhole(HttpResponseStatus outcome, ByteBuf body) {
    HttpResponse response = new DefaultFullHttpResponse(version, outcome, body);
    HttpUtil.setContentLength(response, body.readableBytes());
    sendHead(response);
  }

  private void sendChunk() {
    if (!begun) {
      begun = true;
      boolean chunked = version.equals(HttpVersion.HTTP_1_1);
      keepAlive &= chunked;
      HttpResponse response = new DefaultHttpResponse(version, status);
      HttpUtil.setTransferEncodingChunked(response, chunked);
      if (!relayed) {
        headers.set("X-ClickHouse-Exception-Tag", exceptionTag);
      }
      sendHead(response);
    }
    channel.send(new DefaultHttpContent(unsent));
    unsent = Unpooled.buffer();
  }

  private synchronized void sendHead(HttpResponse response) {
    headSent = true;
    if (toBrowser && response.status().equals(HttpResponseStatus.REQUEST_TIMEOUT)) {
      response.setStatus(HttpResponseStatus.GATEWAY_TIMEOUT);
    }
    response.headers().add(headers);
    HttpUtil.setKeepAlive(response, keepAlive);
    if (keepAlive) {
      response.headers().set("Keep-Alive", "timeout=" + HttpProtocol.KEEP_ALIVE.toSeconds());
    }
    if (statusSent) {
      // The codec's own status line becomes this header's value.
      sendText("X-Weft-Status: ");
    }
    channel.send(response);
  }

  private void sendText(String text) {
    channel.sendPast(HttpServerCodec.class, Unpooled.copiedBuffer(text, UTF_8));
  }
}
