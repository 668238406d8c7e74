package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Workspace;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A block nested-loop hash join, for a spilled partition that cannot be split further. It loads as
 * much of the build side as fits, and scans the probe side once for each such piece. So one key may
 * have any number of rows.
 */
final class PiecewiseJoin implements Operator {
  private final JoinShape shape;
  private final Operator build;
  private final Supplier<Probe.Lane> probes;
  private final Reservation memory;
  private final Reservation flags;
  private BuildBuffer piece;
  private @Nullable TableBuild building;
  private @Nullable MatchedRows passes;
  private @Nullable Block heldBack;
  private @Nullable Operator pass;
  private boolean last;

  PiecewiseJoin(
      JoinShape shape,
      Operator build,
      Supplier<Probe.Lane> probes,
      Reservation memory,
      Workspace space) {
    this.shape = shape;
    this.build = build;
    this.probes = probes;
    this.memory = memory;
    this.flags = space.reservation("a join");
    this.piece = new BuildBuffer(shape, memory);
  }

  @Override
  public Step next() {
    if (pass == null) {
      if (building == null) {
        fill();
      } else if (building.work() instanceof Step.End) {
        pass = new Probe(shape, building.built(), probes.get(), passes);
        building = null;
      }
      return Step.AGAIN;
    }
    Step step = pass.next();
    if (last || !(step instanceof Step.End)) {
      return step;
    }
    pass.close();
    pass = null;
    memory.clear();
    return Step.AGAIN;
  }

  private void fill() {
    Step step = heldBack == null ? build.next() : Step.of(heldBack);
    heldBack = null;
    if (step instanceof Step.Rows(Block block)) {
      Block prepared = piece.prepare(block);
      if (memory.promise(piece.bytesWith(prepared)) || piece.rows() == 0) {
        piece.add(prepared);
        return;
      }
      heldBack = prepared;
      passes = passes == null ? new MatchedRows(flags) : passes;
    }
    if (!(step instanceof Step.Wait)) {
      last = step instanceof Step.End;
      if (passes != null) {
        passes.begin(last);
      }
      building = new TableBuild(shape, piece, HashJoin.Listener.NONE, memory);
      piece = new BuildBuffer(shape, memory);
    }
  }

  @Override
  public void close() {
    if (pass != null) {
      pass.close();
    }
    build.close();
    memory.clear();
    flags.clear();
  }
}
