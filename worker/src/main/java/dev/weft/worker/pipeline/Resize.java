package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import dev.weft.worker.memory.QueryMemory;

/** Coalesces and splits its input's blocks to a useful size. */
public final class Resize implements Operator {
  private final Operator input;
  private final BlockSizer sizer;

  public Resize(Operator input, int blockRows, QueryMemory memory) {
    this.input = input;
    this.sizer = new BlockSizer(blockRows, memory);
  }

  @Override
  public Step next() {
    Block block = sizer.poll();
    if (block != null) {
      return Step.of(block);
    }
    Step step = input.next();
    switch (step) {
      case Step.Rows(Block rows) -> sizer.add(rows);
      case Step.End _ -> sizer.flush();
      case Step.Wait _ -> {}
    }
    block = sizer.poll();
    if (block != null) {
      return Step.of(block);
    }
    return step instanceof Step.Rows ? Step.AGAIN : step;
  }

  @Override
  public void close() {
    sizer.clear();
    input.close();
  }
}
