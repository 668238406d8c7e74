package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import org.jspecify.annotations.Nullable;

/** OFFSET and LIMIT. It closes its input as soon as it has enough rows. */
public final class Limit implements Operator {
  private @Nullable Operator input;
  private long toSkip;
  private long toPass;

  public Limit(Operator input, long offset, long count) {
    this.input = input;
    this.toSkip = offset;
    this.toPass = count;
  }

  @Override
  public Step next() {
    if (input == null || toPass == 0) {
      close();
      return Step.END;
    }
    Step step = input.next();
    if (!(step instanceof Step.Rows(Block block))) {
      return step;
    }
    int skipped = (int) Math.min(toSkip, block.rows());
    int passed = (int) Math.min(toPass, block.rows() - skipped);
    toSkip -= skipped;
    toPass -= passed;
    return Step.of(block.slice(skipped, passed));
  }

  @Override
  public void close() {
    if (input != null) {
      input.close();
      input = null;
    }
  }
}
