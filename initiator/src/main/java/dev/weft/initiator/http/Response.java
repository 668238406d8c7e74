package dev.weft.initiator.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.initiator.port.ClientChannel;
import dev.weft.initiator.session.Execution;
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
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * One answer. Its beginning is held back, so that an early failure still gets an error's status.
 * After that a failure gets ClickHouse's trailer, and the connection closes without the last chunk.
 */
final class Response {
  private static final String PLAIN_TEXT = "text/plain; charset=UTF-8";
  private static final int CHUNK_BYTES = 128 << 10;

  private final ClientChannel<RequestPart> channel;
  private final HttpVersion version;
  private final HttpHeaders headers = new DefaultHttpHeaders();
  private final String exceptionTag =
      HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  private ByteBuf unsent = Unpooled.buffer();
  private @Nullable GZIPOutputStream gzip;
  private boolean begun;
  private boolean keepAlive;

  Response(ClientChannel<RequestPart> channel, HttpVersion version, boolean keepAlive) {
    this.channel = channel;
    this.version = version;
    this.keepAlive = keepAlive;
    headers.set(HttpHeaderNames.CONTENT_TYPE, PLAIN_TEXT);
  }

  HttpHeaders headers() {
    return headers;
  }

  boolean keepsAlive() {
    return keepAlive;
  }

  /** Opens the body, of which the first {@code heldBytes} are held back. */
  OutputStream body(int heldBytes, boolean compressed, Execution execution) throws IOException {
    OutputStream chunks =
        new OutputStream() {
          @Override
          public void write(int value) {
            unsent.writeByte(value);
          }

          @Override
          public void write(byte[] bytes, int from, int length) {
            unsent.writeBytes(bytes, from, length);
          }
        };
    gzip = compressed ? new GZIPOutputStream(chunks, CHUNK_BYTES) : null;
    OutputStream encoder = gzip == null ? chunks : gzip;
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int from, int length) throws IOException {
        execution.check();
        encoder.write(bytes, from, length);
        if (unsent.readableBytes() >= (begun ? CHUNK_BYTES : heldBytes)) {
          channel.awaitRoom(execution);
          sendChunk();
        }
      }
    };
  }

  void finish() throws IOException {
    if (gzip != null) {
      gzip.close();
      headers.set(HttpHeaderNames.CONTENT_ENCODING, "gzip");
    }
    if (begun) {
      channel.send(new DefaultLastHttpContent(unsent));
    } else {
      sendWhole(HttpResponseStatus.OK, unsent);
    }
  }

  void finish(HttpResponseStatus status, String text) {
    headers.set(HttpHeaderNames.CONTENT_TYPE, PLAIN_TEXT);
    sendWhole(status, Unpooled.copiedBuffer(text, UTF_8));
  }

  void fail(WeftException failure) {
    String text =
        "Code: %d. DB::Exception: %s. (%s)\n"
            .formatted(failure.clickHouseNumber(), failure.getMessage(), failure.clickHouseName());
    if (!begun) {
      headers.set("X-ClickHouse-Exception-Code", failure.clickHouseNumber());
      finish(status(failure.code()), text);
      return;
    }
    keepAlive = false;
    byte[] trailer =
        ("\r\n__exception__\r\n"
                + exceptionTag
                + "\r\n"
                + text
                + text.getBytes(UTF_8).length
                + " "
                + exceptionTag
                + "\r\n__exception__\r\n")
            .getBytes(UTF_8);
    if (gzip == null) {
      unsent.writeBytes(trailer);
    } else {
      try (OutputStream compressed = gzip) {
        compressed.write(trailer);
      } catch (IOException impossible) {
        throw new UncheckedIOException(impossible);
      }
    }
    sendChunk();
  }

  private void sendWhole(HttpResponseStatus status, ByteBuf body) {
    HttpResponse response = new DefaultFullHttpResponse(version, status, body);
    HttpUtil.setContentLength(response, body.readableBytes());
    sendHead(response);
  }

  private void sendChunk() {
    if (!begun) {
      begun = true;
      boolean chunked = version.equals(HttpVersion.HTTP_1_1);
      keepAlive &= chunked;
      HttpResponse response = new DefaultHttpResponse(version, HttpResponseStatus.OK);
      HttpUtil.setTransferEncodingChunked(response, chunked);
      response.headers().set("X-ClickHouse-Exception-Tag", exceptionTag);
      if (gzip != null) {
        headers.set(HttpHeaderNames.CONTENT_ENCODING, "gzip");
      }
      sendHead(response);
    }
    channel.send(new DefaultHttpContent(unsent));
    unsent = Unpooled.buffer();
  }

  private void sendHead(HttpResponse response) {
    response.headers().add(headers);
    HttpUtil.setKeepAlive(response, keepAlive);
    if (keepAlive) {
      response.headers().set("Keep-Alive", "timeout=" + HttpProtocol.KEEP_ALIVE.toSeconds());
    }
    channel.send(response);
  }

  private static HttpResponseStatus status(ErrorCode code) {
    return switch (code) {
      case SYNTAX_ERROR,
          BAD_ARGUMENTS,
          TYPE_MISMATCH,
          CANNOT_PARSE_TEXT,
          CANNOT_PARSE_QUOTED_STRING,
          CANNOT_PARSE_INPUT_ASSERTION_FAILED,
          INCORRECT_DATA,
          VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
          CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
          LIMIT_EXCEEDED ->
          HttpResponseStatus.BAD_REQUEST;
      case UNKNOWN_DATABASE,
          UNKNOWN_TABLE,
          UNKNOWN_IDENTIFIER,
          UNKNOWN_FUNCTION,
          UNKNOWN_TYPE,
          UNKNOWN_SETTING,
          UNKNOWN_FORMAT ->
          HttpResponseStatus.NOT_FOUND;
      case AUTHENTICATION_FAILED, READONLY -> HttpResponseStatus.FORBIDDEN;
      case NOT_IMPLEMENTED -> HttpResponseStatus.NOT_IMPLEMENTED;
      case TIMEOUT_EXCEEDED -> HttpResponseStatus.REQUEST_TIMEOUT;
      case TOO_MANY_SIMULTANEOUS_QUERIES -> HttpResponseStatus.SERVICE_UNAVAILABLE;
      default -> HttpResponseStatus.INTERNAL_SERVER_ERROR;
    };
  }
}
