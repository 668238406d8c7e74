package dev.weft.catalog;

import dev.weft.plan.outside.SourceFilter;
import dev.weft.plan.physical.SqlTemplate;
import java.util.List;
import java.util.function.Supplier;

/** The kind of table whose rows embedded nodes hold, in buckets. */
public record BucketTable() implements TableKind {
  @Override
  public boolean hasBuckets() {
    return true;
  }

  @Override
  public SqlTemplate.TableReference reference(
      Table table, List<String> columns, Supplier<List<SourceFilter>> filters) {
    return new SqlTemplate.Table(
        table.id(), table.distribution() instanceof Distribution.Broadcast);
  }
}
