package dev.weft.deploy.shell;

import static com.google.common.io.Files.getFileExtension;
import static com.google.common.io.Files.getNameWithoutExtension;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Statement;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * An {@code INSERT ... FROM INFILE}, whose data is a file of this machine.
 *
 * @param sql the statement as the node gets it
 * @param coding how the file is compressed, as HTTP names that
 */
record FileInsert(String sql, Path file, String coding) {
  private static final Map<String, String> CODINGS =
      Map.of("gz", "gzip", "zst", "zstd", "lz4", "lz4");
  private static final Map<String, String> FORMATS =
      Map.of(
          "csv",
          "CSV",
          "tsv",
          "TSV",
          "json",
          "JSONEachRow",
          "jsonl",
          "JSONEachRow",
          "ndjson",
          "JSONEachRow",
          "parquet",
          "Parquet",
          "native",
          "Native");

  static Optional<FileInsert> in(String sql) {
    if (!(Parser.statement(sql, Dialect.CLICKHOUSE) instanceof Statement.InsertFile insert)) {
      return Optional.empty();
    }
    String lower = insert.path().toLowerCase(Locale.ROOT);
    String coding = CODINGS.get(getFileExtension(lower));
    String rest = sql.substring(insert.clause().end());
    if (!insert.namesFormat()) {
      rest += "\nFORMAT " + format(coding == null ? lower : getNameWithoutExtension(lower));
    }
    return Optional.of(
        new FileInsert(
            sql.substring(0, insert.clause().start()) + rest,
            Path.of(insert.path()),
            Objects.requireNonNullElse(coding, "identity")));
  }

  private static String format(String name) {
    String format = FORMATS.get(getFileExtension(name));
    if (format == null) {
      throw new WeftException(
          ErrorCode.UNKNOWN_FORMAT,
          "The file's name does not tell its format; add one, such as FORMAT CSV");
    }
    return format;
  }
}
