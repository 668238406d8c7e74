package dev.weft.ckbridge;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.plan.message.ReadCounts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's result, for one thread at a time. Closing it early stops the query. */
public interface BlockStream extends AutoCloseable {
  /** The next block, which has rows; or null after the last. An error may follow good blocks. */
  @Nullable Block next();

  /**
   * Like {@link #next}, but leaves the decoding to the caller if it can. It does not set {@link
   * #fields}.
   */
  default @Nullable FetchedBlock fetch() {
    Block block = next();
    return block == null ? null : new FetchedBlock.Decoded(new NativeBlock(fields(), block));
  }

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
