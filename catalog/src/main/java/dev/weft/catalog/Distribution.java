package dev.weft.catalog;

import dev.weft.plan.outside.Source;
import dev.weft.plan.physical.Stage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a table's rows are divided among nodes. */
public sealed interface Distribution {
  /** Where the tasks of a scan run; null if every node has every row. */
  Stage.@Nullable Placement placement();

  /** How many buckets a table has. The copy of a broadcast table is one. */
  default int buckets() {
    return 1;
  }

  /** The same with another number of buckets, if it has any. */
  default Distribution withBuckets(int count) {
    return switch (this) {
      case Hash hash -> new Hash(hash.columns(), count);
      case Random _ -> new Random(count);
      default -> this;
    };
  }

  /** The columns whose values decide where a row lies, if any do. */
  default List<String> columns() {
    return List.of();
  }

  /**
   * Equal for two tables only if they put equal keys in one place; empty for the bucket function.
   */
  default String function() {
    return "";
  }

  /** By the bucket function of these columns. */
  record Hash(List<String> columns, int buckets) implements Distribution {
    @Override
    public Stage.Placement placement() {
      return new Stage.Placement.Buckets(buckets);
    }
  }

  record Random(int buckets) implements Distribution {
    @Override
    public Stage.Placement placement() {
      return new Stage.Placement.Buckets(buckets);
    }
  }

  /** Every node has every row. */
  record Broadcast() implements Distribution {
    @Override
    public Stage.@Nullable Placement placement() {
      return null;
    }
  }

  /** A distribution that no table with buckets has. */
  sealed interface Unbucketed extends Distribution {}

  /** By a sharding function of these columns that Weft cannot compute. */
  record Sharded(List<String> columns, int shards, String function) implements Unbucketed {
    @Override
    public Stage.Placement placement() {
      return new Stage.Placement.Buckets(shards);
    }
  }

  /** The node that takes the query reads all rows. */
  record Local() implements Unbucketed {
    @Override
    public Stage.Placement placement() {
      return new Stage.Placement.Single();
    }
  }

  /** Each live node has rows of its own. */
  record OnEachNode() implements Unbucketed {
    @Override
    public Stage.Placement placement() {
      return new Stage.Placement.AllNodes();
    }
  }

  /** Its rows lie in another system, and can only be read. */
  record Outside(Source source) implements Unbucketed {
    @Override
    public Stage.Placement placement() {
      return source.divides() ? new Stage.Placement.AllNodes() : new Stage.Placement.Single();
    }
  }
}
