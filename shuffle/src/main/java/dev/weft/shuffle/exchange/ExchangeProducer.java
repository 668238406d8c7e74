package dev.weft.shuffle.exchange;

import dev.weft.block.Block;
import java.util.concurrent.CompletableFuture;

/**
 * The sending end of an exchange, safe for many threads. Once the exchange has failed, every method
 * throws.
 */
public interface ExchangeProducer {
  /**
   * Done while every receiver's backlog is small. Sending always succeeds, so a sender must wait on
   * this first.
   */
  CompletableFuture<?> ready();

  /** Blocks reach a receiver in the order in which they were sent. */
  void send(int receiver, Block block);

  /** Sends a block to every receiver, encoding it at most once. */
  void broadcast(Block block);

  /** Done once every receiver has closed its end, after which rows are of no use. */
  CompletableFuture<?> unwanted();

  /**
   * Marks the end of the rows. The future is done when all have been delivered, or are unwanted.
   */
  CompletableFuture<?> finish();

  /** The encoded bytes that went to other nodes. */
  long bytesSent();
}
