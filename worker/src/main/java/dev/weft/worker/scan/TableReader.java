package dev.weft.worker.scan;

import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.physical.SqlTemplate;
import java.util.List;

/** Runs the scans of one kind of table on a node. Safe for many threads. */
public interface TableReader {
  /** Starts a statement. It blocks. */
  BlockStream open(ScanCall call);

  /** Stops the statement of this id. It does not block. */
  void cancel(String id);

  /**
   * What the statement of this id has read so far. It blocks.
   *
   * @param own the node's own engine
   */
  default ReadCounts readSoFar(String id, Engine own) {
    return own.readSoFar(id);
  }

  /** A statement's failure, with its tables named as users know them. */
  default WeftException explain(WeftException failure, SqlTemplate template) {
    return failure;
  }

  /** Divides a task's splits into those that one statement can read. */
  default List<List<Integer>> batches(List<Integer> splits) {
    return List.of(splits);
  }
}
