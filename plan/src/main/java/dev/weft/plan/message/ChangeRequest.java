package dev.weft.plan.message;

/**
 * The steps by which a node prepares a change of a table, in this order. A change is open in the
 * commit log like an INSERT, and {@link IngestRequest.Discard} cancels it.
 */
public sealed interface ChangeRequest<R extends Reply> extends Request<R> {
  /**
   * Takes a snapshot as {@link QueryRequest.Pin} does, and from then on keeps the later inserts'
   * rows too.
   */
  record Begin(String change, long tableId, long catalogVersion, long time)
      implements ChangeRequest<QueryReply.Time> {}

  /**
   * Adds rows to a table in memory, in which a mutation looks up what a query found for each row.
   *
   * @param structure its columns, of which the first is the key and has the name {@link #KEY}
   */
  record Lookup(String change, String structure, IngestRequest.Rows rows)
      implements ChangeRequest<Reply.Done> {
    public static final String KEY = "key";
  }

  /**
   * Reads rows of the snapshot, before any {@link Copy}. It is repeated until a reply is whole, and
   * each gives the next rows.
   */
  record Fetch(String change, int bucket, String columns, String condition)
      implements ChangeRequest<IngestReply.Found> {}

  /** Copies what the change touches of the snapshot, by hard links. */
  record Copy(String change, TableChange what) implements ChangeRequest<IngestReply.Copied> {}

  /** Applies the change to one bucket's copy. */
  record Alter(String change, int bucket) implements ChangeRequest<Reply.Done> {}

  /**
   * Adds the later inserts' rows to the copies.
   *
   * @param last whether the commit follows. A mutation then seals the table against other commits.
   *     For a rewrite, no insert may be open
   */
  record CatchUp(String change, boolean last) implements ChangeRequest<Reply.Done> {}

  /**
   * In place of those three, or before them, stages rows of a bucket in another table or layout.
   *
   * @param condition which rows, in ClickHouse's SQL
   */
  record Resend(
      String transaction,
      long catalogVersion,
      long tableId,
      int bucket,
      String condition,
      Share share,
      long targetId)
      implements ChangeRequest<IngestReply.Written> {
    public enum Share {
      /** The snapshot's rows. */
      SNAPSHOT,
      /** The same, after which the node needs the snapshot no more. */
      LAST_OF_SNAPSHOT,
      /** The later inserts' rows that have not been sent yet. */
      LATER
    }
  }
}
