package dev.weft.storage.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Striped;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.codec.MessageCodec;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files under {@code ledgers/FOLDER} in a node's data folder: a {@link Ledger} for each table,
 * and the folder's high-water mark. Each change is durable when it returns. Safe for many threads.
 */
final class Ledgers {
  private static final Logger LOG = LoggerFactory.getLogger(Ledgers.class);
  private static final Pattern NAME = Pattern.compile("t(\\d+)\\.json");
  private static final String MARK = "mark";
  private static final int LOCKS = 256;

  private final Path folder;
  private final Map<Long, Ledger> byTable = new ConcurrentHashMap<>();
  private final Striped<Lock> locks = Striped.lock(LOCKS);

  /**
   * Loads the ledgers. An unreadable one counts as absent, so its table is behind ZooKeeper's
   * record, and fails.
   */
  Ledgers(Path dataFolder, FolderIdentity stamp) {
    folder = dataFolder.resolve("ledgers").resolve(stamp.folderId());
    try {
      for (Path file : MoreFiles.listFiles(Files.createDirectories(folder))) {
        Matcher name = NAME.matcher(file.getFileName().toString());
        if (name.matches()) {
          load(Long.parseLong(name.group(1)), file);
        }
      }
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  private void load(long tableId, Path file) throws IOException {
    try {
      byTable.put(tableId, MessageCodec.decode(Files.readAllBytes(file), Ledger.class));
    } catch (WeftException _) {
      LOG.error("{} is damaged", file);
    }
  }

  Map<Long, Ledger> all() {
    return Map.copyOf(byTable);
  }

  Ledger of(long tableId) {
    return byTable.getOrDefault(tableId, Ledger.EMPTY);
  }

  /** Updates a table's ledger, one change at a time. An empty ledger has no file. */
  void change(long tableId, UnaryOperator<Ledger> change) {
    Lock lock = locks.get(tableId);
    lock.lock();
    try {
      Ledger after = change.apply(of(tableId));
      Path file = folder.resolve("t" + tableId + ".json");
      if (after.equals(Ledger.EMPTY)) {
        Files.deleteIfExists(file);
        byTable.remove(tableId);
      } else if (!after.equals(of(tableId))) {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        Files.write(draft, MessageCodec.encode(after), CREATE, TRUNCATE_EXISTING, SYNC);
        replace(file, draft);
        byTable.put(tableId, after);
      }
    } catch (IOException failure) {
      throw failed(failure);
    } finally {
      lock.unlock();
    }
  }

  /** The newest version of the catalog that was applied to the folder; 0 if that is not known. */
  long mark() {
    Path file = folder.resolve(MARK);
    try {
      return Files.exists(file)
          ? Objects.requireNonNullElse(
              Longs.tryParse(Files.readString(file, ISO_8859_1).strip()), 0L)
          : 0;
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  /** Overwrites the mark in place, so that a full disk does not keep a DROP from being applied. */
  void setMark(long version) {
    try {
      Files.writeString(folder.resolve(MARK), "%-19d\n".formatted(version), CREATE, SYNC);
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  private WeftException failed(IOException failure) {
    return new WeftException(
        ErrorCode.NOT_ENOUGH_SPACE,
        "Cannot read or write the ledgers in " + folder + ": " + failure,
        failure);
  }

  /** Puts a synced file in another's place, durably. */
  static void replace(Path file, Path draft) throws IOException {
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel entries = FileChannel.open(requireNonNull(file.getParent()))) {
      entries.force(true);
    }
  }
}
