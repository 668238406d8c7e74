package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A small bounded queue between threads, with a fixed number of writers and readers. Futures are
 * completed outside its lock.
 */
public final class BlockQueue {
  /** Enough for a writer to work ahead while a reader is busy. */
  private static final int CAPACITY = 4;

  /** Rows that the reader who takes them decodes, so that one writer can keep many threads busy. */
  public interface Deferred extends AutoCloseable {
    long bytes();

    List<Block> decode();

    /** It is called exactly once, whether or not the rows were decoded. */
    @Override
    void close();
  }

  /** One writer's end. */
  public interface Writer extends Sink {
    /** Takes the rows over, and closes them even if it fails. */
    void defer(Deferred rows);
  }

  private record Decoded(Block block) implements Deferred {
    @Override
    public long bytes() {
      return block.bytes();
    }

    @Override
    public List<Block> decode() {
      return List.of(block);
    }

    @Override
    public void close() {}
  }

  private final Deque<Deferred> queued = new ArrayDeque<>();
  private final Reservation memory;
  private final CompletableFuture<Void> unwanted = new CompletableFuture<>();
  private CompletableFuture<Void> readable = new CompletableFuture<>();
  private CompletableFuture<Void> writable = new CompletableFuture<>();
  private int writers;
  private int readers;

  public BlockQueue(QueryMemory memory, int writers, int readers) {
    this.memory = memory.reservation("rows on their way");
    this.writers = writers;
    this.readers = readers;
  }

  public Writer writer() {
    return new Writer() {
      @Override
      public CompletableFuture<?> ready() {
        synchronized (BlockQueue.this) {
          return queued.size() < CAPACITY ? NOW : writable;
        }
      }

      @Override
      public void add(Block block) {
        defer(new Decoded(block));
      }

      @Override
      public void defer(Deferred rows) {
        boolean kept = false;
        try {
          kept = offer(rows);
        } finally {
          if (!kept) {
            rows.close();
          }
        }
        wakeReaders();
      }

      @Override
      public void finish() {
        synchronized (BlockQueue.this) {
          writers--;
        }
        wakeReaders();
      }

      @Override
      public CompletableFuture<?> unwanted() {
        return unwanted;
      }
    };
  }

  /** One reader's end. Each block goes to one reader. */
  public Operator reader() {
    Deque<Block> pieces = new ArrayDeque<>();
    return new Operator() {
      @Override
      public Step next() {
        return pieces.isEmpty() ? poll(pieces) : Step.of(pieces.remove());
      }

      @Override
      public void close() {
        if (removeReader()) {
          unwanted.complete(null);
          wakeReaders();
          wakeWriters();
        }
      }
    };
  }

  private synchronized boolean offer(Deferred rows) {
    if (readers > 0) {
      memory.grow(rows.bytes());
      queued.add(rows);
    }
    return readers > 0;
  }

  private Step poll(Deque<Block> pieces) {
    Deferred rows;
    synchronized (this) {
      rows = queued.poll();
      if (rows == null) {
        return writers == 0 || readers == 0 ? Step.END : new Step.Wait(readable);
      }
      memory.shrink(rows.bytes());
    }
    try (rows) {
      wakeWriters();
      pieces.addAll(rows.decode());
    }
    return pieces.isEmpty() ? Step.AGAIN : Step.of(pieces.remove());
  }

  private synchronized boolean removeReader() {
    if (--readers > 0) {
      return false;
    }
    queued.forEach(Deferred::close);
    queued.clear();
    memory.clear();
    return true;
  }

  private void wakeReaders() {
    CompletableFuture<Void> waiting;
    synchronized (this) {
      waiting = readable;
      readable = new CompletableFuture<>();
    }
    waiting.complete(null);
  }

  private void wakeWriters() {
    CompletableFuture<Void> waiting;
    synchronized (this) {
      waiting = writable;
      writable = new CompletableFuture<>();
    }
    waiting.complete(null);
  }
}
