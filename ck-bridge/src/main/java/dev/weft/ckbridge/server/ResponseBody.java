package dev.weft.ckbridge.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.clickhouse.client.api.query.QueryResponse;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.plan.message.ReadCounts;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A result's bytes. Once the status line has gone out, ClickHouse reports an error by writing it
 * after the data and breaking the connection, so the last bytes are kept to be searched for one.
 */
final class ResponseBody extends InputStream {
  /** ClickHouse cuts such a report to 16 KiB. */
  private static final int TAIL_BYTES = 20 << 10;

  private static final Pattern REPORT =
      Pattern.compile("(?s)__exception__\r\n(\\w+)\r\n(.*)\n\\d+ \\1\r\n__exception__");

  private final QueryResponse response;
  private final InputStream body;
  private final byte[] tail = new byte[TAIL_BYTES];
  private boolean ended;

  ResponseBody(QueryResponse response) {
    this.response = response;
    body = response.getInputStream();
  }

  ReadCounts counts() {
    return new ReadCounts(response.getReadRows(), response.getReadBytes());
  }

  /** Whether the server has no more to send. */
  boolean ended() {
    return ended;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) {
    try {
      int count = body.read(bytes, offset, length);
      ended = count < 0;
      int kept = Math.clamp(count, 0, TAIL_BYTES);
      System.arraycopy(tail, kept, tail, 0, TAIL_BYTES - kept);
      if (kept > 0) {
        System.arraycopy(bytes, offset + count - kept, tail, TAIL_BYTES - kept, kept);
      }
      return count;
    } catch (IOException | RuntimeException broken) {
      ended = true;
      throw reported().orElseGet(() -> ServerErrors.translate(broken));
    }
  }

  /**
   * Returns the server's error, if the undecodable bytes were its error report; otherwise the given
   * error.
   */
  WeftException explain(WeftException undecodable) {
    try {
      if (!ended) {
        readNBytes(TAIL_BYTES);
      }
      return reported().orElse(undecodable);
    } catch (WeftException failure) {
      return failure;
    } catch (IOException _) {
      return undecodable;
    }
  }

  private Optional<WeftException> reported() {
    return REPORT
        .matcher(new String(tail, UTF_8))
        .results()
        .findFirst()
        .map(report -> EngineErrors.parse(report.group(2)));
  }

  @Override
  public void close() {
    try {
      response.close();
    } catch (Exception _) {
      // Closing reads the rest, which is broken if the query was killed. Nobody wants it.
    }
  }
}
