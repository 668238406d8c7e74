package dev.weft.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.weft.ckbridge.EngineErrors;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Separates the rows of an HTTP response from the error text that may end it. */
final class AnswerBytes {
  /** How many of the last bytes are held back, to be searched for an error. */
  private static final int HELD_BYTES = 64 << 10;

  private final Consumer<byte[]> output;
  private byte[] held = new byte[0];
  private int status;
  private String tag = "";

  AnswerBytes(Consumer<byte[]> output) {
    this.output = output;
  }

  synchronized void begin(HttpResponse.ResponseInfo head) {
    status = head.statusCode();
    tag = head.headers().firstValue("X-ClickHouse-Exception-Tag").orElse("");
  }

  synchronized boolean hasBegun() {
    return status != 0;
  }

  synchronized void add(byte[] part) {
    held = Bytes.concat(held, part);
    if (status == 200 && held.length > 2 * HELD_BYTES) {
      output.accept(Arrays.copyOf(held, held.length - HELD_BYTES));
      held = Arrays.copyOfRange(held, held.length - HELD_BYTES, held.length);
    }
  }

  /** Passes on the last rows, and throws the error if there is one. */
  synchronized void end() {
    if (hasBegun() && status != 200) {
      throw EngineErrors.parse("HTTP " + status + ": " + new String(held, UTF_8));
    }
    int error =
        tag.isEmpty() ? -1 : Bytes.indexOf(held, ("\r\n__exception__\r\n" + tag).getBytes(UTF_8));
    if (error < 0) {
      output.accept(held);
    } else {
      // The last row may have been cut short.
      byte[] rows = Arrays.copyOf(held, error);
      output.accept(Arrays.copyOf(rows, Bytes.lastIndexOf(rows, (byte) '\n') + 1));
      String trailer = new String(held, error, held.length - error, UTF_8);
      throw EngineErrors.parse(trailer.replaceFirst("(?s)\n\\d+ " + Pattern.quote(tag) + ".*", ""));
    }
  }
}
