package dev.weft.plan.message;

/** The answer to a {@link Request}. */
public sealed interface Reply
    permits Reply.Done,
        ClientReply,
        EngineReply,
        IngestReply,
        MasterReply,
        MoveReply,
        StoreReply,
        QueryReply,
        StorageReply,
        TrafficReply,
        WatchReply {
  Done DONE = new Done();

  /** The request was carried out, and there is nothing to tell. */
  record Done() implements Reply {}
}
