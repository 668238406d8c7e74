package dev.weft.worker.join;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.expression.Evaluator;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Workspace;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A hash join in one task: the state that its builders and probes share. If the build side outgrows
 * memory, it becomes a {@link GraceHashJoin}.
 */
public final class HashJoin {
  /** Is told once about the complete build side, to make runtime filters from it. */
  public interface Listener {
    Listener NONE =
        new Listener() {
          @Override
          public void built(Block rows) {}

          @Override
          public void unknown() {}
        };

    void built(Block rows);

    /**
     * The build rows will not be in one block: they have spilled, are too large for one, or are no
     * longer wanted.
     */
    void unknown();
  }

  private final JoinShape shape;
  private final Listener listener;
  private final Workspace space;
  private final Reservation memory;
  private final BuildBuffer buffer;
  private final CompletableFuture<Void> collected = new CompletableFuture<>();
  private final CompletableFuture<Void> unwanted = new CompletableFuture<>();
  private final AtomicInteger buildersRunning = new AtomicInteger();
  private final AtomicInteger probesRunning = new AtomicInteger();
  private final AtomicInteger probesOpen = new AtomicInteger();
  private final AtomicInteger users = new AtomicInteger();

  /** Null until all build rows are in the buffer. */
  private volatile @Nullable TableBuild table;

  /** Null while the build side fits in memory. */
  private volatile @Nullable GraceHashJoin spilled;

  public HashJoin(PlanNode.HashJoin plan, Listener listener, Workspace space) {
    this.shape = JoinShape.of(plan);
    this.listener = once(listener);
    this.space = space;
    this.memory = space.reservation("a join");
    this.buffer = new BuildBuffer(shape, memory);
  }

  /** Adds a builder. All builders and probes must be added before any of them runs. */
  public Sink builder() {
    buildersRunning.incrementAndGet();
    users.incrementAndGet();
    return new Sink() {
      @Override
      public void add(Block block) {
        collect(block);
      }

      @Override
      public void finish() {
        if (buildersRunning.decrementAndGet() == 0) {
          build();
        }
      }

      @Override
      public CompletableFuture<?> unwanted() {
        return unwanted;
      }

      @Override
      public void close() {
        leave();
      }
    };
  }

  /**
   * Adds a lane that gives no rows, and works on the table once the builders have ended. Probes do
   * too, but are not always being pulled.
   */
  public Operator tableBuilder() {
    users.incrementAndGet();
    CompletableFuture<?> called = CompletableFuture.anyOf(collected, unwanted);
    return new Operator() {
      @Override
      public Step next() {
        return !called.isDone()
            ? new Step.Wait(called)
            : unwanted.isDone() ? Step.END : workOnTable();
      }

      @Override
      public void close() {
        leave();
      }
    };
  }

  public Operator probe(Operator input, @Nullable Evaluator residual) {
    probesRunning.incrementAndGet();
    probesOpen.incrementAndGet();
    users.incrementAndGet();
    Probe.Lane lane =
        new Probe.Lane(
            input, residual, space.blockRows(), () -> probesRunning.decrementAndGet() == 0);
    return new Operator() {
      private @Nullable Operator chosen;

      @Override
      public Step next() {
        if (chosen == null) {
          Step building = workOnTable();
          if (!(building instanceof Step.End)) {
            return building;
          }
          GraceHashJoin disk = spilled;
          chosen =
              disk == null
                  ? new Probe(shape, requireNonNull(table).built(), lane, null)
                  : disk.probe(lane);
        }
        return chosen.next();
      }

      @Override
      public void close() {
        (chosen == null ? input : chosen).close();
        chosen = null;
        if (probesOpen.decrementAndGet() == 0) {
          unwanted.complete(null);
        }
        leave();
      }
    };
  }

  private void collect(Block block) {
    GraceHashJoin disk = spilled;
    if (disk == null) {
      Block prepared = buffer.prepare(block);
      synchronized (buffer) {
        if (spilled == null && space.admits(memory, buffer.bytesWith(prepared))) {
          buffer.add(prepared);
          return;
        }
        disk = spill();
      }
    }
    disk.addBuild(block);
  }

  private GraceHashJoin spill() {
    GraceHashJoin disk = spilled;
    if (disk == null) {
      disk = new GraceHashJoin(shape, space.unforced(), 0);
      spilled = disk;
      listener.unknown();
      buffer.drain().forEach(disk::addBuild);
      memory.clear();
    }
    return disk;
  }

  private void build() {
    if (spilled == null) {
      boolean small = buffer.rows() <= TableBuild.CHUNK_ROWS;
      TableBuild started = new TableBuild(shape, buffer, listener, memory);
      table = started;
      // A small table is done sooner than other lanes would wake.
      for (boolean working = small; working; ) {
        working = !(started.work() instanceof Step.End);
      }
    }
    collected.complete(null);
  }

  private Step workOnTable() {
    if (!collected.isDone()) {
      return new Step.Wait(collected);
    }
    TableBuild started = table;
    return started == null ? Step.END : started.work();
  }

  /** Passes on only the first call. */
  private static Listener once(Listener listener) {
    AtomicBoolean told = new AtomicBoolean();
    return new Listener() {
      @Override
      public void built(Block rows) {
        if (told.compareAndSet(false, true)) {
          listener.built(rows);
        }
      }

      @Override
      public void unknown() {
        if (told.compareAndSet(false, true)) {
          listener.unknown();
        }
      }
    };
  }

  private void leave() {
    if (users.decrementAndGet() == 0) {
      table = null;
      buffer.drain();
      memory.clear();
      GraceHashJoin disk = spilled;
      if (disk != null) {
        disk.close();
      }
      listener.unknown();
    }
  }
}
