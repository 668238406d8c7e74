package dev.weft.ckbridge.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Locale;

/** What Weft must know of one of ClickHouse's input formats. */
public record InputFormat(String name) {
  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  /** Whether it is untyped text, whose values get the types that the reader is told. */
  public boolean text() {
    return matches(
        "(csv|tsv|tabseparated|customseparated|json(?!as)|raw(?!blob)).*|ndjson|tskv|regexp|form");
  }

  /** Whether it is self-describing: it carries its columns' names and types. */
  public boolean typed() {
    return matches("native|parquet|arrow|arrowstream|orc|avro");
  }

  /** Whether it matches columns by name, so that it can omit one. */
  boolean named() {
    return typed()
        || matches(
            ".*withnames.*|json(?!as|compact).*|jsoncompact|ndjson|tskv|bsoneachrow|form|mysqldump");
  }

  boolean csv() {
    return matches("csv.*");
  }

  /**
   * Whether it is TSV as ClickHouse writes it: with escapes, and with quotes as plain characters.
   */
  boolean escapedTabs() {
    return matches("(tsv|tabseparated)(?!raw).*");
  }

  /** Whether it is CSV or TSV, whose first line may be a header that Weft can read. */
  public boolean delimited() {
    return matches("(csv|tsv|tabseparated|raw(?!blob)).*");
  }

  /**
   * Whether its values are SQL literals, with quoted strings and bare numbers, so that a number
   * cannot be read as text.
   */
  boolean literal() {
    return matches("mysqldump");
  }

  boolean raw() {
    return matches(".*raw.*");
  }

  /** The suffix of a format's name that gives it the same header as this one. */
  String headerSuffix() {
    return matches(".*andtypes") ? "WithNamesAndTypes" : named() ? "WithNames" : "";
  }

  /** The full name of a setting that CSV and TSV each have. */
  String setting(String suffix) {
    return (csv() ? "input_format_csv_" : "input_format_tsv_") + suffix;
  }

  /** Opens the data, skipping a byte order mark before text. */
  BufferedInputStream opened(InputStream bytes) throws IOException {
    BufferedInputStream data = new BufferedInputStream(bytes);
    data.mark(BYTE_ORDER_MARK.length);
    if (text() && !Arrays.equals(data.readNBytes(BYTE_ORDER_MARK.length), BYTE_ORDER_MARK)) {
      data.reset();
    }
    return data;
  }

  public boolean matches(String pattern) {
    return name.toLowerCase(Locale.ROOT).matches(pattern);
  }
}
