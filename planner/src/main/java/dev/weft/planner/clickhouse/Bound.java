package dev.weft.planner.clickhouse;

import dev.weft.block.Field;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Variable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A bound query.
 *
 * @param rows has the columns, the keys of the order, and perhaps more
 * @param fields the columns' names and types in ClickHouse
 */
record Bound(Relation rows, List<Variable> columns, List<Field> fields, List<OrderKey> order) {
  List<Typed> typed() {
    return IntStream.range(0, columns.size())
        .mapToObj(index -> new Typed(columns.get(index), fields.get(index).type()))
        .toList();
  }

  List<String> names() {
    return fields.stream().map(Field::name).toList();
  }
}
