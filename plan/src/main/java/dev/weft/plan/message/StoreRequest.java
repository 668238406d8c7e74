package dev.weft.plan.message;

import dev.weft.block.Field;
import dev.weft.plan.trust.Login;
import java.util.List;
import java.util.Map;

/** What nodes that share an object store ask of each other. */
public sealed interface StoreRequest<R extends Reply> extends Request<R> {
  /** Asks for the objects that a node reads, or is about to put on record. */
  record InUse() implements StoreRequest<StoreReply.Used> {}

  /** Starts a statement on the buckets of another node, as that one sees them. */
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

  /** Reads on in the result of a {@link Lend}. */
  record Next(String id) implements StoreRequest<StoreReply.Rows> {}

  /** Ends a {@link Lend}. It may arrive twice. */
  record End(String id) implements StoreRequest<Reply.Done> {}
}
