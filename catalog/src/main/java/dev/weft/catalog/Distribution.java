package dev.weft.catalog;

import java.util.List;

/** How a table's rows are divided among nodes. */
public sealed interface Distribution {
  /** By the bucket function of these columns. */
  record Hash(List<String> columns, int buckets) implements Distribution {}

  record Random(int buckets) implements Distribution {}

  /** Every node has every row. */
  record Broadcast() implements Distribution {}
}
