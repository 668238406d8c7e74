package dev.weft.storage.disk;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.embedded.EngineSetup;
import dev.weft.plan.message.IngestRequest;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.parts.CommitOrder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@link WriteAheadLog} of each table, under {@code log/FOLDER} in a node's data folder. Safe
 * for many threads.
 */
final class WriteAheadLogs {
  private static final Pattern NAME = Pattern.compile("t(\\d+)\\.log");

  private final Path folder;
  private final Map<Long, WriteAheadLog> byTable = new ConcurrentHashMap<>();

  private interface Step {
    void run(WriteAheadLog log) throws IOException;
  }

  WriteAheadLogs(Path dataFolder, FolderIdentity stamp) {
    folder = dataFolder.resolve("log").resolve(stamp.folderId());
    try {
      for (Path file : MoreFiles.listFiles(Files.createDirectories(folder))) {
        Matcher name = NAME.matcher(file.getFileName().toString());
        if (name.matches()) {
          using(Long.parseLong(name.group(1)), WriteAheadLog::load);
        }
      }
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  List<BucketStore.Appended> entries() {
    return byTable.entrySet().stream()
        .flatMap(
            table ->
                table.getValue().entries().stream()
                    .map(
                        entry ->
                            new BucketStore.Appended(
                                entry.insert(),
                                table.getKey(),
                                requireNonNull(entry.rows()),
                                entry.time())))
        .toList();
  }

  /**
   * Refuses rows that would leave the disk less than the engine's reserve, from which their parts
   * are written.
   */
  void append(String insert, long tableId, IngestRequest.Rows rows) {
    if (folder.toFile().getUsableSpace() < EngineSetup.DISK_RESERVE_BYTES + rows.bytes()) {
      throw new WeftException(
          ErrorCode.NOT_ENOUGH_SPACE, "The disk of a node that gets rows of the INSERT is full");
    }
    using(tableId, log -> log.append(new WriteAheadLog.Entry(insert, rows, 0)));
  }

  void markCommitted(long tableId, CommitOrder commit) {
    using(
        tableId, log -> log.append(new WriteAheadLog.Entry(commit.insert(), null, commit.time())));
  }

  void release(long tableId, Collection<String> inserts) {
    using(tableId, log -> log.release(inserts));
  }

  /** For a table that has been dropped. A log that still has rows goes when they are released. */
  void forget(long tableId) {
    byTable.computeIfPresent(tableId, (_, log) -> log.entries().isEmpty() ? null : log);
  }

  void close() {
    byTable.keySet().forEach(tableId -> using(tableId, WriteAheadLog::close));
  }

  private void using(long tableId, Step step) {
    try {
      step.run(
          byTable.computeIfAbsent(
              tableId, _ -> new WriteAheadLog(folder.resolve("t" + tableId + ".log"))));
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  private WeftException failed(IOException failure) {
    return new WeftException(
        ErrorCode.NOT_ENOUGH_SPACE,
        "Cannot read or write the log in " + folder + ": " + failure,
        failure);
  }
}
