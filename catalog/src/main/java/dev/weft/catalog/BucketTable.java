package dev.weft.catalog;

import dev.weft.plan.physical.SqlTemplate;

/** The kind of table whose rows embedded nodes hold, in buckets. */
public record BucketTable() implements TableKind {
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
