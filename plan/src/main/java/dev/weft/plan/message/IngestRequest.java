package dev.weft.plan.message;

import java.util.List;

/** The requests of an INSERT's two-phase commit, to the nodes that produce or store its rows. */
public sealed interface IngestRequest<R extends Reply> extends Request<R> {
  /**
   * Rows of one table. It is a stored format, since small inserts are logged so.
   *
   * @param columns the names of the stored columns, which every piece has
   * @param casts a select list that gives them their types, or empty if ClickHouse's reader can
   */
  record Rows(List<String> columns, String casts, List<Piece> pieces) {
    public long bytes() {
      return pieces.stream().mapToLong(piece -> piece.data().length).sum();
    }

    public List<Integer> buckets() {
      return pieces.stream().map(Piece::bucket).distinct().toList();
    }

    public Rows of(int bucket) {
      return new Rows(
          columns, casts, pieces.stream().filter(piece -> piece.bucket() == bucket).toList());
    }
  }

  /** One Native block for one bucket. */
  record Piece(int bucket, int rows, byte[] data) {}

  /** Logs all of a small insert's rows for this node, and then does what {@link Prepare} does. */
  record Append(String insert, long tableId, long catalogVersion, Rows rows)
      implements IngestRequest<IngestReply.Prepared> {}

  /**
   * Adds rows to the node's staging tables. A sender has one of these in flight to a node at most.
   *
   * @param rowsBefore in the last request, how many rows all earlier ones brought from any sender,
   *     so that a node detects lost rows
   * @param last whether all senders are done, and the reply must wait until all rows are on disk
   * @param mostPartitions how many partitions of a bucket one block may reach; 0 for any number
   */
  record Stage(
      String insert,
      long tableId,
      long catalogVersion,
      Rows rows,
      long rowsBefore,
      boolean last,
      long mostPartitions)
      implements IngestRequest<Reply.Done> {}

  /**
   * Runs the SELECT of an INSERT, in place of {@code run} on a node of stage 0. The node runs its
   * tasks, and stages that stage's rows on the nodes that store them.
   */
  record Write(
      String transaction,
      MasterReply.InsertTarget target,
      List<ViewFeed> feeds,
      QueryRequest.Run run)
      implements IngestRequest<IngestReply.Written> {}

  /**
   * Like {@link Stage}, but takes a bucket's rows from a backup.
   *
   * @param storedId the id that the table had
   * @param place where ClickHouse finds the bucket
   */
  record Restore(
      String insert, long tableId, long catalogVersion, long storedId, int bucket, String place)
      implements IngestRequest<Reply.Done> {}

  /** Cancels a {@link Write} , unless it has ended. */
  record Stop(String transaction) implements IngestRequest<Reply.Done> {}

  /**
   * The prepare phase: the insert is about to commit, at a timestamp no earlier than the reply's.
   */
  record Prepare(String insert) implements IngestRequest<IngestReply.Prepared> {}

  /**
   * Takes a {@link Prepare} back and keeps the rows. The reply waits until the table is not sealed.
   */
  record Withdraw(String insert) implements IngestRequest<Reply.Done> {}

  /** Makes the rows visible. It may arrive twice, or after the node has done so. */
  record Publish(String insert, long time) implements IngestRequest<Reply.Done> {}

  /**
   * Drops the rows, and stops any work on them. It may arrive twice, or after the node has done so.
   */
  record Discard(String insert) implements IngestRequest<Reply.Done> {}
}
