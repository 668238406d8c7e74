package dev.weft.initiator.insert;

import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.plan.message.MasterReply;
import dev.weft.sql.tree.InsertHead;
import java.io.IOException;
import java.util.function.DoubleConsumer;
import java.util.function.IntFunction;

/** Stores the rows of an INSERT in one kind of table. Its methods block. */
public interface TableWriter {
  /** Opens the INSERT's rows on this node. */
  interface Rows {
    RowSource open(InsertContext context) throws IOException;

    /** Whether the INSERT can begin again after they were opened. It may wait for the client. */
    boolean areRepeatable() throws IOException;

    /** Whether they are short VALUES, which may be read before the INSERT begins. */
    boolean areFew();
  }

  /**
   * The table has changed since the INSERT was resolved. It has written nothing, and may begin
   * again.
   */
  final class Outdated extends RuntimeException {}

  /** The context, without any default that this node must not compute. */
  InsertContext vetted(InsertContext context);

  /**
   * Returns once the rows are stored.
   *
   * @param source left unopened by a writer that runs the head's SELECT itself
   * @param watcher is told of such a SELECT
   */
  InsertOutcome write(
      InsertContext context,
      MasterReply.InsertTarget target,
      InsertHead head,
      Rows source,
      Origin origin,
      QueryWatcher watcher)
      throws IOException;

  /** See {@link Inserts#restore}. */
  void restore(
      InsertContext context, long storedId, IntFunction<String> places, DoubleConsumer progress);
}
