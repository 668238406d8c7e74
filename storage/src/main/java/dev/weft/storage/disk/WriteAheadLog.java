package dev.weft.storage.disk;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.IngestRequest;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The file that keeps a table's small inserts until they are in its buckets. Threads that append at
 * one time share a sync. Each record is its length, its CRC-32C and an {@link Entry} in Smile; it
 * is a stored format.
 */
final class WriteAheadLog {
  /** The file is written anew once it is this much larger than what it must keep. */
  private static final long SLACK_BYTES = 8 << 20;

  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  /**
   * @param rows null in the record of a commit, which alone has a time
   */
  record Entry(String insert, IngestRequest.@Nullable Rows rows, long time) {}

  private final Path path;

  /** Taken before the monitor, so that appends go on during a sync. */
  private final Object syncing = new Object();

  private final Map<String, Entry> live = new LinkedHashMap<>();

  /** Null while the file is absent, or may lack a live entry. */
  private @Nullable FileOutputStream file;

  private long slack;
  private long appended;
  private long synced;

  WriteAheadLog(Path path) {
    this.path = path;
  }

  /**
   * Reads what an earlier run left, up to the first record that is cut short or damaged. If that
   * loses a commit, the table falls behind ZooKeeper's record of it, and fails.
   */
  synchronized void load() throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(path));
    while (bytes.remaining() >= HEADER_BYTES) {
      int length = bytes.getInt();
      int checksum = bytes.getInt();
      if (length <= 0
          || length > bytes.remaining()
          || checksum(bytes.array(), bytes.position(), length) != checksum) {
        return;
      }
      keep(MessageCodec.unpack(bytes.slice(bytes.position(), length), Entry.class));
      bytes.position(bytes.position() + length);
    }
  }

  synchronized List<Entry> entries() {
    return List.copyOf(live.values());
  }

  /** Returns once the entry is durable. The commit of rows that were released is ignored. */
  void append(Entry entry) throws IOException {
    byte[] record = encode(entry);
    long number;
    synchronized (this) {
      if (!keep(entry)) {
        return;
      }
      number = ++appended;
      try {
        if (file != null) {
          file.write(record);
        }
      } catch (IOException _) {
        // The file may end in half a record. Writing it anew reports the cause.
        close();
      }
    }
    synchronized (syncing) {
      if (synced < number) {
        sync();
      }
    }
  }

  void release(Collection<String> inserts) throws IOException {
    synchronized (syncing) {
      synchronized (this) {
        inserts.stream()
            .map(live::remove)
            .filter(Objects::nonNull)
            .forEach(entry -> slack += requireNonNull(entry.rows()).bytes());
        if (live.isEmpty()) {
          close();
          synced = appended;
          Files.deleteIfExists(path);
        } else if (slack > SLACK_BYTES) {
          close();
        }
      }
    }
  }

  private boolean keep(Entry entry) {
    if (entry.rows() != null) {
      live.put(entry.insert(), entry);
      return true;
    }
    return live.computeIfPresent(
            entry.insert(), (insert, old) -> new Entry(insert, old.rows(), entry.time()))
        != null;
  }

  private void sync() throws IOException {
    FileOutputStream open;
    long reached;
    synchronized (this) {
      reached = appended;
      open = file;
      if (open == null) {
        rewrite();
      }
    }
    try {
      if (open != null) {
        open.getFD().sync();
      }
    } catch (IOException failure) {
      // The system may have dropped the pages, and would not say so at the next sync.
      close();
      throw failure;
    }
    synced = reached;
  }

  private void rewrite() throws IOException {
    Path draft = path.resolveSibling(path.getFileName() + ".new");
    FileOutputStream fresh = new FileOutputStream(draft.toFile());
    try {
      for (Entry entry : live.values()) {
        fresh.write(encode(entry));
      }
      fresh.getFD().sync();
      Ledgers.replace(path, draft);
    } catch (IOException failure) {
      fresh.close();
      Files.deleteIfExists(draft);
      throw failure;
    }
    file = fresh;
    slack = 0;
  }

  synchronized void close() throws IOException {
    FileOutputStream open = file;
    file = null;
    if (open != null) {
      open.close();
    }
  }

  private static byte[] encode(Entry entry) {
    byte[] body = MessageCodec.pack(entry);
    return ByteBuffer.allocate(HEADER_BYTES + body.length)
        .putInt(body.length)
        .putInt(checksum(body, 0, body.length))
        .put(body)
        .array();
  }

  private static int checksum(byte[] bytes, int offset, int length) {
    return Hashing.crc32c().hashBytes(bytes, offset, length).asInt();
  }
}
