package dev.weft.planner.clickhouse;

import dev.weft.block.type.Type;
import java.util.List;
import java.util.stream.IntStream;

/** A key of an ORDER BY, with its SORT node. */
record SortItem(QueryTree node, Typed key) {
  static List<SortItem> of(List<QueryTree> nodes, List<Typed> keys) {
    return IntStream.range(0, nodes.size())
        .mapToObj(index -> new SortItem(nodes.get(index), keys.get(index)))
        .toList();
  }

  static List<QueryTree> keys(List<QueryTree> nodes) {
    return nodes.stream().map(node -> node.only("EXPRESSION")).toList();
  }

  boolean descending() {
    return node.attribute("sort_direction").equals("DESCENDING");
  }

  boolean nullsFirst() {
    String nulls = node.attribute("nulls_sort_direction");
    return !nulls.isEmpty() && !nulls.equals(node.attribute("sort_direction"));
  }

  boolean fills() {
    return node.flag("with_fill");
  }

  boolean isForWorkers() {
    return node.attribute("collator").isEmpty()
        && (ExactTypes.hasSameOrder(key.type()) || key.type().bare() instanceof Type.Floating);
  }

  /**
   * ClickHouse puts NaN beside the NULLs, and workers above all numbers. Negating the numbers makes
   * the two agree.
   */
  boolean isNegated() {
    return key.type().bare() instanceof Type.Floating && descending() != nullsFirst();
  }

  /** The item as ClickHouse's SQL, without WITH FILL. */
  String sql(Formula formula) {
    String collator = node.attribute("collator");
    return formula.of(key)
        + (descending() ? " DESC" : " ASC")
        + (nullsFirst() ? " NULLS FIRST" : "")
        + (collator.isEmpty() ? "" : " COLLATE " + formula.of(Typed.string(collator)));
  }
}
