package dev.weft.plan.message;

/** What a node answers to one with which it shares an object store. */
public sealed interface StoreReply extends Reply {
  /** Hashes of the objects' names. A collision only keeps an object for longer. */
  record Used(long[] hashes) implements StoreReply {}

  /** One Native block; or no bytes, after the last. */
  record Rows(byte[] block) implements StoreReply {}
}
