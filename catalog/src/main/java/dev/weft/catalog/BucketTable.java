package dev.weft.catalog;

import dev.weft.plan.physical.SqlTemplate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The kind of table whose rows embedded nodes hold, in buckets. Its components are part of the
 * stored format.
 *
 * @param root see {@link Table#root}; 0 while that is the table's origin
 * @param amendments the commands of ALTER TABLE that the buckets of this id have taken in place,
 *     oldest first
 * @param grows whether Weft chose its number of buckets, and so raises it as the cluster grows
 */
public record BucketTable(
    long root, List<String> amendments, boolean grows, @Nullable Redistribution redistribution)
    implements TableKind {
  public BucketTable() {
    this(0, List.of(), false, null);
  }

  @Override
  public boolean hasBuckets() {
    return true;
  }

  @Override
  public SqlTemplate.TableReference reference(Table table, TableRead read) {
    return new SqlTemplate.Table(
        table.id(), table.distribution() instanceof Distribution.Broadcast);
  }
}
