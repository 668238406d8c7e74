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

  /** Copies ahead what {@link Adopt} will need, while inserts go on. */
  record Fetch(List<Source> sources) implements MoveRequest<MoveReply.Fetched> {}

  /**
   * Has a node that gives buckets away publish all their inserts. The reply is later than those.
   */
  record Yield(long catalogVersion) implements MoveRequest<QueryReply.Time> {}

  /** The same for one table, of which the asking node wants a new copy. */
  record YieldTable(long tableId) implements MoveRequest<QueryReply.Time> {}

  /**
   * Has a node make the buckets that are on their way to it in this catalog version.
   *
   * @param time no query may read them at an earlier one
   */
  record Adopt(long catalogVersion, long time, List<Source> sources)
      implements MoveRequest<MoveReply.Adopted> {}

  /** Lists a bucket's parts on a local disk, and keeps their files while they are read. */
  record Offer(long tableId, int bucket) implements MoveRequest<MoveReply.Offered> {}

  /** Reads from a file of an offer. */
  record Read(String offer, String part, String file, long offset)
      implements MoveRequest<MoveReply.Chunk> {}
}
