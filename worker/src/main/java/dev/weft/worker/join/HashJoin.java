package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.expression.Evaluator;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.RowBuffer;
import dev.weft.worker.pipeline.Sink;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One task's join: what its builders and its probes share. */
public final class HashJoin {
  /** Hears of the build side once, to make runtime filters of it. */
  public interface Listener {
    void built(Block rows);

    /** The join's rows are no longer wanted, so it will not be built. */
    void abandoned();
  }

  /**
   * The finished build side.
   *
   * @param matched a flag for each row, if the kind of join needs it. Probes only ever write 1, and
   *     it is read for certain only after they have all ended
   */
  record Built(JoinTable table, byte[] matched) {}

  private final PlanNode.HashJoin plan;
  private final List<Type> probeTypes;
  private final List<Type> buildTypes;
  private final Listener listener;
  private final Reservation memory;
  private final RowBuffer buffer;
  private final CompletableFuture<Void> ready = new CompletableFuture<>();
  private final CompletableFuture<Void> unwanted = new CompletableFuture<>();
  private final AtomicInteger buildersRunning = new AtomicInteger();
  private final AtomicInteger probesRunning = new AtomicInteger();
  private final AtomicInteger probesOpen = new AtomicInteger();
  private final AtomicInteger users = new AtomicInteger();
  private volatile @Nullable Built built;

  public HashJoin(PlanNode.HashJoin plan, Listener listener, QueryMemory memory) {
    this.plan = plan;
    this.probeTypes = plan.probe().types();
    this.buildTypes = plan.build().types();
    this.listener = listener;
    this.memory = memory.reservation("a join");
    this.buffer = new RowBuffer(buildTypes, this.memory);
  }

  /** Adds a builder. All builders and probes must be added before any of them runs. */
  public Sink builder() {
    buildersRunning.incrementAndGet();
    users.incrementAndGet();
    return new Sink() {
      @Override
      public void add(Block block) {
        synchronized (buffer) {
          buffer.add(block);
        }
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

  public Operator probe(Operator input, @Nullable Evaluator residual, int blockRows) {
    probesRunning.incrementAndGet();
    probesOpen.incrementAndGet();
    users.incrementAndGet();
    return new Probe(
        this,
        input,
        plan.kind(),
        residual,
        new JoinOutput(plan, probeTypes, buildTypes, memory),
        blockRows);
  }

  @Nullable Built built() {
    return built;
  }

  CompletableFuture<?> ready() {
    return ready;
  }

  /** Notes that a probe has seen all its rows, and says whether it was the last. */
  boolean probeEnded() {
    return probesRunning.decrementAndGet() == 0;
  }

  void probeClosed() {
    if (probesOpen.decrementAndGet() == 0) {
      unwanted.complete(null);
    }
    leave();
  }

  static boolean givesBuildRowsAtEnd(JoinKind kind) {
    return switch (kind) {
      case RIGHT, FULL, RIGHT_SEMI, RIGHT_ANTI -> true;
      case INNER, LEFT, SEMI, ANTI, MARK -> false;
    };
  }

  private void build() {
    Block rows = buffer.drain();
    // The filters go first, so that scans start while the table is built.
    listener.built(rows);
    JoinTable table =
        new JoinTable(rows, new JoinKeys(plan.keys(), probeTypes, buildTypes), memory);
    built =
        new Built(
            table, memory.ensure(new byte[0], givesBuildRowsAtEnd(plan.kind()) ? rows.rows() : 0));
    ready.complete(null);
  }

  private void leave() {
    if (users.decrementAndGet() == 0) {
      built = null;
      buffer.clear();
      memory.clear();
      if (buildersRunning.get() > 0) {
        listener.abandoned();
      }
    }
  }
}
