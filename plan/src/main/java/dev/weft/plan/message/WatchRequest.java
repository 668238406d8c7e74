package dev.weft.plan.message;

import org.jspecify.annotations.Nullable;

/** What one node asks of the others, to show the whole cluster. */
public sealed interface WatchRequest<R extends Reply> extends Request<R> {
  /**
   * The running and recent statements of a node's clients, as far as the user may see them.
   *
   * @param id only those of this id; null for all
   * @param stages whether their stages are wanted too
   */
  record Queries(String user, @Nullable String id, boolean stages)
      implements WatchRequest<WatchReply.Queries> {}

  record Clients() implements WatchRequest<WatchReply.Clients> {}

  record Load() implements WatchRequest<WatchReply.Load> {}

  /** Only an embedded node answers it. */
  record Buckets() implements WatchRequest<WatchReply.Buckets> {}
}
