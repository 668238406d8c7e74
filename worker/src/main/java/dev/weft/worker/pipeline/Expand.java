package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Emits several projections of each input block, one at a time, as grouping sets need. */
public final class Expand implements Operator {
  private final Operator input;
  private final List<UnaryOperator<Block>> variants;
  private @Nullable Block current;
  private int variant;

  public Expand(Operator input, List<UnaryOperator<Block>> variants) {
    this.input = input;
    this.variants = variants;
  }

  @Override
  public Step next() {
    if (current == null || variant == variants.size()) {
      Step step = input.next();
      if (!(step instanceof Step.Rows(Block block))) {
        return step;
      }
      current = block;
      variant = 0;
    }
    return Step.of(variants.get(variant++).apply(current));
  }

  @Override
  public void close() {
    input.close();
  }
}
