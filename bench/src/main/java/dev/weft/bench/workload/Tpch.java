package dev.weft.bench.workload;

import com.google.common.collect.Iterables;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** TPC-H. No column may be NULL. */
final class Tpch {
  private static final Type MONEY = new Type.Decimal(15, 2);

  private Tpch() {}

  static List<Query> queries() {
    return IntStream.rangeClosed(1, 22).mapToObj(number -> Query.load("tpch", number, "")).toList();
  }

  static List<WorkloadTable> tables(double scale) {
    return List.of(
        table(TpchTable.REGION, scale, 0, "r_regionkey"),
        table(TpchTable.NATION, scale, 0, "n_nationkey"),
        table(TpchTable.SUPPLIER, scale, 10_000, "s_suppkey"),
        table(TpchTable.CUSTOMER, scale, 150_000, "c_custkey"),
        table(TpchTable.PART, scale, 200_000, "p_partkey"),
        table(TpchTable.PART_SUPPLIER, scale, 800_000, "ps_partkey", "ps_suppkey"),
        table(TpchTable.ORDERS, scale, 1_500_000, "o_orderkey"),
        table(TpchTable.LINE_ITEM, scale, 6_000_000, "l_orderkey", "l_linenumber"));
  }

  /** A table that does not grow with the scale is broadcast. */
  private static <E extends TpchEntity> WorkloadTable table(
      TpchTable<E> table, double scale, long rowsPerScale, String... key) {
    List<TpchColumn<E>> columns = table.getColumns();
    Iterable<E> rows = () -> table.createGenerator(scale, 1, 1).iterator();
    return new WorkloadTable(
        table.getTableName(),
        columns.stream().map(column -> new Field(column.getColumnName(), type(column))).toList(),
        List.of(key),
        rowsPerScale == 0 ? Optional.empty() : Optional.of(key[0]),
        (long) (rowsPerScale * scale),
        Iterables.transform(
            Iterables.partition(rows, GeneratedColumns.BLOCK_ROWS),
            part ->
                new Block(columns.stream().map(each -> column(each, part)).toList(), part.size())));
  }

  private static Type type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> Types.INT64;
      case INTEGER -> Types.INT32;
      case DATE -> Types.DATE;
      case DOUBLE -> MONEY;
      case VARCHAR -> Types.STRING;
    };
  }

  private static <E extends TpchEntity> Column column(TpchColumn<E> column, List<E> rows) {
    Type type = type(column);
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> GeneratedColumns.integers(type, rows, column::getIdentifier);
      case INTEGER -> GeneratedColumns.integers(type, rows, column::getInteger);
      case DATE -> GeneratedColumns.integers(type, rows, column::getDate);
      case DOUBLE ->
          GeneratedColumns.integers(type, rows, row -> Math.round(column.getDouble(row) * 100));
      case VARCHAR -> GeneratedColumns.strings(rows, column::getString);
    };
  }
}
