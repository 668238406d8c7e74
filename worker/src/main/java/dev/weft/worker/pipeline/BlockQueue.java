package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * A small bounded queue between threads, with a fixed number of writers and readers. Futures are
 * completed outside its lock.
 */
public final class BlockQueue {
  /** Enough for a writer to work ahead while a reader is busy. */
  private static final int CAPACITY = 4;

  private final Deque<Block> blocks = new ArrayDeque<>();
  private final Reservation memory;
  private final CompletableFuture<Void> unwanted = new CompletableFuture<>();
  private CompletableFuture<Void> changed = new CompletableFuture<>();
  private int writers;
  private int readers;

  public BlockQueue(QueryMemory memory, int writers, int readers) {
    this.memory = memory.reservation("rows on their way");
    this.writers = writers;
    this.readers = readers;
  }

  /** One writer's end. */
  public Sink writer() {
    return new Sink() {
      @Override
      public CompletableFuture<?> ready() {
        synchronized (BlockQueue.this) {
          return blocks.size() < CAPACITY ? NOW : changed;
        }
      }

      @Override
      public void add(Block block) {
        change(
            () -> {
              if (readers > 0) {
                memory.grow(block.bytes());
                blocks.add(block);
              }
            });
      }

      @Override
      public void finish() {
        change(() -> writers--);
      }

      @Override
      public CompletableFuture<?> unwanted() {
        return unwanted;
      }
    };
  }

  /** One reader's end. Each block goes to one reader. */
  public Operator reader() {
    return new Operator() {
      @Override
      public Step next() {
        return poll();
      }

      @Override
      public void close() {
        if (removeReader()) {
          unwanted.complete(null);
          change(() -> {});
        }
      }
    };
  }

  private Step poll() {
    Block block;
    CompletableFuture<Void> waiting;
    synchronized (this) {
      block = blocks.poll();
      if (block == null) {
        return writers == 0 || readers == 0 ? Step.END : new Step.Wait(changed);
      }
      memory.shrink(block.bytes());
      waiting = renew();
    }
    waiting.complete(null);
    return Step.of(block);
  }

  private synchronized boolean removeReader() {
    if (--readers > 0) {
      return false;
    }
    blocks.clear();
    memory.clear();
    return true;
  }

  private void change(Runnable change) {
    CompletableFuture<Void> waiting;
    synchronized (this) {
      change.run();
      waiting = renew();
    }
    waiting.complete(null);
  }

  private CompletableFuture<Void> renew() {
    CompletableFuture<Void> waiting = changed;
    changed = new CompletableFuture<>();
    return waiting;
  }
}
