package dev.weft.worker.pipeline;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A stream of Native blocks for ClickHouse, with {@linkplain Field#numbered numbered} columns, for
 * one thread that may block.
 */
public interface EncodedRows {
  /**
   * Waits for the next block. Returns null after the last, and once all streams that share these
   * rows are closed.
   */
  @Nullable ByteBuffer take();

  /** Stops whatever feeds only this stream. It is called exactly once, from any thread. */
  void close();
}
