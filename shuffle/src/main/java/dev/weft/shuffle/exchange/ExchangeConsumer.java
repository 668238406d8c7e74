package dev.weft.shuffle.exchange;

import dev.weft.block.Block;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of an exchange, safe for many threads. Blocks are decoded on the thread that
 * polls, and polling is what gives a sender credit for more. If a sender is lost before its end,
 * every method but close throws.
 */
public interface ExchangeConsumer extends AutoCloseable {
  /** Stands for any sender in place of an index, and for all senders in {@link #finished}. */
  int ANY_SENDER = -1;

  /** A sender's next block, or null if none is here. */
  @Nullable Block poll(int sender);

  /**
   * Like {@link #poll}, as a Native block whose columns have {@linkplain Field#numbered numbered}
   * names, unless it was sent encoded. A block from another node is not decoded. Its strings may be
   * LowCardinality.
   */
  @Nullable ByteBuffer pollEncoded(int sender);

  /** Whether the sender has ended and all its blocks have been polled. */
  boolean finished(int sender);

  /**
   * Completes when there may be a block to poll, or the sender has finished, or the exchange has
   * failed.
   */
  CompletableFuture<?> available(int sender);

  /** Tells the senders that no more rows are wanted. After it, every sender counts as finished. */
  @Override
  void close();
}
