package dev.weft.plan.message;

/** What a node answers about its buckets. */
public sealed interface StorageReply extends Reply {
  record RowCount(long rows) implements StorageReply {}
}
