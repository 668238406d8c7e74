package dev.weft.worker.join;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.expression.Evaluator;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.RowBuffer;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Workspace;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A hash join in one task: the state that its builders and probes share. If the build side outgrows
 * memory, it becomes a {@link GraceHashJoin}.
 */
public final class HashJoin {
  /** Is told once about the complete build side, to make runtime filters from it. */
  public interface Listener {
    void built(Block rows);

    /** The build rows will not be in memory: they have spilled, or are no longer wanted. */
    void unknown();
  }

  private final JoinShape shape;
  private final Listener listener;
  private final Workspace space;
  private final Reservation memory;
  private final RowBuffer buffer;
  private final CompletableFuture<Void> ready = new CompletableFuture<>();
  private final CompletableFuture<Void> unwanted = new CompletableFuture<>();
  private final AtomicInteger buildersRunning = new AtomicInteger();
  private final AtomicInteger probesRunning = new AtomicInteger();
  private final AtomicInteger probesOpen = new AtomicInteger();
  private final AtomicInteger users = new AtomicInteger();
  private volatile @Nullable BuildSide built;

  /** Null while the build side fits in memory. */
  private volatile @Nullable GraceHashJoin spilled;

  public HashJoin(PlanNode.HashJoin plan, Listener listener, Workspace space) {
    this.shape = JoinShape.of(plan);
    this.listener = listener;
    this.space = space;
    this.memory = space.reservation("a join");
    this.buffer = new RowBuffer(shape.buildTypes(), memory);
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
          if (!ready.isDone()) {
            return new Step.Wait(ready);
          }
          GraceHashJoin disk = spilled;
          chosen =
              disk == null
                  ? new Probe(shape, requireNonNull(built), lane, null, memory)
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
      Block flat = RowBuffer.flat(block);
      synchronized (buffer) {
        if (spilled == null
            && space.admits(memory, buffer.bytesWith(flat, BuildSide.bytesPerRow(shape)))) {
          buffer.add(flat);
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
      buffer.drainTo(disk::addBuild);
      memory.clear();
    }
    return disk;
  }

  private void build() {
    if (spilled == null) {
      Block rows = buffer.drain();
      // The filters go first, so that scans start while the table is built.
      listener.built(rows);
      built = BuildSide.of(rows, shape, memory);
    }
    ready.complete(null);
  }

  private void leave() {
    if (users.decrementAndGet() == 0) {
      built = null;
      buffer.clear();
      memory.clear();
      GraceHashJoin disk = spilled;
      if (disk != null) {
        disk.close();
      } else if (buildersRunning.get() > 0) {
        listener.unknown();
      }
    }
  }
}
