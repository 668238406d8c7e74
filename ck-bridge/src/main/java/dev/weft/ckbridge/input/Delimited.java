package dev.weft.ckbridge.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.TableColumn;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rejects CSV and TSV that ClickHouse would silently misread, and rewords ClickHouse's errors about
 * these formats.
 */
final class Delimited {
  private static final String QUOTES_ADVICE =
      "TSV has no quoting; to read quoted values, use a CSV format, which takes tabs too";

  /** Matches a quoted value whose inner quotes are all doubled, as a spreadsheet writes it. */
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*+(?:\"\"[^\"]*+)++\"");

  /**
   * Matches the dump of fields in ClickHouse's parse errors. It shows the types that ClickHouse was
   * told to read, and not the table's.
   */
  private static final Pattern FIELDS = Pattern.compile("(?s)\\s*:\\s*\\nRow \\d+:\\n.*");

  private static final Pattern TOO_FEW = Pattern.compile("expected '[^']+' before: '\\\\[nr]");
  private static final Pattern TOO_MANY =
      Pattern.compile(
          "(Tab|Delimiter \\(.\\)) found where line feed is expected|Expected end of line");

  private Delimited() {}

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
                    + ". To store the quotes, set format_csv_allow_double_quotes = 0"));
      }
    }
  }

  /**
   * Refuses {@code 3.000} for an integer, since some locales write it for 3000. They also separate
   * fields by semicolons, so in such a file {@code 1.234} is refused for any number, unless another
   * value shows that the point is a decimal one.
   */
  static void refuseThousands(Batch batch, TableColumn column, Column values, boolean semicolons) {
    Type type = column.type().bare();
    boolean fractional = type instanceof Type.Decimal || type instanceof Type.Floating;
    if (!(type instanceof Type.Int || (semicolons && fractional))
        || !(values.flat() instanceof BytesColumn texts)) {
      return;
    }
    int doubtful = -1;
    for (int row = 0; row < batch.rows(); row++) {
      int start = texts.offsets()[row];
      int end = texts.offsets()[row + 1];
      int point = end - 1;
      while (point >= start && texts.data()[point] != '.') {
        point--;
      }
      if (point >= start) {
        start += texts.data()[start] == '-' ? 1 : 0;
        if (end - point != 4 || point == start || point - start > 3 || texts.data()[start] == '0') {
          return;
        }
        doubtful = doubtful < 0 ? row : doubtful;
      }
    }
    if (doubtful >= 0) {
      throw batch.at(
          doubtful,
          column,
          new WeftException(
              ErrorCode.CANNOT_PARSE_TEXT,
              SqlText.string(Columns.valueAt(Types.STRING, texts, doubtful).toString())
                  + " is ambiguous, since the point may start a fraction or separate thousands; "
                  + (fractional
                      ? "set format_csv_delimiter = ';' if it starts a fraction"
                      : "write the integer without it")));
    }
  }

  /** Rewrites a parse error of ClickHouse, replacing its dump of fields with the cause. */
  static WeftException explained(WeftException failure) {
    String message = failure.getMessage();
    Matcher fields = FIELDS.matcher(message);
    if (!fields.find()) {
      return failure;
    }
    String brief = message.substring(0, fields.start());
    if (TOO_FEW.matcher(brief).find()) {
      brief += ". The line has too few values";
    } else if (TOO_MANY.matcher(message).find()) {
      brief += ". The line has too many values";
    } else {
      return failure;
    }
    return new WeftException(failure.clickHouseNumber(), failure.clickHouseName(), brief);
  }
}
