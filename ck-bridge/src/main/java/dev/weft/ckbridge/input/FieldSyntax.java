package dev.weft.ckbridge.input;

import java.util.List;
import java.util.stream.Stream;

/**
 * How delimited text marks its fields.
 *
 * @param quotes the characters that may enclose a field
 * @param escapes whether a backslash takes the next character into the field
 */
record FieldSyntax(boolean csv, char separator, String quotes, boolean escapes) {
  /**
   * The syntaxes to try: the format's own, and then those that a file may have in spite of its
   * format's name.
   */
  static List<FieldSyntax> candidates(ReadOptions reading, InputFormat format) {
    String quotes =
        (reading.flag("format_csv_allow_double_quotes", true) ? "\"" : "")
            + (reading.flag("format_csv_allow_single_quotes", false) ? "'" : "");
    String chosen = reading.setting("format_csv_delimiter", "");
    String separators = ",;\t|";
    if (format.csv() && !chosen.isEmpty()) {
      // In a query, the setting may be meant for the result.
      separators =
          chosen.charAt(0) + (reading.rules() == ReadOptions.Rules.OUTSIDE ? separators : "");
    }
    Stream<FieldSyntax> tabs =
        format.csv() ? Stream.empty() : Stream.of(new FieldSyntax(false, '\t', "", !format.raw()));
    return Stream.concat(
            tabs,
            separators
                .chars()
                .distinct()
                .mapToObj(each -> new FieldSyntax(true, (char) each, quotes, false)))
        .toList();
  }

  /** ClickHouse's format for rows without a header. */
  InputFormat format() {
    return new InputFormat(csv ? "CSV" : escapes ? "TSV" : "TSVRaw");
  }
}
