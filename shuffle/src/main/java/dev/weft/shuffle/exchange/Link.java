package dev.weft.shuffle.exchange;

import java.util.concurrent.CompletableFuture;

/** The way to the other end of a route. Calls take effect there in order. */
interface Link {
  /** The form in which blocks travel this way. */
  enum Form {
    SHARED,
    PLAIN,
    COMPRESSED
  }

  Form form();

  void block(Route route, BlockInTransit parcel);

  /** Done once this node has nothing left to deliver. */
  CompletableFuture<?> end(Route route, long blocks);

  void credit(Route route, long bytes);

  void unwanted(Route route);
}
