package dev.weft.plan.message;

import dev.weft.block.Field;
import dev.weft.plan.trust.Login;
import java.util.List;
import java.util.Map;

/** What nodes that share an object store ask of each other. */
public sealed interface StoreRequest<R extends Reply> extends Request<R> {
  /** Asks for the objects that a node references, for the mark phase of garbage collection. */
  record InUse() implements StoreRequest<StoreReply.Used> {}

  /** Starts a hedged scan: a statement on another node's buckets, at that node's snapshot. */
  record Lend(
      String id,
      NodeAddress borrower,
      Login login,
      String sql,
      Map<String, String> settings,
      List<LentBucket> buckets,
      List<KeySet> keySets)
      implements StoreRequest<Reply.Done> {}

  /**
   * @param name what the statement calls it, in the staging database
   * @param definition what follows the name in its CREATE TABLE
   * @param manifest its parts
   */
  record LentBucket(String name, String definition, byte[] manifest) {}

  /** A temporary table of a runtime filter, as Native blocks. */
  record KeySet(String name, List<Field> fields, List<byte[]> blocks) {}

  /** Fetches the next block of a hedged scan. */
  record Next(String id) implements StoreRequest<StoreReply.Rows> {}

  /** Ends a hedged scan. It may arrive twice. */
  record End(String id) implements StoreRequest<Reply.Done> {}
}
