package dev.weft.worker.exchange;

import dev.weft.block.Block;
import dev.weft.worker.pipeline.BlockSizer;
import dev.weft.worker.pipeline.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Coalesces and splits the blocks that all lanes of a task send to one receiver. They share it, so
 * more lanes need no more memory.
 */
final class SendBuffer {
  private final BlockSizer sizer;
  private int open;

  SendBuffer(BlockSizer sizer) {
    this.sizer = sizer;
  }

  /**
   * One lane's end. Blocks leave through the target of whichever lane completes them, and are
   * encoded outside the lock.
   */
  synchronized Sink sink(Sink target) {
    open++;
    return new Sink() {
      @Override
      public CompletableFuture<?> ready() {
        return target.ready();
      }

      @Override
      public void add(Block block) {
        sized(() -> sizer.add(block)).forEach(target::add);
      }

      @Override
      public void finish() {
        sized(sizer::flush).forEach(target::add);
        target.finish();
      }

      @Override
      public CompletableFuture<?> unwanted() {
        return target.unwanted();
      }

      @Override
      public void close() {
        leave();
        target.close();
      }
    };
  }

  /** Changes the sizer, and takes the blocks that are then complete. */
  private synchronized List<Block> sized(Runnable change) {
    change.run();
    List<Block> complete = new ArrayList<>();
    for (Block block = sizer.poll(); block != null; block = sizer.poll()) {
      complete.add(block);
    }
    return complete;
  }

  private synchronized void leave() {
    if (--open == 0) {
      sizer.clear();
    }
  }
}
