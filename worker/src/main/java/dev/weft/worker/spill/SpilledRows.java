package dev.weft.worker.spill;

import dev.weft.block.Block;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Some of a file's blocks, in order. Many threads may add, and all have ended before any reads. */
public final class SpilledRows {
  private final SpillFile file;
  private final List<SpillFile.Extent> extents = new ArrayList<>();
  private long rows;
  private long bytes;

  public SpilledRows(SpillFile file) {
    this.file = file;
  }

  public void add(Block block) {
    SpillFile.Extent extent = file.write(block);
    synchronized (this) {
      extents.add(extent);
      rows += block.rows();
      bytes += extent.length();
    }
  }

  public synchronized long rows() {
    return rows;
  }

  /** The bytes that the rows take on disk. */
  public synchronized long bytes() {
    return bytes;
  }

  public Block block(int index) {
    return file.read(extents.get(index));
  }

  /** The blocks as they were added. Closing it leaves the file open. */
  public Operator reader() {
    Iterator<SpillFile.Extent> unread = extents.iterator();
    return new Operator() {
      @Override
      public Step next() {
        return unread.hasNext() ? Step.of(file.read(unread.next())) : Step.END;
      }

      @Override
      public void close() {}
    };
  }
}
