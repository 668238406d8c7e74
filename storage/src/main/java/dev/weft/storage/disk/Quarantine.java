package dev.weft.storage.disk;

import com.google.common.io.MoreFiles;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hides damaged tables from the engine, which does not start if it cannot open one of them, and
 * which would merge a damaged bucket's parts across the gap. A table is quarantined by giving the
 * file of its definition an extension that ClickHouse skips; its data stays where it is.
 */
record Quarantine(Path engineFolder) {
  private static final Logger LOG = LoggerFactory.getLogger(Quarantine.class);
  private static final String DEFINITION = ".sql";
  private static final String QUARANTINED = ".sql.bak";
  private static final String NAMELESS = "ATTACH TABLE _ ";
  private static final EngineCall ATTACHING =
      new EngineCall(
          "shelf", Login.DEFAULT, Map.of("max_query_size", Integer.toString(1 << 25)), List.of());

  boolean hasDatabase(String database) {
    return Files.exists(metadata().resolve(database + DEFINITION));
  }

  /** Quarantines a table, which the engine must not have open. */
  void put(String database, String table) {
    Path file = file(database, table + DEFINITION);
    try {
      if (Files.exists(file)) {
        Files.move(file, file(database, table + QUARANTINED), StandardCopyOption.REPLACE_EXISTING);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Quarantines the tables of every database. The engine must be closed. */
  void putAll() {
    for (String database : names(metadata(), DEFINITION)) {
      names(metadata().resolve(database), DEFINITION).forEach(table -> put(database, table));
    }
  }

  List<String> tables(String database) {
    return names(metadata().resolve(database), QUARANTINED);
  }

  /**
   * Attaches a quarantined table again. Returns false if it is not in quarantine, or has to stay
   * there.
   */
  boolean takeBack(Engine engine, String database, String table) {
    try {
      if (!Files.exists(file(database, table + DEFINITION))) {
        String definition = Files.readString(file(database, table + QUARANTINED));
        engine.execute(
            ATTACHING,
            definition.replaceFirst(NAMELESS, "ATTACH TABLE " + database + "." + table + " "));
      }
      // A file that is cut short may hold no statement at all.
      engine.execute(ATTACHING, "DESCRIBE TABLE " + database + "." + table);
      discard(database, table);
      return true;
    } catch (IOException | WeftException failure) {
      LOG.warn("Cannot open {}.{}: {}", database, table, failure.toString());
      put(database, table);
      return false;
    }
  }

  /** Deletes the definition of a quarantined table. */
  void discard(String database, String table) {
    try {
      Files.deleteIfExists(file(database, table + QUARANTINED));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private Path metadata() {
    return engineFolder.resolve("metadata");
  }

  private Path file(String database, String name) {
    return metadata().resolve(database).resolve(name);
  }

  private static List<String> names(Path folder, String ending) {
    try {
      return Files.isDirectory(folder)
          ? MoreFiles.listFiles(folder).stream()
              .map(file -> file.getFileName().toString())
              .filter(name -> name.endsWith(ending))
              .map(name -> name.substring(0, name.length() - ending.length()))
              .toList()
          : List.of();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
