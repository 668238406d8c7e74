package dev.weft.storage.parts;

import com.google.common.base.Splitter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * An active part of a MergeTree table. A merge may remove its folder at any time.
 *
 * @param digest of all its files
 */
public record Part(String name, String digest, Path folder) {
  private static final int MOST_TRIES = 10;

  /** Writes one part's files into a folder that does not exist yet. */
  public interface Writer {
    /** The name that the part had. */
    String name();

    void writeTo(Path folder) throws IOException;
  }

  /** Lists a table's parts in insert order. The table's name is qualified, and needs no quotes. */
  public static List<Part> of(Engine engine, String table) {
    return engine
        .rows(
            EngineCall.internal(),
            "SELECT name, hash_of_all_files, path FROM system.parts WHERE active AND rows > 0 AND %s ORDER BY min_block_number"
                .formatted(EngineTable.named(engine, table).naming("table")))
        .stream()
        .map(
            row ->
                new Part(
                    row.get(0).toString(), row.get(1).toString(), Path.of(row.get(2).toString())))
        .toList();
  }

  /** Attaches parts to a table in this order, on which the engines that merge rows depend. */
  public static void attach(Engine engine, String table, List<? extends Writer> parts) {
    if (parts.isEmpty()) {
      return;
    }
    Path detached =
        Path.of(
            engine
                .rows(
                    EngineCall.internal(),
                    "SELECT data_paths[1] FROM system.tables WHERE "
                        + EngineTable.named(engine, table).naming("name"))
                .getFirst()
                .getFirst()
                .toString(),
            "detached");
    try {
      List<Path> folders = new ArrayList<>();
      for (Writer part : parts) {
        List<String> name = Splitter.on('_').splitToList(part.name());
        folders.add(
            detached.resolve(
                "%1$s_%2$d_%2$d_%3$s".formatted(name.get(0), folders.size() + 1, name.get(3))));
        part.writeTo(folders.getLast());
      }
      EngineTable.named(engine, table).alter("ATTACH PARTITION ALL");
      if (folders.stream().anyMatch(Files::exists)) {
        throw new WeftException(
            ErrorCode.NO_SUCH_DATA_PART, "ClickHouse did not attach all parts of a bucket");
      }
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  public static WeftException failed(IOException failure) {
    return new WeftException(
        ErrorCode.NOT_ENOUGH_SPACE, "Cannot copy a bucket's files: " + failure, failure);
  }

  /**
   * The paths of its files within its folder. Throws if a merge removed the folder meanwhile, since
   * the list could be incomplete.
   */
  public List<String> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      List<String> files =
          all.filter(path -> !Files.isDirectory(path))
              .map(path -> folder.relativize(path).toString())
              .toList();
      if (!Files.exists(folder)) {
        throw new NoSuchFileException(folder.toString());
      }
      return files;
    } catch (UncheckedIOException failure) {
      throw failure.getCause();
    }
  }

  /** Reads a table's parts, and starts again when a merge removes one meanwhile. */
  public static <T> List<T> readAll(Engine engine, String table, Reader<T> reader) {
    for (int tries = 1; ; tries++) {
      try {
        List<T> read = new ArrayList<>();
        for (Part part : of(engine, table)) {
          read.add(reader.read(part));
        }
        return read;
      } catch (IOException failure) {
        if (tries == MOST_TRIES) {
          throw failed(failure);
        }
      }
    }
  }

  @FunctionalInterface
  public interface Reader<T> {
    T read(Part part) throws IOException;
  }
}
