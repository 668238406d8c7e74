package dev.weft.initiator.insert;

import java.util.Locale;

/** What Weft must know of one of ClickHouse's input formats. */
record InputFormat(String name) {
  /** Its values have no types but those that the reader is told. */
  boolean text() {
    return matches(
        "(csv|tsv|tabseparated|customseparated|json(?!as)|raw(?!blob)).*|ndjson|tskv|regexp|form");
  }

  /** It says what columns it has, and of what types. */
  boolean typed() {
    return matches("native|parquet|arrow|arrowstream|orc|avro");
  }

  /** It matches columns by name, so it can leave one out. */
  boolean named() {
    return typed()
        || matches(
            ".*withnames.*|json(?!as|compact).*|jsoncompact|ndjson|tskv|bsoneachrow|form|mysqldump");
  }

  boolean csv() {
    return matches("csv.*");
  }

  /** TSV as ClickHouse writes it: it has escapes, and its quotes are plain characters. */
  boolean escapedTabs() {
    return matches("(tsv|tabseparated)(?!raw).*");
  }

  /** Its first line may be a header that Weft can read. */
  boolean delimited() {
    return matches("(csv|tsv|tabseparated).*");
  }

  boolean matches(String pattern) {
    return name.toLowerCase(Locale.ROOT).matches(pattern);
  }
}
