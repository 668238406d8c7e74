package dev.weft.plan.message;

import java.util.List;

/** What is asked of the nodes that make or get the rows of an INSERT. */
public sealed interface IngestRequest<R extends Reply> extends Request<R> {
  /**
   * Adds rows to the node's staging tables. A sender has one of these in flight to a node at most.
   *
   * @param columns the names of the stored columns, which every piece has
   * @param casts a select list that gives them their types, or empty if ClickHouse's reader can
   * @param rowsBefore in the last request, how many rows all earlier ones brought from any sender,
   *     so that a node notices their loss
   * @param last whether all senders are done, and the reply must wait until all rows are on disk
   */
  record Stage(
      String insert,
      long tableId,
      long catalogVersion,
      List<String> columns,
      String casts,
      List<Piece> pieces,
      long rowsBefore,
      boolean last)
      implements IngestRequest<Reply.Done> {}

  /**
   * Takes the place of {@code run} on a node of stage 0. The node runs its tasks, and stages the
   * rows of that stage on the nodes that store them.
   */
  record Write(String insert, MasterReply.InsertTarget target, QueryRequest.Run run)
      implements IngestRequest<IngestReply.Written> {}

  /** Ends a {@link Write}, unless it has ended. */
  record Stop(String insert) implements IngestRequest<Reply.Done> {}

  /** One Native block for one bucket. */
  record Piece(int bucket, int rows, byte[] data) {}

  /**
   * Publishes the staged rows, or drops them. It may arrive twice, or after the node has done so.
   */
  record Finish(String insert, boolean committed) implements IngestRequest<Reply.Done> {}
}
