package dev.weft.worker.spill;

import dev.weft.plan.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** Accounts for the spill files of one query on one node. Safe for many threads. */
public final class QueryDisk {
  /** Left free, or a twentieth of a small disk, so that inserts and merges can go on. */
  private static final long RESERVE_BYTES = 1L << 30;

  /** The disk's free space is checked once every 2^CHECK_BITS bytes. */
  private static final int CHECK_BITS = 24;

  private final Path folder;
  private final long limit;
  private final AtomicLong held = new AtomicLong();

  /** A limit of 0 is none. */
  public QueryDisk(Path folder, long limit) {
    this.folder = folder;
    this.limit = limit == 0 ? Long.MAX_VALUE : limit;
  }

  Path folder() {
    return folder;
  }

  /** Accounts for more spilled bytes, or throws at a limit. The bytes count as held even then. */
  void grow(long bytes) throws IOException {
    long before = held.getAndAdd(bytes);
    if (before + bytes > limit) {
      throw new IOException(Settings.MAX_SPILLED_BYTES.name() + " is " + limit);
    }
    if (before >> CHECK_BITS != (before + bytes) >> CHECK_BITS) {
      File disk = folder.toFile();
      if (disk.getUsableSpace() < Math.min(RESERVE_BYTES, disk.getTotalSpace() / 20)) {
        throw new IOException("its disk is nearly full");
      }
    }
  }

  void release(long bytes) {
    held.addAndGet(-bytes);
  }
}
