package dev.weft.plan.message;

import org.jspecify.annotations.Nullable;

/** What one node asks of the others, to show the whole cluster. */
public sealed interface WatchRequest<R extends Reply> extends Request<R> {
  /**
   * The running and recent statements of a node's clients, as far as the user may see them.
   *
   * @param id only those of this id, or else the newest such of the history; null for all
   * @param stages whether their stages are wanted too
   */
  record Queries(String user, @Nullable String id, boolean stages)
      implements WatchRequest<WatchReply.Queries> {}

  /**
   * Searches the running statements and the whole history of a node's clients, as far as the user
   * may see them.
   *
   * @param text a part of the statement, its user, id, node, state or error, in any letter case
   * @param after the last statement of the page before, or null
   * @param most how many ended statements are wanted
   */
  record Search(
      String user, String text, Order order, boolean ascending, @Nullable Place after, int most)
      implements WatchRequest<WatchReply.Found> {}

  /** What statements are sorted by. */
  enum Order {
    STARTED,
    TIME,
    SCANNED,
    SHUFFLED,
    MEMORY
  }

  /** A statement's place in an {@link Order}. */
  record Place(long key, long startMillis, String id) {}

  record Clients() implements WatchRequest<WatchReply.Clients> {}

  record Load() implements WatchRequest<WatchReply.Load> {}

  /** Only an embedded node answers it. */
  record Buckets() implements WatchRequest<WatchReply.Buckets> {}
}
