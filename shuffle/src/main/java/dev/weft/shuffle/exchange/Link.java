package dev.weft.shuffle.exchange;

import java.util.concurrent.CompletableFuture;

/** The channel to the other end of a route, local or remote. Calls take effect there in order. */
interface Link {
  /** The form in which blocks travel over a link. */
  enum Form {
    SHARED,
    PLAIN,
    COMPRESSED
  }

  Form form();

  void block(Route route, BlockInTransit inTransit);

  /** Signals the end of a route's blocks. Completes once this node has nothing left to deliver. */
  CompletableFuture<?> end(Route route, long blocks);

  void credit(Route route, long bytes);

  void unwanted(Route route);
}
