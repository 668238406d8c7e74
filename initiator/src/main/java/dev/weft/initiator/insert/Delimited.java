package dev.weft.initiator.insert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.catalog.TableColumn;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stops CSV and TSV that ClickHouse would misread in silence, and words its errors about them. */
final class Delimited {
  static final String QUOTES_ADVICE =
      "TSV has no quoting; to read quoted values, use a CSV format with a tab in format_csv_delimiter and input_format_csv_allow_whitespace_or_tab_as_delimiter = 1";

  private static final int LONGEST_HEADER = 1 << 20;

  /** In quotes, with a quote inside, and all of those doubled. */
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*+(?:\"\"[^\"]*+)++\"");

  /**
   * The reader's account of each field, which shows the types that it was told, not the table's.
   */
  private static final Pattern FIELDS = Pattern.compile("(?s)\\s*:\\s*\\nRow \\d+:\\n.*");

  private static final Pattern TOO_FEW = Pattern.compile("expected '[^']+' before: '\\\\[nr]");
  private static final Pattern TOO_MANY =
      Pattern.compile(
          "(Tab|Delimiter \\(.\\)) found where line feed is expected|Expected end of line");

  private Delimited() {}

  /**
   * The first line, which stays in the stream. It must end in a line feed, or else skipping it as a
   * header or a title would skip all rows with it.
   */
  static String firstLine(InsertContext context, InputFormat format, BufferedInputStream data)
      throws IOException {
    data.mark(LONGEST_HEADER + 2);
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    boolean quoted = false;
    int next = data.read();
    if (next < 0 && format.named()) {
      throw new WeftException(
          ErrorCode.INCORRECT_DATA, "The data is empty, but " + format.name() + " needs a header");
    }
    while (next >= 0 && next != '\n' && (next != '\r' || quoted) && line.size() < LONGEST_HEADER) {
      quoted ^= next == '"' && format.csv();
      line.write(next);
      next = data.read();
    }
    boolean allowed =
        format.csv() && ColumnNames.turnedOn(context, "input_format_csv_allow_cr_end_of_line");
    if (next == '\r' && !allowed) {
      int after = data.read();
      if (after >= 0 && after != '\n') {
        throw new WeftException(
            ErrorCode.INCORRECT_DATA,
            "The first line ends in a carriage return alone. Save the data with Unix or Windows line ends");
      }
    }
    data.reset();
    return line.toString(UTF_8);
  }

  /** Refuses TSV values that a spreadsheet has plainly quoted, since the quotes would be stored. */
  static void refuseQuoting(Batch batch, TableColumn column, Column values) {
    if (!(column.type().bare() instanceof Type.Text)
        || !(values.flat() instanceof BytesColumn(byte[] data, int[] offsets, _))) {
      return;
    }
    for (int row = 0; row < batch.rows(); row++) {
      int length = offsets[row + 1] - offsets[row];
      if (length > 0
          && data[offsets[row]] == '"'
          && QUOTED.matcher(new String(data, offsets[row], length, UTF_8)).matches()) {
        throw batch.at(
            row,
            column,
            new WeftException(
                ErrorCode.INCORRECT_DATA,
                "the value is quoted as in CSV. "
                    + QUOTES_ADVICE
                    + ". To store the quotes, set use_mpp_engine = 0"));
      }
    }
  }

  /** A reader's error, with its cause in place of its account of the fields. */
  static WeftException explained(WeftException failure) {
    String message = failure.getMessage();
    Matcher fields = FIELDS.matcher(message);
    if (!fields.find()) {
      return failure;
    }
    String brief = message.substring(0, fields.start());
    if (TOO_FEW.matcher(brief).find()) {
      brief += ". The line is empty or has too few values";
    } else if (TOO_MANY.matcher(message).find()) {
      brief += ". The line has too many values";
    } else {
      return failure;
    }
    return new WeftException(failure.clickHouseNumber(), failure.clickHouseName(), brief);
  }
}
