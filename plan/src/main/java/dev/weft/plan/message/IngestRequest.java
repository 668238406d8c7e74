package dev.weft.plan.message;

import java.util.List;
import java.util.Map;

/** The requests of an INSERT's two-phase commit, to the nodes that produce or store its rows. */
public sealed interface IngestRequest<R extends Reply> extends Request<R> {
  /**
   * Adds rows to the node's staging tables. A sender has one of these in flight to a node at most.
   *
   * @param columns the names of the stored columns, which every piece has
   * @param casts a select list that gives them their types, or empty if ClickHouse's reader can
   * @param rowsBefore in the last request, how many rows all earlier ones brought from any sender,
   *     so that a node detects lost rows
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
   * Runs the SELECT of an INSERT, in place of {@code run} on a node of stage 0. The node runs its
   * tasks, and stages that stage's rows on the nodes that store them.
   */
  record Write(String insert, MasterReply.InsertTarget target, QueryRequest.Run run)
      implements IngestRequest<IngestReply.Written> {}

  /**
   * Like {@link Stage}, but takes the rows from a backup.
   *
   * @param places for each of the node's buckets, where ClickHouse finds it
   * @param storedId the id that the table had
   */
  record Restore(
      String insert, long tableId, long catalogVersion, long storedId, Map<Integer, String> places)
      implements IngestRequest<Reply.Done> {}

  /** Cancels a {@link Write}, unless it has ended. */
  record Stop(String insert) implements IngestRequest<Reply.Done> {}

  /** One Native block for one bucket. */
  record Piece(int bucket, int rows, byte[] data) {}

  /**
   * The prepare phase: the insert is about to commit, at a timestamp no earlier than the reply's.
   */
  record Prepare(String insert) implements IngestRequest<IngestReply.Prepared> {}

  /** Publishes the staged rows. It may arrive twice, or after the node has done so. */
  record Publish(String insert, long time) implements IngestRequest<Reply.Done> {}

  /** Drops the staged rows. It may arrive twice, or after the node has done so. */
  record Discard(String insert) implements IngestRequest<Reply.Done> {}
}
