package dev.weft.initiator.session;

import dev.weft.block.Block;
import dev.weft.block.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a statement gives. */
public sealed interface Result {
  record Done(long rowsWritten) implements Result {}

  /** Rows, for one thread at a time. Closing them early stops the query. */
  non-sealed interface Rows extends Result, AutoCloseable {
    List<Field> fields();

    /** Waits for the next block; gives null after the last. An error may follow good blocks. */
    @Nullable Block next();

    /** The rows that scans gave, known once the last block has been read. */
    long rowsScanned();

    @Override
    void close();
  }
}
