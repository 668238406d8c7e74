package dev.weft.protocols.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.Scripts;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A request's SQL, apart from any INSERT data that follows it.
 *
 * @param data null unless the statement is an INSERT with VALUES or a FORMAT, or {@link #isUnread}
 */
record RequestText(String sql, @Nullable InputStream data) {
  private static final int FIRST_READ = 4096;

  /** Whether the data is the whole request, which Weft cannot take for SQL. */
  boolean isUnread() {
    return sql.isEmpty() && data != null;
  }

  /**
   * Reads the URL's query and then the body, but of an INSERT's data only the beginning.
   *
   * @param relayed whether a text that is too long or not UTF-8 is left to an attached server, as
   *     is an INSERT INTO FUNCTION with binary data
   */
  static RequestText read(byte[] urlQuery, InputStream body, Dialect dialect, boolean relayed)
      throws IOException {
    ByteArrayOutputStream taken = new ByteArrayOutputStream();
    taken.writeBytes(urlQuery);
    for (int wanted = FIRST_READ;
        ;
        wanted = Math.min(4 * wanted, Scripts.LONGEST_SQL + 1 - taken.size())) {
      byte[] more = body.readNBytes(wanted);
      boolean joins = urlQuery.length > 0 && taken.size() == urlQuery.length && more.length > 0;
      if (joins && urlQuery[urlQuery.length - 1] != '\n') {
        taken.write('\n');
      }
      taken.writeBytes(more);
      byte[] bytes = taken.toByteArray();
      boolean whole = more.length < wanted;
      boolean lastTry = whole || bytes.length > Scripts.LONGEST_SQL;
      try {
        int start = dataStart(new String(bytes, UTF_8), whole, lastTry, dialect);
        if (start >= 0) {
          // A malformed byte in the head would move this offset, but decoding refuses it.
          int length = Math.min(start, bytes.length);
          return new RequestText(
              Scripts.decode(ByteBuffer.wrap(bytes, 0, length)), from(length, bytes, body));
        }
        if (lastTry) {
          return new RequestText(Scripts.decode(ByteBuffer.wrap(bytes)), null);
        }
      } catch (WeftException unreadable) {
        if (!relayed) {
          throw unreadable;
        }
        return new RequestText("", from(0, bytes, body));
      }
    }
  }

  private static InputStream from(int offset, byte[] taken, InputStream rest) {
    return new SequenceInputStream(
        new ByteArrayInputStream(taken, offset, taken.length - offset), rest);
  }

  /** The offset in bytes of an INSERT's data, or -1 if this much of the text shows none. */
  private static int dataStart(String text, boolean whole, boolean lastTry, Dialect dialect) {
    try {
      return Parser.insertHead(text, dialect)
          .filter(head -> head.hasData() && (whole || head.dataStart() < text.length()))
          .map(head -> text.substring(0, head.dataStart()).getBytes(UTF_8).length)
          .orElse(-1);
    } catch (WeftException failure) {
      // Until the last try, the cause may be the place where the text was cut.
      if (lastTry && !whole) {
        throw new WeftException(
            failure.code(), failure.getMessage() + ", within the 16 MiB that SQL is limited to");
      }
      // A whole text is refused where it is classified, unless ClickHouse takes it.
      if (lastTry && text.indexOf('\uFFFD') >= 0) {
        throw failure;
      }
      return -1;
    }
  }
}
