package dev.weft.plan.message;

/** What masters and initiators ask of a node's buckets. */
public sealed interface StorageRequest<R extends Reply> extends Request<R> {
  /** Returns once the node has applied this catalog version, or a later one. */
  record Apply(long catalogVersion) implements StorageRequest<Reply.Done> {}
}
