package dev.weft.ckbridge.input;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The layout of CSV or TSV, sniffed from its first lines: the separator, the header, and where the
 * rows begin.
 *
 * @param header the names; or none if fields count by position
 * @param width the fields of a row; any more must be empty
 * @param returnEndsLine whether a carriage return ends a line; in TSV it may also be part of a
 *     value
 */
record Layout(FieldSyntax syntax, List<String> header, int width, boolean returnEndsLine) {
  /** A name has a letter, and does not start with a digit, as a number or a time does. */
  private static final Pattern NAME = Pattern.compile("(?!\\d)\\P{L}*+\\p{L}");

  /** A line that may be the header, with the number of columns that it names. */
  private record Header(FieldSyntax syntax, List<Line> lines, int index, long known) {}

  private Layout(TextPrefix head, FieldSyntax syntax, List<String> header, int width) {
    this(syntax, header, width, syntax.csv() || head.hasLoneReturns());
  }

  /** Detects the layout from the expected columns, and consumes everything above the first row. */
  static Layout take(ReadOptions reading, InputFormat format, BufferedInputStream data)
      throws IOException {
    TextPrefix head = TextPrefix.of(reading, format, data);
    boolean byName =
        format.named()
            ? reading.flag("input_format_with_names_use_header", true)
            : reading.flag(format.setting("detect_header"), true);
    Header header = byName ? bestHeader(reading, format, head) : null;
    if (header == null) {
      FieldSyntax syntax = fitting(reading, head);
      // An export of no rows may leave an empty file among the others.
      if (!format.named()
          || (reading.rules() == ReadOptions.Rules.OUTSIDE && head.text().isBlank())) {
        return new Layout(head, syntax, List.of(), ColumnNames.fields(reading, syntax));
      }
      header = new Header(syntax, head.lines(syntax), 0, 0);
    }
    List<Line> lines = header.lines();
    if (lines.isEmpty()) {
      throw new WeftException(
          ErrorCode.INCORRECT_DATA,
          (head.whole() ? "The data is empty" : "The first MiB of the data has no whole line")
              + ", but "
              + format.name()
              + " needs a header");
    }
    Line names = lines.get(header.index());
    Line next = lines.get(Math.min(header.index() + 1, lines.size() - 1));
    boolean types = format.matches(".*andtypes") || ColumnNames.areTypes(reading, next.trimmed());
    data.skipNBytes((types ? next : names).end());
    FieldSyntax syntax = header.syntax();
    return byName
        ? new Layout(
            head, syntax, ColumnNames.joined(reading, names.trimmed()), names.trimmed().size())
        : new Layout(head, syntax, List.of(), ColumnNames.fields(reading, syntax));
  }

  /**
   * The line that names most columns. Whatever stands above it is a title, and has fewer values.
   */
  private static @Nullable Header bestHeader(
      ReadOptions reading, InputFormat format, TextPrefix head) {
    Header best = null;
    for (FieldSyntax syntax : head.syntaxes()) {
      List<Line> lines = head.lines(syntax);
      int fullestAbove = 0;
      for (int index = 0; index < lines.size(); index++) {
        if (lines.get(index).filled() > fullestAbove) {
          fullestAbove = lines.get(index).filled();
          List<String> names = ColumnNames.joined(reading, lines.get(index).trimmed());
          long known = names.stream().filter(reading::knows).distinct().count();
          boolean plain =
              (known == names.size() && (known > 1 || index == 0))
                  || (known > 1 && known * 2 > names.size())
                  || (reading.skipsUnknown() && known == reading.columns().size());
          if ((format.named() || plain) && known > (best == null ? 0 : best.known())) {
            best = new Header(syntax, lines, index, known);
          }
        }
      }
      if (best != null && best.known() == reading.columns().size()) {
        break;
      }
    }
    return best;
  }

