package dev.weft.storage.buckets;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.TableSampler;
import dev.weft.plan.message.Measurand;
import dev.weft.plan.message.StorageReply;
import dev.weft.plan.message.WatchReply;
import dev.weft.plan.trust.Login;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One table's rows on this node, as masters ask about them. */
record LocalRows(Engine engine, Table table, List<Integer> buckets) {
  private static final EngineCall CALL =
      new EngineCall(
          "storage", Login.DEFAULT, Map.of("max_query_size", Integer.toString(1 << 25)), List.of());

  /** The size of every bucket on this node, by the name of its table in the engine. */
  static Map<String, WatchReply.Size> sizes(Engine engine) {
    return engine
        .rows(
            CALL,
            "SELECT table, sum(rows), sum(bytes_on_disk), count() FROM system.parts WHERE active AND database = %s GROUP BY table"
                .formatted(SqlText.string(BucketTables.DATABASE)))
        .stream()
        .collect(
            Collectors.toMap(
                row -> row.getFirst().toString(),
                row ->
                    new WatchReply.Size(
                        Value.whole(row.get(1)),
                        Value.whole(row.get(2)),
                        Value.whole(row.get(3)))));
  }

  void optimize(String clauses) {
    for (int bucket : buckets) {
      engine.execute(
          CALL, "OPTIMIZE TABLE " + BucketTables.qualifiedName(table.id(), bucket) + clauses);
    }
  }

  StorageReply.Measured measure(List<Measurand> columns) {
    return new TableSampler(engine, source()).measure(columns);
  }

  private String source() {
    return BucketTables.over(table.id(), buckets);
  }
}
