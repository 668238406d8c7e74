package dev.weft.worker.exchange;

import dev.weft.block.Block;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.BlockSizer;
import dev.weft.worker.pipeline.Sink;
import java.util.concurrent.CompletableFuture;

/** Coalesces and splits blocks to a useful size before it passes them on. */
public final class SizedSink implements Sink {
  private final Sink target;
  private final BlockSizer sizer;

  public SizedSink(Sink target, int blockRows, QueryMemory memory) {
    this.target = target;
    this.sizer = new BlockSizer(blockRows, memory);
  }

  @Override
  public CompletableFuture<?> ready() {
    return target.ready();
  }

  @Override
  public void add(Block block) {
    sizer.add(block);
    pass();
  }

  @Override
  public void finish() {
    sizer.flush();
    pass();
    target.finish();
  }

  @Override
  public CompletableFuture<?> unwanted() {
    return target.unwanted();
  }

  @Override
  public void close() {
    sizer.clear();
    target.close();
  }

  private void pass() {
    for (Block block = sizer.poll(); block != null; block = sizer.poll()) {
      target.add(block);
    }
  }
}
