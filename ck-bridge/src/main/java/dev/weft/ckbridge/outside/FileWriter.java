package dev.weft.ckbridge.outside;

import com.google.common.collect.Streams;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.plan.settings.Settings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.CopyOption;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows into one file, on S3 or on the node's disk. The file appears only if it has them all.
 */
public record FileWriter(LocalEngine engine, EngineCall call) {
  /**
   * The start of a block. ClickHouse would take a pipe that ends between two blocks for the end of
   * the rows.
   */
  private static final byte[] BROKEN_BLOCK = {1, 1};

  /**
   * Gives the number of rows. It blocks.
   *
   * @param columns the file's, which take the rows' columns by position
   * @param evenEmpty whether a file is made for no rows
   */
  public long write(FileSet file, List<Field> columns, BlockStream rows, boolean evenEmpty) {
    if (columns.size() != rows.fields().size()) {
      throw new WeftException(
          ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
          "The SELECT gives %s values for %s columns"
              .formatted(rows.fields().size(), columns.size()));
    }
    Block first = rows.next();
    if (first == null && !evenEmpty) {
      return 0;
    }
    if (file.place() != FileSet.Place.FILE) {
      String engineCall =
          Streams.concat(
                  Stream.of(file.address()),
                  file.credentials().stream(),
                  Stream.of(file.namedFormat(), file.compression()))
              .map(SqlText::string)
              .collect(Collectors.joining(", ", "S3(", ")"));
      // A table takes the settings of formats only from its own definition.
      String settings =
          call.settings().entrySet().stream()
              .filter(
                  setting ->
                      setting
                          .getKey()
                          .matches("(output_)?format_\\w+|date_time_output_format|bool_\\w+"))
              .map(setting -> setting.getKey() + " = " + SqlText.string(setting.getValue()))
              .collect(Collectors.joining(", "));
      return insert(
          "outside",
          List.of(
              new EngineCall.TemporaryTable(
                  "outside",
                  columns,
                  List.of(),
                  engineCall + (settings.isEmpty() ? "" : " SETTINGS " + settings))),
          columns,
          first,
          rows);
    }
    Path path = Path.of(file.address());
    // It keeps the extension, which chooses the compression.
    Path draft = path.resolveSibling(".writing-" + UUID.randomUUID()).resolve(path.getFileName());
    try {
      try {
        Files.createDirectories(draft.getParent());
        long count =
            insert(
                Stream.of(
                        draft.toString(),
                        file.namedFormat(),
                        structure(columns),
                        file.compression())
                    .map(SqlText::string)
                    .collect(Collectors.joining(", ", "FUNCTION file(", ")")),
                List.of(),
                columns,
                first,
                rows);
        if (!Files.exists(draft)) {
          Files.createFile(draft);
        }
        Files.move(
            draft,
            path,
            new Settings(call.settings()).isOn("engine_file_truncate_on_insert")
                ? new CopyOption[] {StandardCopyOption.REPLACE_EXISTING}
                : new CopyOption[0]);
        return count;
      } finally {
        Files.deleteIfExists(draft);
        Files.deleteIfExists(draft.getParent());
      }
    } catch (FileAlreadyExistsException _) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The file "
              + path.getFileName()
              + " exists; engine_file_truncate_on_insert = 1 replaces it");
    } catch (IOException failure) {
      throw new WeftException(
          ErrorCode.ENGINE_ERROR, "Cannot write " + path.getFileName() + ": " + failure, failure);
    }
  }

  private static String structure(List<Field> columns) {
    return columns.stream()
        .map(column -> SqlText.identifier(column.name()) + " " + stored(column.type()).sql())
        .collect(Collectors.joining(", "));
  }

  private static Type stored(Type type) {
    return CarriedValues.is(type) ? type.bare() : ClickHouseForm.type(type);
  }

  private long insert(
      String target,
      List<EngineCall.TemporaryTable> tables,
      List<Field> columns,
      @Nullable Block first,
      BlockStream rows) {
    List<Field> fed =
        IntStream.range(0, columns.size())
            .mapToObj(
                index ->
                    new Field("c" + index, CarriedValues.carrier(rows.fields().get(index).type())))
            .toList();
    String values =
        IntStream.range(0, columns.size())
            .mapToObj(
                index ->
                    converted(
                        "c" + index, rows.fields().get(index).type(), columns.get(index).type()))
            .collect(Collectors.joining(", "));
    Map<String, String> settings = new HashMap<>(call.settings());
    // One thread keeps the rows in order.
    settings.putAll(
        Map.of("max_threads", "1", "max_insert_threads", "1", "insert_null_as_default", "0"));
    try (LocalEngine.Feed feed = engine.feed("Native", ClickHouseForm.fields(fed))) {
      CompletableFuture<?> written =
          CompletableFuture.runAsync(
                  () ->
                      engine.execute(
                          new EngineCall(call.queryId(), call.login(), settings, tables),
                          "INSERT INTO " + target + " SELECT " + values + " FROM " + feed.table()),
                  Pools.BLOCKING)
              .whenComplete((_, _) -> feed.close());
      long count = 0;
      try {
        for (Block block = first;
            block != null && feed.write(ClickHouseForm.encode(fed, block));
            block = rows.next()) {
          count += block.rows();
        }
      } catch (RuntimeException failure) {
        var _ = feed.write(ByteBuffer.wrap(BROKEN_BLOCK));
        feed.finish();
        written.handle((_, _) -> true).join();
        throw failure;
      }
      feed.finish();
      written.join();
      return count;
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }

  /** A number that its column cannot hold is an error. */
  private static String converted(String column, Type from, Type to) {
    String value = CarriedValues.is(from) ? CarriedValues.decode(column, from.bare()) : column;
    return from.bare().equals(to.bare())
            || to.bare() instanceof Type.Floating
            || to.bare() instanceof Type.Text
        ? value
        : "accurateCast(" + value + ", " + SqlText.string(stored(to).sql()) + ")";
  }
}
