package dev.weft.plan.message;

import dev.weft.plan.outside.SourceRead;
import java.util.List;
import java.util.Map;

/** What masters and initiators ask of a node's buckets. */
public sealed interface StorageRequest<R extends Reply> extends Request<R> {
  /**
   * Returns once the node has applied this catalog version, or a later one.
   *
   * @param made the ids of the new tables; the request fails if one of them could not be built
   */
  record Apply(long catalogVersion, List<Long> made) implements StorageRequest<Reply.Done> {}

  /** Counts the node's rows of a table, and collects statistics of these columns, if any. */
  record Measure(long catalogVersion, long tableId, List<Measurand> columns)
      implements StorageRequest<StorageReply.Measured> {}

  /**
   * Counts the node's rows that meet a condition in ClickHouse's SQL, those of every committed
   * INSERT among them.
   */
  record Count(long catalogVersion, long tableId, String condition)
      implements StorageRequest<StorageReply.RowCount> {}

  /**
   * The prepare phase of a change: applies it to copies of the node's buckets, and keeps those for
   * its commit.
   *
   * @param commands ClickHouse's SQL, as it follows {@code ALTER TABLE name}
   * @param computed columns to read afterwards, since the old rows get their values only then
   */
  record Rehearse(
      long catalogVersion, long tableId, String rehearsal, String commands, List<String> computed)
      implements StorageRequest<Reply.Done> {}

  /** Drops the copies of a change that will not commit. */
  record Abandon(String rehearsal) implements StorageRequest<Reply.Done> {}

  /** Carries out ACCEPT LOSS for a table that is damaged on the node. */
  record AcceptLoss(long catalogVersion, long tableId) implements StorageRequest<Reply.Done> {}

  /** Merges the parts of the node's buckets; with {@code whole}, into one for each partition. */
  record Optimize(long catalogVersion, long tableId, boolean whole)
      implements StorageRequest<Reply.Done> {}

  /**
   * Has ClickHouse back up some buckets, at the snapshot that a query has pinned.
   *
   * @param places for each bucket, where ClickHouse is to write it
   */
  record Backup(String pinned, long catalogVersion, long tableId, Map<Integer, String> places)
      implements StorageRequest<Reply.Done> {}

  /** Estimates the rows of an outside table. */
  record MeasureOutside(SourceRead read) implements StorageRequest<StorageReply.RowCount> {}
}
