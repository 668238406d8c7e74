package dev.weft.plan.message;

import dev.weft.plan.outside.SourceRead;
import java.util.List;

/** What masters and initiators ask of a node's buckets. */
public sealed interface StorageRequest<R extends Reply> extends Request<R> {
  /**
   * Returns once the node has applied this catalog version, or a later one.
   *
   * @param made the ids of the new or amended tables; the request fails if one of them could not be
   *     built
   */
  record Apply(long catalogVersion, List<Long> made) implements StorageRequest<Reply.Done> {}

  /** Counts the node's rows of a table, and collects statistics of these columns, if any. */
  record Measure(long catalogVersion, long tableId, List<Measurand> columns)
      implements StorageRequest<StorageReply.Measured> {}

  /** Drops the finished copies of a rewrite that will not commit. */
  record Abandon(String change) implements StorageRequest<Reply.Done> {}

  /** Carries out ACCEPT LOSS for a table that is damaged on the node. */
  record AcceptLoss(long catalogVersion, long tableId) implements StorageRequest<Reply.Done> {}

  /** Merges the parts of the node's buckets; with {@code whole}, into one for each partition. */
  record Optimize(long catalogVersion, long tableId, String clauses)
      implements StorageRequest<Reply.Done> {}

  /**
   * Has ClickHouse back up a bucket, at the snapshot that a query has pinned. Releasing the pin
   * stops it.
   *
   * @param place where ClickHouse is to write it
   */
  record Backup(String pinned, long catalogVersion, long tableId, int bucket, String place)
      implements StorageRequest<Reply.Done> {}

  /** Estimates the rows of an outside table. */
  record MeasureOutside(SourceRead read) implements StorageRequest<StorageReply.RowCount> {}
}
