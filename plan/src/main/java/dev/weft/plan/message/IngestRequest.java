package dev.weft.plan.message;

import java.util.List;

/** What an initiator asks of the nodes that get the rows of an INSERT. */
public sealed interface IngestRequest<R extends Reply> extends Request<R> {
  /**
   * Adds rows to the node's staging tables. An insert has one of these in flight to a node at most.
   *
   * @param columns the names of the stored columns, which every piece has
   * @param casts a select list that gives them their types, or empty if ClickHouse's reader can
   * @param rowsBefore how many rows earlier requests brought, so that a node notices their loss
   * @param last whether the reply must wait until all rows are on disk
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

  /** One Native block for one bucket. */
  record Piece(int bucket, int rows, byte[] data) {}

  /**
   * Publishes the staged rows, or drops them. It may arrive twice, or after the node has done so.
   */
  record Finish(String insert, boolean committed) implements IngestRequest<Reply.Done> {}
}
