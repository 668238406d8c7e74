package dev.weft.plan.message;

import java.util.List;
import java.util.Map;

/** What a node answers about buckets that move. */
public sealed interface MoveReply extends Reply {
  record Fetched(long bytes) implements MoveReply {}

  /** The id is that of the node's data folder. */
  record Adopted(String storageId) implements MoveReply {}

  /** The parts are in the order of their rows' inserts. */
  record Offered(String offer, List<OfferedPart> parts) implements MoveReply {}

  /**
   * @param files their sizes, by their paths within the part
   */
  record OfferedPart(String name, String digest, Map<String, Long> files) {}

  record Chunk(byte[] bytes) implements MoveReply {}
}
