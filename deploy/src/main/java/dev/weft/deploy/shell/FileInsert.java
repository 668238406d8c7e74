package dev.weft.deploy.shell;

import static com.google.common.io.Files.getFileExtension;
import static com.google.common.io.Files.getNameWithoutExtension;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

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
    Lexer lexer = new Lexer(sql, Dialect.CLICKHOUSE);
    if (!lexer.next().is("INSERT")) {
      return Optional.empty();
    }
    // Data that follows the head need not be made of tokens.
    Token from = lexer.next();
    while (from.kind() != Token.Kind.END
        && Stream.of("FROM", "SELECT", "VALUES", "FORMAT").noneMatch(from::is)) {
      from = from.is("(") ? closing(lexer) : lexer.next();
    }
    if (!from.is("FROM") || !lexer.next().is("INFILE")) {
      return Optional.empty();
    }
    Token name = lexer.next();
    if (name.kind() != Token.Kind.STRING) {
      throw new WeftException(
          ErrorCode.SYNTAX_ERROR, "INFILE takes a file's name in single quotes");
    }
    String lower = name.text().toLowerCase(Locale.ROOT);
    String coding = CODINGS.get(getFileExtension(lower));
    String rest = sql.substring(name.end());
    if (Phrase.of(rest).find("FORMAT").isEmpty()) {
      rest += "\nFORMAT " + format(coding == null ? lower : getNameWithoutExtension(lower));
    }
    return Optional.of(
        new FileInsert(
            sql.substring(0, from.start()) + rest,
            Path.of(name.text()),
            Objects.requireNonNullElse(coding, "identity")));
  }

  private static Token closing(Lexer lexer) {
    Token token = lexer.next();
    while (token.kind() != Token.Kind.END && !token.is(")")) {
      token = lexer.next();
    }
    return token;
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
