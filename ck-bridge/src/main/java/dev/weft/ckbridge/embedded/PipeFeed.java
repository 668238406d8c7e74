package dev.weft.ckbridge.embedded;

import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.LocalEngine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.UUID;

/**
 * A feed through a pipe, which ClickHouse reads as {@code file(descriptor)}. Descriptors are reused
 * once closed, so callers see only a unique name, and the call that mentions it owns the reading
 * end from then on.
 */
final class PipeFeed implements LocalEngine.Feed {
  /** The JDK copies a heap buffer whole before each write, and a pipe takes only so much. */
  private static final int PIECE_BYTES = 1 << 18;

  private final String name = "weft_feed_" + UUID.randomUUID().toString().replace("-", "");
  private final Set<PipeFeed> unclaimed;
  private final int readingEnd;
  private final FileChannel writer;
  private final String tableFunction;

  /** Whoever removes the feed from {@code unclaimed} must close its reading end. */
  PipeFeed(String format, String columns, Set<PipeFeed> unclaimed) {
    String structure = columns.isEmpty() ? "" : ", " + SqlText.string(columns);
    this.unclaimed = unclaimed;
    Libc.Pipe pipe = Libc.pipe();
    readingEnd = pipe.reading();
    tableFunction = "file(" + readingEnd + ", " + SqlText.string(format) + structure + ")";
    try {
      // Closing a channel wakes a thread that is blocked in it; closing a descriptor does not.
      writer = FileChannel.open(Libc.path(pipe.writing()), StandardOpenOption.WRITE);
    } catch (IOException failure) {
      Libc.close(readingEnd);
      throw new UncheckedIOException(failure);
    } finally {
      Libc.close(pipe.writing());
    }
  }

  @Override
  public String table() {
    return name;
  }

  String tableFunction() {
    return tableFunction;
  }

  @Override
  public boolean write(ByteBuffer data) {
    try {
      while (data.hasRemaining()) {
        int start = data.position();
        data.position(
            start + writer.write(data.slice(start, Math.min(data.remaining(), PIECE_BYTES))));
      }
      return writer.isOpen();
    } catch (IOException _) {
      return false;
    }
  }

  @Override
  public void finish() {
    try {
      writer.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  void closeReadingEnd() {
    Libc.close(readingEnd);
  }

  @Override
  public void close() {
    finish();
    if (unclaimed.remove(this)) {
      closeReadingEnd();
    }
  }
}
