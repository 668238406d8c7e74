package dev.weft.storage.change;

import dev.weft.catalog.Table;
import dev.weft.ckbridge.Engine;
import dev.weft.storage.buckets.NodeStorage;
import dev.weft.storage.ingest.Deltas;
import dev.weft.storage.ingest.IngestContext;
import dev.weft.storage.parts.EngineTable;
import dev.weft.storage.snapshot.Timeline;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** A table's rows as a change finds them: a snapshot, and the rows of the inserts after it. */
record Baseline(
    Engine engine,
    Table table,
    List<Integer> buckets,
    Timeline.Reader reader,
    Deltas.Delta delta,
    NodeStorage.Hold hold)
    implements AutoCloseable {
  static Baseline take(IngestContext context, NodeStorage storage, Table table, long time) {
    NodeStorage.Hold hold = storage.hold(List.of(table.id()));
    return context
        .timeline()
        .betweenInserts(
            List.of(table.id()),
            () -> {
              Timeline.Reader reader = context.timeline().read(time, Set.of(table.id()));
              return new Baseline(
                  context.engine(),
                  table,
                  storage.buckets(table),
                  reader,
                  context.deltas().begin(table.id(), reader.time),
                  hold);
            });
  }

  /**
   * Runs a step on the table that has a bucket's rows of the snapshot. No insert is published
   * meanwhile.
   */
  <T> T opening(int bucket, Function<EngineTable, T> step) {
    IngestContext.await(reader.ready);
    return reader.opening(
        List.of(table.id()),
        () -> step.apply(EngineTable.named(engine, reader.source(table.id(), List.of(bucket)))));
  }

  /** The snapshot is needed no more. */
  void release() {
    reader.keepOnly(Set.of());
  }

  @Override
  public void close() {
    try (hold;
        delta) {
      reader.close();
    }
  }
}
