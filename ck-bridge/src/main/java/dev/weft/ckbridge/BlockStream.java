package dev.weft.ckbridge;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.plan.message.ReadCounts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's result, for one thread at a time. Closing it early stops the query. */
public interface BlockStream extends AutoCloseable {
  /** The next block, which has rows; or null after the last. An error may follow good blocks. */
  @Nullable Block next();

  /** The columns of the last block. ClickHouse does not describe an empty result. */
  List<Field> fields();

  /**
   * What ClickHouse has read, once the last block was taken. A server tells only what it had read
   * when it began to answer.
   */
  default ReadCounts read() {
    return ReadCounts.NONE;
  }

  @Override
  void close();
}
