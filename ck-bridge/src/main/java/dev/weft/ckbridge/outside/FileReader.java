package dev.weft.ckbridge.outside;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.catalog.Names;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.InputFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Reads a set of files, for either engine. Text goes through {@link TextFiles}, and ClickHouse
 * reads the other formats by itself. Calls block.
 *
 * @param call has the user's settings
 */
public record FileReader(FileSet files, InputFormat format, EngineCall call) {
  private static final int SNIFFED_BYTES = 64;
  private static final Pattern JSON = Pattern.compile("\uFEFF?\\s*+[\\[{]");
  private static final Pattern NOT_DELIMITED = Pattern.compile("[\\x00-\\x08\\x0E-\\x1F]|^\\w+=");

  /**
   * Creates a reader. If nothing names the format, it sniffs the first line to see whether that is
   * text.
   */
  public static FileReader of(Engine engine, FileSet files, EngineCall call) {
    FileReader named = new FileReader(files, new InputFormat(files.namedFormat()), call);
    if (!named.format().matches(FileSet.AUTO)) {
      return named;
    }
    String start =
        named
            .rows(
                engine,
                FileBytes.FORMAT,
                FileBytes.LINE,
                "SELECT left(line, " + SNIFFED_BYTES + ") FROM %s WHERE line != '' LIMIT 1")
            .stream()
            .map(row -> row.getFirst().toString())
            .findFirst()
            .orElse("");
    return !start.startsWith("sep=") && NOT_DELIMITED.matcher(start).find()
        ? named
        : new FileReader(
            files,
            new InputFormat(
                JSON.matcher(start).lookingAt() ? "JSON" : start.contains("\t") ? "TSV" : "CSV"),
            call);
  }

  /** The columns that the first file has. */
  public List<Field> columns(Engine engine) {
    requireAnyFile(engine);
    return format.delimited()
        ? new TextFiles(files, format, call).infer(engine)
        : EngineSql.described(rows(engine, format.name(), List.of(), "DESCRIBE %s"));
  }

  /** Counts the rows, or for text the lines, which is close enough for an estimate. */
  long count(Engine engine, List<Field> declared) {
    String sql = "SELECT count() FROM %s SETTINGS max_execution_time = 30";
    return Value.whole(
        (format.text()
                ? rows(engine, FileBytes.FORMAT, FileBytes.LINE, sql)
                : rows(engine, format.name(), declared, sql))
            .getFirst()
            .getFirst());
  }

  /** ClickHouse would take a pattern without a match for an empty table. */
  public void requireAnyFile(Engine engine) {
    boolean listed =
        files.place() == FileSet.Place.FILE
            || (files.place() == FileSet.Place.S3 && files.isPattern());
    if (listed && rows(engine, "One", List.of(), "SELECT 1 FROM %s LIMIT 1").isEmpty()) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, "The pattern matches no file");
    }
  }

  /** Starts a statement on one of {@code shares} splits of the files. */
  public BlockStream open(
      LocalEngine engine,
      List<Field> declared,
      List<String> wanted,
      int share,
      int shares,
      SourceReader.Statement statement) {
    if (share == 0) {
      requireAnyFile(engine);
    }
    if (format.text()) {
      return new TextFiles(files, format, call)
          .open(
              engine,
              declared,
              wanted,
              share,
              shares,
              table -> stream(engine, statement, table, List.of()));
    }
    List<Field> own =
        format.typed() && !wanted.isEmpty()
            ? EngineSql.described(rows(engine, format.name(), List.of(), "DESCRIBE %s"))
            : List.of();
    List<Field> readAs = new ArrayList<>();
    List<String> selected = new ArrayList<>();
    for (Field column : declared) {
      Optional<Type> wider =
          Names.matches(column.name(), own, Field::name).stream()
              .map(Field::type)
              .filter(type -> RangeCheck.mayWrap(type, column.type()))
              .findFirst();
      readAs.add(
          new Field(
              column.name(),
              wider
                  .map(type -> type.nullableIf(column.type().allowsNull()))
                  .orElse(column.type())));
      if (wanted.contains(column.name())) {
        selected.add(
            wider.isPresent() ? RangeCheck.checked(column) : SqlText.identifier(column.name()));
      }
    }
    FileSet.Access access = files.access(format.name(), readAs, settings());
    return stream(
        engine,
        statement,
        "(SELECT %s FROM %s%s)"
            .formatted(
                selected.isEmpty() ? "1" : String.join(", ", selected),
                access.table(),
                shares == 1 ? "" : " WHERE cityHash64(_path) %% %d = %d".formatted(shares, share)),
        access.tables());
  }

  private BlockStream stream(
      Engine engine,
      SourceReader.Statement statement,
      String table,
      List<EngineCall.TemporaryTable> needed) {
    List<EngineCall.TemporaryTable> tables = new ArrayList<>(needed);
    String sql = statement.complete(table, tables);
    return engine.stream(new EngineCall(call.queryId(), call.login(), settings(), tables), sql);
  }

  /** Runs a small query, whose template has {@code %s} for the files' table. */
  private List<List<Value>> rows(
      Engine engine, String readAs, List<Field> columns, String template) {
    Map<String, String> settings = settings();
    // These are about the user's result.
    settings.keySet().removeIf(name -> name.matches("limit|offset|extremes|max_result_\\w+"));
    FileSet.Access access = files.access(readAs, columns, settings);
    return engine.rows(
        new EngineCall(call.queryId(), call.login(), settings, access.tables()),
        template.formatted(access.table()));
  }

  private Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(SourceReader.SETTINGS);
    settings.putAll(call.settings());
    return settings;
  }
}
