package dev.weft.catalog.store;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.BucketTable;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.OutsideTable;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.TableKind;
import dev.weft.plan.outside.Source;
import dev.weft.sql.mysql.MySqlTable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A table in the stored format, which has no field for its kind: an attached table has an adoption,
 * and an outside table has its source as its distribution.
 */
record StoredTable(
    long id,
    String database,
    String name,
    List<TableColumn> columns,
    String engine,
    String definition,
    List<String> sortingKey,
    Distribution distribution,
    List<Alteration> alterations,
    @Nullable AttachedStorage adoption,
    @Nullable BucketTable buckets,
    @Nullable MySqlTable mySql) {
  /** Has a mapper read and write each {@link Table} in this form. */
  @JsonSerialize(converter = Writing.class)
  @JsonDeserialize(converter = Reading.class)
  interface Conversion {}

  static final class Writing extends StdConverter<Table, StoredTable> {
    @Override
    public StoredTable convert(Table table) {
      return new StoredTable(
          table.id(),
          table.database(),
          table.name(),
          table.columns(),
          table.engine(),
          table.definition(),
          table.sortingKey(),
          table.distribution(),
          table.alterations(),
          table.kind() instanceof AttachedStorage adoption ? adoption : null,
          table.kind() instanceof BucketTable buckets ? buckets : null,
          table.isOfMySql() ? table.mySql() : null);
    }
  }

  static final class Reading extends StdConverter<StoredTable, Table> {
    @Override
    public Table convert(StoredTable stored) {
      return new Table(
          stored.id,
          stored.database,
          stored.name,
          stored.columns,
          stored.engine,
          stored.definition,
          stored.sortingKey,
          stored.distribution,
          stored.alterations,
          stored.kind(),
          Objects.requireNonNullElse(stored.mySql, MySqlTable.NONE));
    }
  }

  private TableKind kind() {
    if (adoption != null) {
      return adoption;
    }
    return distribution instanceof Distribution.Outside(Source source)
        ? new OutsideTable(source)
        : Objects.requireNonNullElseGet(buckets, BucketTable::new);
  }
}
