package dev.weft.plan.message;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is asked of the nodes between which buckets move. */
public sealed interface MoveRequest<R extends Reply> extends Request<R> {
  /**
   * A bucket of a table, and who has it.
   *
   * @param address null if that node is down, or is lost with its buckets
   */
  record Source(long tableId, int bucket, String node, @Nullable NodeAddress address) {}

  /** Pre-copies the parts that {@link Adopt} will need, while inserts go on. */
  record Fetch(List<Source> sources) implements MoveRequest<MoveReply.Fetched> {}

  /**
   * Has a node that gives buckets away publish all their inserts. The reply's timestamp is later
   * than all of them.
   */
  record Yield(long catalogVersion) implements MoveRequest<QueryReply.Time> {}

  /** Like {@link Yield} for one broadcast table, of which the sender wants a new copy. */
  record YieldTable(long tableId) implements MoveRequest<QueryReply.Time> {}

  /**
   * Has a node create the buckets that move to it in this catalog version.
   *
   * @param time the earliest timestamp at which a query may read them
   */
  record Adopt(long catalogVersion, long time, List<Source> sources)
      implements MoveRequest<MoveReply.Adopted> {}

  /**
   * Exports a bucket on a local disk: lists its parts, and keeps their files while they are read.
   */
  record Offer(long tableId, int bucket) implements MoveRequest<MoveReply.Offered> {}

  /** Reads a chunk of an exported file. */
  record Read(String offer, String part, String file, long offset)
      implements MoveRequest<MoveReply.Chunk> {}
}
