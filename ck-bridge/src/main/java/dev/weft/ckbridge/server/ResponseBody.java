package dev.weft.ckbridge.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.plan.message.ReadCounts;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpStatus;

/**
 * A result's bytes. Once the status line has gone out, ClickHouse reports an error by writing it
 * after the data, so the last bytes are kept to be searched for one.
 */
final class ResponseBody extends InputStream {
  /** ClickHouse cuts such a report to 16 KiB. */
  private static final int TAIL_BYTES = 20 << 10;

  private static final Pattern TAGGED_REPORT =
      Pattern.compile("(?s)__exception__\r\n(\\w+)\r\n(.*)\n\\d+ \\1\r\n__exception__");

  /** Before 25.11 a report has no tag, and before 24.11 the body even ends properly after it. */
  private static final Pattern BARE_REPORT =
      Pattern.compile("(?s).*(Code: \\d+(\\.|, e\\.displayText\\(\\) =) DB::\\w*Exception: .*)\n");

  private static final Pattern COUNTER = Pattern.compile("\"(\\w+)\":\"(\\d{1,18})\"");

  private final HttpPost request;
  private final ClassicHttpResponse response;
  private final InputStream body;
  private final Map<String, Long> summary = new HashMap<>();
  private final byte[] tail = new byte[TAIL_BYTES];
  private int tailStart = TAIL_BYTES;
  private volatile boolean ended;

  /**
   * Throws the server's error, if the status is one, and first tells the listener what the
   * statement had read.
   */
  ResponseBody(HttpPost request, ClassicHttpResponse response, Consumer<ReadCounts> onError)
      throws IOException {
    this.request = request;
    this.response = response;
    Header header = response.getLastHeader("X-ClickHouse-Summary");
    COUNTER
        .matcher(header == null ? "" : header.getValue())
        .results()
        .forEach(counter -> summary.put(counter.group(1), Long.parseLong(counter.group(2))));
    body =
        response.getEntity() == null
            ? InputStream.nullInputStream()
            : response.getEntity().getContent();
    if (response.getCode() != HttpStatus.SC_OK
        || response.containsHeader("X-ClickHouse-Exception-Code")) {
      onError.accept(counts());
      try {
        String text = new String(readNBytes(TAIL_BYTES), UTF_8);
        throw text.contains("Code: ")
            ? EngineErrors.parse(text)
            : new WeftException(
                ErrorCode.NETWORK_ERROR,
                "The answer has the status " + response.getCode() + ", and is not ClickHouse's");
      } finally {
        close();
      }
    }
  }

  static WeftException exchangeFailed(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .filter(WeftException.class::isInstance)
        .map(WeftException.class::cast)
        .findFirst()
        .orElseGet(
            () ->
                new WeftException(
                    ErrorCode.NETWORK_ERROR,
                    "The exchange with ClickHouse failed: "
                        + Throwables.getRootCause(failure).getMessage(),
                    failure));
  }

  /** What the server had read when it began to answer. */
  ReadCounts counts() {
    return new ReadCounts(
        summary.getOrDefault("read_rows", 0L), summary.getOrDefault("read_bytes", 0L));
  }

  /**
   * What the server reads for a statement that runs to its end. It holds back only the first bytes
   * of a result, and reports nothing after them. So for a longer result these are the rows that it
   * had selected, and bytes in proportion.
   */
  ReadCounts countsAtEnd() {
    ReadCounts early = counts();
    long selected = summary.getOrDefault("total_rows_to_read", 0L);
    // A server counts the result's rows only once the statement has ended.
    boolean unfinished = summary.getOrDefault("result_rows", -1L) == 0 && tailStart < TAIL_BYTES;
    return unfinished && early.rows() > 0 && selected > early.rows()
        ? new ReadCounts(selected, (long) ((double) early.bytes() / early.rows() * selected))
        : early;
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
      if (kept > 0) {
        System.arraycopy(tail, kept, tail, 0, TAIL_BYTES - kept);
        System.arraycopy(bytes, offset + count - kept, tail, TAIL_BYTES - kept, kept);
        tailStart = Math.max(0, tailStart - kept);
      }
      return count;
    } catch (IOException | RuntimeException broken) {
      ended = true;
      throw reported().orElseGet(() -> exchangeFailed(broken));
    }
  }

  /** Reads the answer to a statement that has no result. */
  void requireSuccess() throws IOException {
    try {
      transferTo(OutputStream.nullOutputStream());
      Optional<WeftException> failure = reported();
      if (failure.isPresent()) {
        throw failure.get();
      }
    } finally {
      close();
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
    String text = new String(tail, tailStart, TAIL_BYTES - tailStart, UTF_8);
    Matcher tagged = TAGGED_REPORT.matcher(text);
    Matcher bare = BARE_REPORT.matcher(text);
    return Optional.ofNullable(
            tagged.find() ? tagged.group(2) : ended && bare.matches() ? bare.group(1) : null)
        .map(EngineErrors::parse);
  }

  @Override
  public void close() {
    if (!ended) {
      // Closing would read the rest.
      request.cancel();
    }
    try {
      response.close();
    } catch (IOException _) {
      // The rest is broken, and nobody wants it.
    }
  }
}
