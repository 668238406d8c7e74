package dev.weft.plan.message;

import java.util.List;
import java.util.Map;

/** What a node tells of itself. */
public sealed interface WatchReply extends Reply {
  record Queries(List<QueryProfile> queries) implements WatchReply {}

  /**
   * @param matches how many ended statements match, on all pages
   */
  record Found(List<QueryProfile> running, List<QueryProfile> ended, long matches)
      implements WatchReply {}

  /** Its own clients' connections and statements. */
  record Clients(int connections, int running, int queued) implements WatchReply {}

  /**
   * The load of a node's worker, which serves the clients of all nodes.
   *
   * @param queryBytes what operators have reserved, of {@code queryLimit}
   */
  record Load(
      int slots, int busySlots, long queryBytes, long queryLimit, long heapBytes, long heapLimit)
      implements WatchReply {}

  /**
   * @param sizes by the names of the buckets' tables. An empty bucket is left out
   * @param problems by its id, why each table that fails on the node does so
   */
  record Buckets(Map<String, Size> sizes, Map<Long, String> problems) implements WatchReply {}

  record Size(long rows, long bytes, long parts) {}
}
