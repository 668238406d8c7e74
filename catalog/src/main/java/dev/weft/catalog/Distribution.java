package dev.weft.catalog;

import dev.weft.block.collation.Collation;
import dev.weft.block.type.Type;
import dev.weft.plan.outside.Source;
import dev.weft.plan.physical.Stage;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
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
      case Hash hash -> new Hash(hash.columns(), count, hash.collations());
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

  /**
   * By the bucket function of these columns.
   *
   * @param collations for each column, the one whose key is hashed in place of a text, so that
   *     equal texts lie together. It stays if the column gets another
   */
  record Hash(List<String> columns, int buckets, List<Collation> collations)
      implements Distribution {
    /** Format 1 has no collations. */
    public Hash {
      collations =
          Objects.requireNonNullElse(
              collations, Collections.nCopies(columns.size(), Collation.BINARY));
    }

    /** Of the stored bytes. */
    public Hash(List<String> columns, int buckets) {
      this(columns, buckets, Collections.nCopies(columns.size(), Collation.BINARY));
    }

    /** The one name that {@link #collations} has for all that compare alike. */
    public static Collation hashing(Collation collation) {
      return collation.comparesBytes() ? Collation.BINARY : collation.canonical();
    }

    /** That by which a column is hashed, unless another is stated. */
    public static Collation hashing(TableColumn column) {
      return column.type().bare() instanceof Type.Text
          ? hashing(column.collation())
          : Collation.BINARY;
    }

    @Override
    public String function() {
      return collations.stream().allMatch(Collation::comparesBytes)
          ? ""
          : "keys under " + collations;
    }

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
