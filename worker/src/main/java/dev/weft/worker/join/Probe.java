package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.block.column.ByteColumn;
import dev.weft.plan.physical.JoinKind;
import dev.weft.worker.expression.Evaluator;
import dev.weft.worker.expression.Rows;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.vector.Positions;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Probes a join's table with one stream. For each block it gives the matching pairs, a bounded
 * number at a time, and then the rows that stand alone. The probe that ends last gives the build
 * rows that stand alone.
 */
final class Probe implements Operator {
  /** Wide rows come in fewer at a time, to keep a block near this size. */
  private static final long BLOCK_BYTES = 16 << 20;

  private final HashJoin join;
  private final Operator input;
  private final JoinKind kind;
  private final @Nullable Evaluator residual;
  private final JoinOutput output;
  private final int blockRows;
  private @Nullable Current current;
  private boolean inputClosed;
  private int nextBuildRow = Integer.MAX_VALUE;

  private record Current(Block block, Candidates candidates, byte[] matched, int limit) {}

  Probe(
      HashJoin join,
      Operator input,
      JoinKind kind,
      @Nullable Evaluator residual,
      JoinOutput output,
      int blockRows) {
    this.join = join;
    this.input = input;
    this.kind = kind;
    this.residual = residual;
    this.output = output;
    this.blockRows = blockRows;
  }

  @Override
  public Step next() {
    HashJoin.Built built = join.built();
    if (built == null) {
      return new Step.Wait(join.ready());
    }
    if (inputClosed) {
      return buildRowsAlone(built);
    }
    Current probing = current;
    if (probing == null) {
      Step step =
          built.table().matchesNothing() && !givesUnmatchedProbeRows() ? Step.END : input.next();
      if (step instanceof Step.Wait) {
        return step;
      }
      if (!(step instanceof Step.Rows(Block block))) {
        closeInput();
        if (join.probeEnded() && HashJoin.givesBuildRowsAtEnd(kind)) {
          nextBuildRow = 0;
        }
        return Step.AGAIN;
      }
      probing = start(block, built.table());
      current = probing;
    }
    if (!probing.candidates().exhausted()) {
      return match(probing, built);
    }
    current = null;
    return probeRowsAlone(probing);
  }

  private Current start(Block block, JoinTable table) {
    Block build = table.rows();
    long rowBytes = 1 + block.bytes() / block.rows() + build.bytes() / Math.max(1, build.rows());
    return new Current(
        block,
        table.candidates(block),
        new byte[block.rows()],
        Math.clamp(BLOCK_BYTES / rowBytes, 1, blockRows));
  }

  private Step match(Current probing, HashJoin.Built built) {
    Candidates candidates = probing.candidates();
    Block build = built.table().rows();
    switch (kind) {
      case SEMI, ANTI, MARK -> {
        if (residual == null) {
          candidates.markProbeRows(probing.matched());
        } else {
          Pairs pairs = candidates.nextPairsOfUnmatched(probing.matched(), probing.limit());
          mark(probing.matched(), passing(pairs, probing.block(), build).probeRows());
        }
      }
      case RIGHT_SEMI, RIGHT_ANTI -> {
        if (residual == null) {
          candidates.markBuildRows(built.matched());
        } else {
          Pairs pairs = candidates.nextPairs(probing.limit());
          byte[] known =
              new ByteColumn(built.matched(), null).take(pairs.buildRows(), pairs.size()).values();
          Pairs open = pairs.keep(Positions.where(known, false));
          mark(built.matched(), passing(open, probing.block(), build).buildRows());
        }
      }
      case INNER, LEFT, RIGHT, FULL -> {
        Pairs pairs = passing(candidates.nextPairs(probing.limit()), probing.block(), build);
        if (givesUnmatchedProbeRows()) {
          mark(probing.matched(), pairs.probeRows());
        }
        if (HashJoin.givesBuildRowsAtEnd(kind)) {
          mark(built.matched(), pairs.buildRows());
        }
        return Step.of(output.pairs(probing.block(), build, pairs));
      }
    }
    return Step.AGAIN;
  }

  private Pairs passing(Pairs pairs, Block probe, Block build) {
    return residual == null || pairs.size() == 0
        ? pairs
        : pairs.keep(residual.matches(new Rows(pairs.size(), output.columns(probe, build, pairs))));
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

  private Step buildRowsAlone(HashJoin.Built built) {
    byte[] matched = built.matched();
    if (nextBuildRow >= matched.length) {
      return Step.END;
    }
    int flip = kind == JoinKind.RIGHT_SEMI ? 0 : 1;
    int[] rows = new int[Math.min(blockRows, matched.length)];
    int count = 0;
    for (; nextBuildRow < matched.length && count < rows.length; nextBuildRow++) {
      rows[count] = nextBuildRow;
      count += matched[nextBuildRow] ^ flip;
    }
    return Step.of(output.buildRows(built.table().rows(), Arrays.copyOf(rows, count)));
  }

  private boolean givesUnmatchedProbeRows() {
    return switch (kind) {
      case LEFT, FULL, ANTI, MARK -> true;
      case INNER, RIGHT, SEMI, RIGHT_SEMI, RIGHT_ANTI -> false;
    };
  }

  private static void mark(byte[] flags, int[] rows) {
    for (int row : rows) {
      flags[row] = 1;
    }
  }

  private void closeInput() {
    if (!inputClosed) {
      inputClosed = true;
      input.close();
    }
  }

  @Override
  public void close() {
    current = null;
    closeInput();
    join.probeClosed();
  }
}
