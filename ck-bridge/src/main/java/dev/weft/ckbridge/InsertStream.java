package dev.weft.ckbridge;

import java.nio.ByteBuffer;

/**
 * An INSERT in progress. Closing it unfinished cancels it, which does not take back rows already
 * written.
 */
public interface InsertStream extends AutoCloseable {
  /** Sends the buffer's remaining bytes. The data may be cut anywhere. */
  void write(ByteBuffer data);

  /** Ends the data, and returns once ClickHouse has stored it all. */
  void finish();

  @Override
  void close();
}
