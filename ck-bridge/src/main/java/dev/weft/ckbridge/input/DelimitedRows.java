package dev.weft.ckbridge.input;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Streams CSV or TSV without the padding that spreadsheets leave: blank lines, rows of only
 * separators, and separators after the last column. Each row ends in a line feed.
 *
 * <p>Bytes are copied to the output as they come. Those that may turn out to be padding are held
 * back, until a value or the end of the line decides.
 */
final class DelimitedRows extends InputStream {
  /** What becomes of a line that has a field for each column, and nothing in them. */
  enum EmptyRows {
    SKIPPED,
    /** CSV writes a row of empty strings with quotes. */
    KEPT_IF_QUOTED,
    /** In TSV, a row of empty strings looks just like a blank row. */
    AMBIGUOUS,
    KEPT
  }

  private enum Place {
    FIELD_START,
    IN_FIELD,
    IN_QUOTES,
    AFTER_QUOTE,
    AFTER_BACKSLASH
  }

  private static final int CHUNK_BYTES = 1 << 16;
  private static final int LONGEST_PADDING = 1 << 20;
  private static final int NOTHING = -1;
  private static final String TOTAL = "total";

  private final InputStream data;
  private final Layout layout;
  private final EmptyRows emptyRows;
  private final byte separator;
  private final boolean[] special = new boolean[256];
  private final byte[] input = new byte[CHUNK_BYTES];
  private byte[] output = new byte[CHUNK_BYTES + 1];
  private int given;
  private int size;

  /** Where the output that is held back begins. */
  private int held;

  private Place place = Place.FIELD_START;
  private byte quote;
  private boolean afterReturn;
  private boolean hasValue;
  private boolean hasQuotes;
  private boolean hasGap;

  /** How many letters of {@link #TOTAL} the line's first field has matched, or {@link #NOTHING}. */
  private int label;

  private boolean lastIsTotal;
  private long separators;
  private long rows;

  /** The bytes that have left the output, and those of all rows that have ended. */
  private long passed;

  private long wholeRows;
  private boolean ended;

  DelimitedRows(InputStream data, Layout layout, EmptyRows emptyRows) {
    this.data = data;
    this.layout = layout;
    this.emptyRows = emptyRows;
    separator = (byte) layout.syntax().separator();
    for (int each : new int[] {separator & 0xFF, '\r', '\n', '\\'}) {
      special[each] = true;
    }
  }

