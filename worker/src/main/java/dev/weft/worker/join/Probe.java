package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.plan.physical.JoinKind;
import dev.weft.worker.expression.Evaluator;
import dev.weft.worker.expression.Rows;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.vector.Positions;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Probes a join's hash table with one stream. For each block it emits the matching pairs in bounded
 * batches, and then the probe rows that an outer, semi or anti join emits alone. The probe that
 * ends last emits such build rows.
 */
final class Probe implements Operator {
  /** Wide rows come in fewer at a time, to keep a block near this size. */
  private static final long BLOCK_BYTES = 16 << 20;

  private final JoinShape shape;
  private final JoinKind kind;
  private final BuildSide built;
  private final Lane lane;
  private final @Nullable MatchedRows passes;
  private final JoinOutput output;
  private final Candidates candidates;
  private final long buildRowBytes;
  private @Nullable Current current;
  private boolean inputClosed;
  private int nextBuildRow = Integer.MAX_VALUE;

  private record Current(Block block, byte[] matched, int limit) {}

  /**
   * One stream of probe rows.
   *
   * @param ended marks this stream as ended, and returns whether it was the last
   */
  record Lane(Operator input, @Nullable Evaluator residual, int blockRows, BooleanSupplier ended) {}

  /** {@code passes} is null unless the table holds only one piece of the build side. */
  Probe(JoinShape shape, BuildSide built, Lane lane, @Nullable MatchedRows passes) {
    this.shape = shape;
    this.kind = shape.plan().kind();
    this.built = built;
    this.lane = lane;
    this.passes = passes;
    this.output = new JoinOutput(shape, built.columns());
    this.candidates = new Candidates(built.table());
    this.buildRowBytes = built.columns().stream().mapToLong(BuildColumn::rowBytes).sum();
  }

  @Override
  public Step next() {
    if (inputClosed) {
      return buildRowsAlone();
    }
    Current probing = current;
    if (probing == null) {
      Step step =
          built.table().matchesNothing() && !shape.givesUnmatchedProbeRows() && passes == null
              ? Step.END
              : lane.input().next();
      if (step instanceof Step.Wait) {
        return step;
      }
      if (!(step instanceof Step.Rows(Block block))) {
        closeInput();
        if (lane.ended().getAsBoolean() && shape.givesBuildRowsAtEnd()) {
          nextBuildRow = 0;
        }
        return Step.AGAIN;
      }
      probing = start(block);
      current = probing;
    }
    if (!candidates.exhausted()) {
      return match(probing);
    }
    current = null;
    return passes == null || passes.remember(probing.matched())
        ? probeRowsAlone(probing)
        : Step.AGAIN;
  }

  private Current start(Block block) {
    candidates.start(block);
    long rowBytes = 1 + block.bytes() / block.rows() + buildRowBytes;
    return new Current(
        block,
        passes == null ? new byte[block.rows()] : passes.recall(block.rows()),
        Math.clamp(BLOCK_BYTES / rowBytes, 1, lane.blockRows()));
  }

  private Step match(Current probing) {

    switch (kind) {
      case SEMI, ANTI, MARK -> {
        if (lane.residual() == null) {
          candidates.markProbeRows(probing.matched());
        } else {
          Pairs pairs = candidates.nextPairsOfUnmatched(probing.matched(), probing.limit());
          passing(pairs, probing.block()).markProbeRows(probing.matched());
        }
      }
      case RIGHT_SEMI, RIGHT_ANTI -> {
        if (lane.residual() == null) {
          candidates.markBuildRows(built.matched());
        } else {
          Pairs open = candidates.nextPairs(probing.limit()).withoutBuildRows(built.matched());
          passing(open, probing.block()).markBuildRows(built.matched());
        }
      }
      case INNER, LEFT, RIGHT, FULL -> {
        Pairs pairs = passing(candidates.nextPairs(probing.limit()), probing.block());
        if (shape.givesUnmatchedProbeRows()) {
          pairs.markProbeRows(probing.matched());
        }
        if (shape.givesBuildRowsAtEnd()) {
          pairs.markBuildRows(built.matched());
        }
        return Step.of(output.pairs(probing.block(), pairs));
      }
    }
    return Step.AGAIN;
  }

  private Pairs passing(Pairs pairs, Block probe) {
    Evaluator residual = lane.residual();
    return residual == null || pairs.size() == 0
        ? pairs
        : pairs.keep(residual.matches(new Rows(pairs.size(), output.columns(probe, pairs))));
  }

  private Step probeRowsAlone(Current probing) {
    int[] rows =
        switch (kind) {
          case LEFT, FULL, ANTI -> Positions.where(probing.matched(), false);
          case SEMI -> Positions.where(probing.matched(), true);
          case MARK -> Positions.all(probing.block().rows());
          case INNER, RIGHT, RIGHT_SEMI, RIGHT_ANTI -> new int[0];
        };
    return rows.length == 0
        ? Step.AGAIN
        : Step.of(output.probeRows(probing.block(), rows, probing.matched()));
  }

  private Step buildRowsAlone() {
    byte[] matched = built.matched();
    if (nextBuildRow >= matched.length) {
      return Step.END;
    }
    int flip = kind == JoinKind.RIGHT_SEMI ? 0 : 1;
    int[] rows = new int[Math.min(lane.blockRows(), matched.length)];
    int count = 0;
    for (; nextBuildRow < matched.length && count < rows.length; nextBuildRow++) {
      rows[count] = nextBuildRow;
      count += matched[nextBuildRow] ^ flip;
    }
    return Step.of(output.buildRows(Arrays.copyOf(rows, count)));
  }

  private void closeInput() {
    if (!inputClosed) {
      inputClosed = true;
      lane.input().close();
    }
  }

  @Override
  public void close() {
    current = null;
    closeInput();
  }
}
