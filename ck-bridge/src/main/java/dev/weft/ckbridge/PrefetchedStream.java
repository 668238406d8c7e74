package dev.weft.ckbridge;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.plan.message.ReadCounts;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A stream whose first blocks are buffered before any is returned, so that a hedged request or a
 * retry can still replace it.
 */
public final class PrefetchedStream implements BlockStream {
  /**
   * The buffer of a hedged scan: enough to expose a slow replica, and to hold the whole result of
   * most aggregates.
   */
  public static final long RACE_BYTES = 8 << 20;

  private final BlockStream stream;
  private final Queue<Block> held = new ArrayDeque<>();
  private boolean ended;

  /**
   * Blocks until {@code bytes} are buffered or the stream ends. If that fails, it closes the
   * stream.
   */
  public PrefetchedStream(BlockStream stream, long bytes) {
    this.stream = stream;
    try {
      for (long room = bytes; room > 0 && !ended; ) {
        Block block = stream.next();
        if (block == null) {
          ended = true;
        } else {
          held.add(block);
          room -= Math.max(1, block.bytes());
        }
      }
    } catch (RuntimeException | Error failure) {
      stream.close();
      throw failure;
    }
  }

  @Override
  public @Nullable Block next() {
    return held.isEmpty() && !ended ? stream.next() : held.poll();
  }

  @Override
  public List<Field> fields() {
    return stream.fields();
  }

  @Override
  public ReadCounts read() {
    return stream.read();
  }

  @Override
  public void close() {
    stream.close();
  }
}
