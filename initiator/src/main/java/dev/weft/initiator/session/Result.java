package dev.weft.initiator.session;

import dev.weft.block.Field;
import dev.weft.ckbridge.BlockStream;
import dev.weft.initiator.insert.InsertOutcome;
import dev.weft.sql.mysql.MySqlType;
import java.util.List;
import java.util.Map;

/** What a statement gives. */
public sealed interface Result {
  /**
   * @param rowsMatched for an UPDATE, also the rows that had their new values already
   * @param insertId see {@link InsertOutcome}
   */
  record Done(long rowsWritten, long rowsMatched, long insertId) implements Result {
    public Done(long rowsWritten, long rowsMatched) {
      this(rowsWritten, rowsMatched, 0);
    }

    public Done(long rowsWritten) {
      this(rowsWritten, rowsWritten);
    }
  }

  /** Rows, for one thread at a time. Closing them early stops the query. */
  non-sealed interface Rows extends Result, BlockStream {
    /** The columns, which are known before the first block. */
    @Override
    List<Field> fields();

    /** See {@link PhysicalPlan#declared}. */
    default Map<Integer, MySqlType> declared() {
      return Map.of();
    }
  }
}