  /**
   * Without a header, another separator counts only if the format's own is not in the first line.
   */
  private static FieldSyntax fitting(ReadOptions reading, TextPrefix head) {
    FieldSyntax own = head.syntaxes().getFirst();
    List<Line> ownLines = head.lines(own);
    if (reading.columns().size() == 1
        || ownLines.isEmpty()
        || ownLines.getFirst().fields().size() > 1) {
      return own;
    }
    for (FieldSyntax syntax : head.syntaxes()) {
      int width = ColumnNames.fields(reading, syntax);
      List<Line> lines = head.lines(syntax);
      if (!lines.isEmpty()
          && lines.stream()
              .allMatch(line -> line.fields().size() >= width && line.trimmed().size() <= width)) {
        return syntax;
      }
    }
    return own;
  }

  /** Detects the layout of data whose columns are unknown, and consumes only a title. */
  static Layout takeTitle(ReadOptions reading, InputFormat format, BufferedInputStream data)
      throws IOException {
    TextPrefix head = TextPrefix.of(reading, format, data);
    FieldSyntax syntax = head.syntaxes().getFirst();
    // TSV that starts with a quote was saved by a spreadsheet.
    boolean quoted = head.text().startsWith("\"");
    syntax =
        head.syntaxes().stream()
            .filter(each -> (each.csv() || !quoted) && isEven(head.lines(each)))
            .findFirst()
            .orElse(syntax);
    List<Line> lines = head.lines(syntax);
    if (lines.isEmpty()) {
      return new Layout(head, syntax, List.of(), Integer.MAX_VALUE);
    }
    Line first = lines.get(belowTitle(lines));
    data.skipNBytes(first.start());
    List<String> fields = format.named() || hasNames(first) ? first.trimmed() : first.fields();
    return new Layout(head, syntax, List.of(), fields.size());
  }

  /** Whether all lines below the title have the same number of fields, and more than one. */
  private static boolean isEven(List<Line> lines) {
    List<Integer> widths =
        lines.stream()
            .skip(belowTitle(lines))
            .map(line -> line.fields().size())
            .distinct()
            .toList();
    return widths.size() == 1 && widths.getFirst() > 1;
  }

  /**
   * The index of the first line below a title. A title has at most half as many values as the
   * header, and is set off, a comment or padded.
   */
  private static int belowTitle(List<Line> lines) {
    int fullestAbove = 0;
    for (int index = 1; index < lines.size(); index++) {
      Line above = lines.get(index - 1);
      Line line = lines.get(index);
      fullestAbove = Math.max(fullestAbove, above.filled());
      if (fullestAbove * 2 <= line.filled()
          && hasNames(line)
          && (above.end() < line.start()
              || above.fields().getFirst().startsWith("#")
              || above.fields().size() == line.fields().size())) {
        return index;
      }
    }
    return 0;
  }

  private static boolean hasNames(Line line) {
    return line.trimmed().stream().allMatch(field -> NAME.matcher(field).lookingAt());
  }

  /** The rest of the data, as ClickHouse can read it under {@link #settings}. */
  DelimitedRows rows(ReadOptions reading, InputStream data) {
    boolean allText =
        !reading.columns().isEmpty()
            && reading.columns().stream()
                .allMatch(column -> column.type().bare() instanceof Type.Text);
    String skipping = syntax.format().setting("skip_trailing_empty_lines");
    DelimitedRows.EmptyRows emptyRows;
    if (!reading.flag(skipping, true)) {
      emptyRows = DelimitedRows.EmptyRows.KEPT;
    } else if (!allText) {
      emptyRows = DelimitedRows.EmptyRows.SKIPPED;
    } else if (syntax.csv() || reading.flag(skipping, false)) {
      emptyRows = DelimitedRows.EmptyRows.KEPT_IF_QUOTED;
    } else {
      emptyRows = DelimitedRows.EmptyRows.AMBIGUOUS;
    }
    return new DelimitedRows(data, this, emptyRows);
  }

  Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    settings.put(syntax.format().setting("skip_first_lines"), "0");
    settings.put(syntax.format().setting("skip_trailing_empty_lines"), "0");
    settings.put("input_format_tsv_crlf_end_of_line", "1");
    if (syntax.csv()) {
      settings.put("format_csv_delimiter", String.valueOf(syntax.separator()));
      settings.put(
          "input_format_csv_allow_whitespace_or_tab_as_delimiter",
          Character.isWhitespace(syntax.separator()) ? "1" : "0");
    }
    return settings;
  }
}
