package dev.weft.initiator.insert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.TextBuffer;
import dev.weft.sql.RawBytes;
import dev.weft.sql.tree.LoadedFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Cuts the file of a LOAD DATA into lines and fields, by MySQL's rules. For one thread. */
final class LoadedLines {
  private static final int LONGEST_FIELD = 64 << 20;
  private static final int NONE = -2;
  private static final int END = -1;
  private static final byte[] NULL = "NULL".getBytes(UTF_8);

  private final InputStream input;
  private final byte[] fieldEnd;
  private final byte[] lineStart;
  private final byte[] lineEnd;
  private final int quote;
  private final int escape;
  private final byte[] buffer;
  private int position;
  private int filled;
  private final TextBuffer field = new TextBuffer();
  private boolean isNull;
  private boolean inLine;

  LoadedLines(LoadedFile file, InputStream input) {
    this.input = input;
    fieldEnd = RawBytes.encode(file.fieldEnd());
    lineStart = RawBytes.encode(file.lineStart());
    lineEnd = RawBytes.encode(file.lineEnd());
    quote = single(file.quote());
    // A quote that is its own escape is only ever doubled.
    escape = file.escape().equals(file.quote()) ? NONE : single(file.escape());
    buffer = new byte[(1 << 16) + fieldEnd.length + lineStart.length + lineEnd.length];
  }

  private static int single(String text) {
    return text.isEmpty() ? NONE : Byte.toUnsignedInt(RawBytes.encode(text)[0]);
  }

  /** As in MySQL, quotes do not count in a line that is skipped. */
  void skipLines(long count) throws IOException {
    for (long left = count; left > 0 && has(1); ) {
      if (accept(lineEnd)) {
        left--;
      } else if (next() == escape) {
        var _ = next();
      }
    }
  }

  /** Goes to the next line, once all fields of this one are taken. False at the file's end. */
  boolean nextLine() throws IOException {
    while (has(1) && !accept(lineStart)) {
      position++;
    }
    inLine = has(1);
    return inLine;
  }

  /** Reads the line's next field, if it has one. */
  boolean nextField() throws IOException {
    if (!inLine) {
      return false;
    }
    field.clear();
    boolean quoted = has(1) && Byte.toUnsignedInt(buffer[position]) == quote;
    position += quoted ? 1 : 0;
    boolean escapedN = false;
    while (quoted || !acceptEnd()) {
      int next = next();
      if (next == END) {
        throw new WeftException(ErrorCode.CANNOT_PARSE_QUOTED_STRING, "a quote is never closed");
      }
      if (next == escape && has(1)) {
        next = next();
        escapedN |= next == 'N';
        int known = "0bnrtZ".indexOf(next);
        next = known < 0 ? next : "\0\b\n\r\t\032".charAt(known);
      } else if (quoted && next == quote) {
        if (has(1) && Byte.toUnsignedInt(buffer[position]) == quote) {
          position++;
        } else if (acceptEnd()) {
          break;
        }
      }
      if (field.length() == LONGEST_FIELD) {
        throw new WeftException(
            ErrorCode.LIMIT_EXCEEDED, "a field may take up to 64 MiB; check the separators");
      }
      field.appendByte(next);
    }
    isNull =
        (escapedN && field.length() == 1)
            || (!quoted
                && quote != NONE
                && Arrays.equals(field.array(), 0, field.length(), NULL, 0, NULL.length));
    return true;
  }

  /** The field's bytes, until the next is read. */
  TextBuffer field() {
    return field;
  }

  boolean isNull() {
    return isNull;
  }

  /** Whether the line has no further field. It may end in a separator of fields. */
  boolean endLine() throws IOException {
    return !inLine || (nextField() && field.length() == 0 && !inLine);
  }

  private boolean acceptEnd() throws IOException {
    inLine = has(1) && !accept(lineEnd);
    return !inLine || accept(fieldEnd);
  }

  private boolean accept(byte[] separator) throws IOException {
    boolean found =
        separator.length == 0
            || (has(separator.length)
                && buffer[position] == separator[0]
                && Arrays.equals(
                    buffer, position, position + separator.length, separator, 0, separator.length));
    position += found ? separator.length : 0;
    return found;
  }

  private int next() throws IOException {
    return has(1) ? Byte.toUnsignedInt(buffer[position++]) : END;
  }

  private boolean has(int bytes) throws IOException {
    if (filled - position < bytes) {
      System.arraycopy(buffer, position, buffer, 0, filled - position);
      filled -= position;
      position = 0;
      filled += input.readNBytes(buffer, filled, buffer.length - filled);
    }
    return filled - position >= bytes;
  }
}
