package dev.weft.worker.spill;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Materializes rows for several readers, each of which gets all of them. A reader may wait for
 * another, so writers get no back-pressure, which could deadlock: a block is held until every
 * reader has taken it or has closed, on disk if memory is short. All writers and readers must be
 * added before any is used.
 */
public final class Spool {
  /** Its bytes are 0 if it is on disk. */
  private record Held(Supplier<Block> block, long bytes, AtomicInteger unread) {}

  private final Reservation memory;
  private final Set<Deque<Held>> readers = Collections.newSetFromMap(new IdentityHashMap<>());
  private final CompletableFuture<Void> unwanted = new CompletableFuture<>();
  private CompletableFuture<Void> changed = new CompletableFuture<>();
  private int writers;
  private @Nullable SpillFile file;

  public Spool(QueryMemory memory) {
    this.memory = memory.reservation("rows that the query reads several times");
  }

  public synchronized Sink writer(List<Type> types, Workspace space) {
    writers++;
    return new Sink() {
      @Override
      public void add(Block block) {
        change(() -> hold(block, types, space));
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

  /** Adds one reader, as {@code lanes} operators that divide its rows among them. */
  public synchronized List<Operator> reader(int lanes) {
    Deque<Held> unread = new ArrayDeque<>();
    readers.add(unread);
    AtomicInteger open = new AtomicInteger(lanes);
    Operator lane =
        new Operator() {
          @Override
          public Step next() {
            return poll(unread);
          }

          @Override
          public void close() {
            if (open.decrementAndGet() == 0 && removeReader(unread)) {
              unwanted.complete(null);
            }
          }
        };
    return Collections.nCopies(lanes, lane);
  }

  private void hold(Block block, List<Type> types, Workspace space) {
    if (readers.isEmpty()) {
      return;
    }
    AtomicInteger count = new AtomicInteger(readers.size());
    Held held;
    if (space.admits(memory, memory.bytes() + block.bytes())) {
      memory.grow(block.bytes());
      memory.settle();
      held = new Held(() -> block, block.bytes(), count);
    } else {
      SpillFile disk = file == null ? space.file(types) : file;
      file = disk;
      SpillFile.Extent extent = disk.write(block);
      held = new Held(() -> disk.read(extent), 0, count);
    }
    readers.forEach(unread -> unread.add(held));
  }

  private Step poll(Deque<Held> unread) {
    Held held;
    synchronized (this) {
      held = unread.poll();
      if (held == null) {
        return writers == 0 ? Step.END : new Step.Wait(changed);
      }
      release(held);
    }
    return Step.of(held.block().get());
  }

  /** Removes a reader, and returns whether it was the last. */
  private synchronized boolean removeReader(Deque<Held> unread) {
    unread.forEach(this::release);
    unread.clear();
    readers.remove(unread);
    if (readers.isEmpty() && file != null) {
      file.close();
    }
    return readers.isEmpty();
  }

  private void release(Held held) {
    if (held.unread().decrementAndGet() == 0) {
      memory.shrink(held.bytes());
    }
  }

  private void change(Runnable change) {
    CompletableFuture<Void> waiting;
    synchronized (this) {
      change.run();
      waiting = changed;
      changed = new CompletableFuture<>();
    }
    waiting.complete(null);
  }
}
