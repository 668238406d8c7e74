package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import java.util.Iterator;
import java.util.List;

/** Emits blocks that are already in memory. */
public final class Replay implements Operator {
  private final Iterator<Block> blocks;

  public Replay(List<Block> blocks) {
    this.blocks = blocks.iterator();
  }

  @Override
  public Step next() {
    return blocks.hasNext() ? Step.of(blocks.next()) : Step.END;
  }

  @Override
  public void close() {}
}
