package dev.weft.catalog;

import dev.weft.plan.outside.Source;
import java.util.List;

/** How a table's rows are divided among nodes. */
public sealed interface Distribution {
  /** By the bucket function of these columns. */
  record Hash(List<String> columns, int buckets) implements Distribution {}

  record Random(int buckets) implements Distribution {}

  /** Every node has every row. */
  record Broadcast() implements Distribution {}

  /**
   * By an attached table's sharding key, of these columns.
   *
   * @param function equal for two tables only if they put equal keys on one shard
   */
  record Sharded(List<String> columns, int shards, String function) implements Distribution {}

  /** An attached table that is read through the server of the node that takes the query. */
  record Local() implements Distribution {}

  /** Its rows lie in another system, and can only be read. */
  record Outside(Source source) implements Distribution {}
}