  @Override
  public int read() throws IOException {
    return fill() ? output[given++] & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, ready());
    System.arraycopy(output, given, target, offset, count);
    given += count;
    return count;
  }

  /** Whole rows from the start, until there are about as many rows or bytes as given. */
  byte[] sample(int mostRows, int mostBytes) throws IOException {
    ByteArrayOutputStream sample = new ByteArrayOutputStream();
    while ((wholeRows == 0 || (rows < mostRows && sample.size() < mostBytes)) && fill()) {
      sample.write(output, given, ready());
      given += ready();
    }
    return Arrays.copyOf(sample.toByteArray(), Math.toIntExact(wholeRows));
  }

  private int ready() {
    return (held == NOTHING ? size : held) - given;
  }

  private boolean fill() throws IOException {
    while (ready() == 0 && !ended) {
      System.arraycopy(output, given, output, 0, size - given);
      size -= given;
      passed += given;
      held = held == NOTHING ? NOTHING : 0;
      given = 0;
      if (size > LONGEST_PADDING) {
        throw failure("has more than 1 MiB of blanks and separators");
      }
      if (output.length <= size + CHUNK_BYTES) {
        output = Arrays.copyOf(output, 2 * (size + CHUNK_BYTES));
      }
      int count = data.read(input);
      if (count < 0) {
        endData();
      }
      for (int index = 0; index < count; index++) {
        index = copyPlain(index, count);
        if (index < count) {
          take(input[index]);
        }
      }
    }
    return ready() > 0;
  }

  /**
   * Copies a run of ordinary bytes inside a value, and returns the index of the next special one.
   */
  private int copyPlain(int from, int count) {
    int index = from;
    if (held == NOTHING && place == Place.IN_FIELD && (separators > 0 || label == NOTHING)) {
      while (index < count && !special[input[index] & 0xFF]) {
        output[size++] = input[index++];
      }
    } else if (held == NOTHING && place == Place.IN_QUOTES) {
      while (index < count && input[index] != quote) {
        output[size++] = input[index++];
      }
    }
    return index;
  }

  private void take(byte next) {
    boolean secondOfPair = afterReturn && next == '\n';
    afterReturn = false;
    if (place == Place.IN_QUOTES && next == quote) {
      place = Place.AFTER_QUOTE;
    } else if (place == Place.IN_QUOTES || (place == Place.AFTER_QUOTE && next == quote)) {
      value(Place.IN_QUOTES);
    } else if (place == Place.AFTER_BACKSLASH) {
      value(Place.IN_FIELD);
    } else if (next == '\n' || (next == '\r' && layout.returnEndsLine())) {
      afterReturn = next == '\r';
      if (!secondOfPair) {
        endLine();
      }
      return;
    } else if (next == separator) {
      endField();
      place = Place.FIELD_START;
      if (++separators == layout.width() && hasValue) {
        held = size;
      }
    } else if (next == ' ' || next == '\t' || next == '\r') {
      place = place == Place.FIELD_START ? place : Place.IN_FIELD;
    } else if (place == Place.FIELD_START && layout.syntax().quotes().indexOf(next) >= 0) {
      quote = next;
      hasQuotes = true;
      place = Place.IN_QUOTES;
    } else {
      if (separators == 0 && label != NOTHING) {
        boolean matches =
            label < TOTAL.length() && TOTAL.charAt(label) == Character.toLowerCase(next);
        label = matches ? label + 1 : NOTHING;
      }
      value(next == '\\' && layout.syntax().escapes() ? Place.AFTER_BACKSLASH : Place.IN_FIELD);
    }
    output[size++] = next;
  }

  private void value(Place next) {
    place = next;
    hasValue = true;
    held = NOTHING;
  }

  private void endField() {
    hasGap |= place == Place.FIELD_START && separators < layout.width();
  }

  private void endLine() {
    endField();
    boolean kept = hasValue || (separators + 1 == layout.width() && keepsEmptyRow());
    if (held != NOTHING && (hasValue || !kept)) {
      size = held;
    }
    if (kept) {
      output[size++] = '\n';
      rows++;
      lastIsTotal = label == TOTAL.length() && hasGap;
      wholeRows = passed + size;
    }
    held = size;
    place = Place.FIELD_START;
    separators = 0;
    hasValue = false;
    hasQuotes = false;
    hasGap = false;
    label = 0;
  }

  private boolean keepsEmptyRow() {
    return switch (emptyRows) {
      case SKIPPED -> false;
      case KEPT_IF_QUOTED -> hasQuotes;
      case KEPT -> true;
      case AMBIGUOUS ->
          throw failure(
              "is blank, which in TSV is also how a row of empty strings is written. Set input_format_tsv_skip_trailing_empty_lines to 1 to skip such rows, or to 0 to keep them");
    };
  }

  private void endData() {
    ended = true;
    if (place == Place.IN_QUOTES) {
      throw failure("opens a quote that is never closed");
    }
    if (place == Place.AFTER_BACKSLASH) {
      throw failure("ends in a backslash");
    }
    if (hasValue || size > held) {
      endLine();
    }
    if (lastIsTotal && rows > 2 && !layout.header().isEmpty() && emptyRows != EmptyRows.KEPT) {
      throw new WeftException(
          ErrorCode.INCORRECT_DATA,
          "The last row starts with Total and has empty fields, as a row of totals does. Remove it, or set "
              + layout.syntax().format().setting("skip_trailing_empty_lines")
              + " = 0 to read every line as a row");
    }
  }

  private WeftException failure(String problem) {
    return new WeftException(ErrorCode.INCORRECT_DATA, "Row " + (rows + 1) + " " + problem);
  }
}
