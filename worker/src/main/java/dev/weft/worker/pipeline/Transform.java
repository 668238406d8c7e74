package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import java.util.function.UnaryOperator;

/** Turns each block into another, which may be empty. */
public record Transform(Operator input, UnaryOperator<Block> function) implements Operator {
  @Override
  public Step next() {
    Step step = input.next();
    return step instanceof Step.Rows(Block block) ? Step.of(function.apply(block)) : step;
  }

  @Override
  public void close() {
    input.close();
  }
}
