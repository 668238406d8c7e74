package dev.weft.shuffle.exchange;

import dev.weft.block.Block;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * The sending end of an exchange, safe for many threads. Once the exchange has failed, every method
 * throws.
 */
public interface ExchangeProducer {
  /**
   * Back-pressure: completes when every receiver has credit left. {@link #send} never blocks or
   * refuses, so a sender must wait on this first.
   */
  CompletableFuture<?> ready();

  /** Blocks reach a receiver in the order in which they were sent. */
  void send(int receiver, Block block);

  /** Sends a block to every receiver, encoding it at most once. */
  void broadcast(Block block);

  /**
   * Sends one Native block with rows to every receiver as it is. Its columns must be laid out as
   * the exchange's types are.
   */
  void broadcastEncoded(ByteBuffer block);

  /** Completes once every receiver has closed its end, so that the sender can stop early. */
  CompletableFuture<?> unwanted();

  /**
   * Marks the end of the rows. The future is done when all have been delivered, or are unwanted.
   */
  CompletableFuture<?> finish();

  /** The encoded bytes that went to other nodes. */
  long bytesSent();
}
