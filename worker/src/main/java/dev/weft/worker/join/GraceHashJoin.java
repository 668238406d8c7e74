package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.block.error.WeftException;
import dev.weft.worker.expression.Evaluator;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Chain;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.spill.Partitions;
import dev.weft.worker.spill.SpilledRows;
import dev.weft.worker.spill.Workspace;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A grace hash join, for a build side that is too large for memory. Both sides are hash-partitioned
 * to disk. Once the last probe has written its rows, the probes divide the partitions among them.
 */
final class GraceHashJoin implements AutoCloseable {
  private final JoinShape shape;
  private final Workspace space;
  private final int level;
  private final Partitions build;
  private final Partitions probe;
  private final CompletableFuture<Void> written = new CompletableFuture<>();
  private final AtomicInteger taken = new AtomicInteger();

  GraceHashJoin(JoinShape shape, Workspace space, int level) {
    this.shape = shape;
    this.space = space;
    this.level = level;
    build = new Partitions(space, shape.buildTypes(), shape.keys().types(), level);
    try {
      probe = new Partitions(space, shape.probeTypes(), shape.keys().types(), level);
    } catch (WeftException failure) {
      build.close();
      throw failure;
    }
  }

  void addBuild(Block block) {
    build.add(block, shape.keys().ofBuild(block));
  }

  /** Returns a probe operator, which may be pulled once the build side is complete. */
  Operator probe(Probe.Lane lane) {
    Operator writing =
        Chain.consuming(
            lane.input(),
            block -> probe.add(block, shape.keys().ofProbe(block)),
            () -> {
              if (lane.ended().getAsBoolean()) {
                written.complete(null);
              }
              return written;
            });
    return new Chain(writing, () -> nextPartition(lane.residual()), () -> {});
  }

  private @Nullable Operator nextPartition(@Nullable Evaluator residual) {
    for (int part = taken.getAndIncrement();
        part < Partitions.COUNT;
        part = taken.getAndIncrement()) {
      boolean builds = build.part(part).rows() > 0;
      boolean probes = probe.part(part).rows() > 0;
      if (probes
          ? (builds || shape.givesUnmatchedProbeRows())
          : (builds && shape.givesBuildRowsAtEnd())) {
        return join(part, residual);
      }
    }
    return null;
  }

  /**
   * Joins one partition: recursively, or piece by piece where one key has most of the rows and
   * partitioning again would not help.
   */
  private Operator join(int part, @Nullable Evaluator residual) {
    SpilledRows rows = build.part(part);
    Supplier<Probe.Lane> probes =
        () -> new Probe.Lane(probe.reader(part), residual, space.blockRows(), () -> true);
    Reservation memory = space.reservation("a join");
    boolean fits = memory.promise(2 * rows.bytes() + TableBuild.bytesPerRow(shape) * rows.rows());
    if (fits || rows.rows() <= space.blockRows() || rows.rows() > build.rows() / 2) {
      return new PiecewiseJoin(shape, build.reader(part), probes, memory, space);
    }
    GraceHashJoin finer = new GraceHashJoin(shape, space, level + 1);
    Deque<Supplier<Probe.Lane>> unprobed = new ArrayDeque<>(List.of(probes));
    return new Chain(
        Chain.consuming(build.reader(part), finer::addBuild, () -> Sink.NOW),
        () -> unprobed.isEmpty() ? null : finer.probe(unprobed.remove().get()),
        finer::close);
  }

  @Override
  public void close() {
    build.close();
    probe.close();
  }
}
