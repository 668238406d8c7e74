package dev.weft.storage.change;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.TableChange;
import dev.weft.storage.buckets.BucketBuilder;
import dev.weft.storage.buckets.PreparedChanges;
import dev.weft.storage.parts.EngineTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The copies of an ALTER that changes every part. Later inserts' rows are altered too. Once
 * finished, the copies wait in {@link PreparedChanges}.
 */
final class RewrittenDrafts implements Drafts {
  private final String id;
  private final Baseline baseline;
  private final TableChange.Rewrite rewrite;
  private final BucketBuilder builder;
  private final PreparedChanges prepared;
  private final Map<Integer, EngineTable> drafts = new HashMap<>();

  RewrittenDrafts(
      String id,
      Baseline baseline,
      TableChange.Rewrite rewrite,
      BucketBuilder builder,
      PreparedChanges prepared) {
    this.id = id;
    this.baseline = baseline;
    this.rewrite = rewrite;
    this.builder = builder;
    this.prepared = prepared;
  }

  @Override
  public IngestReply.Copied copy() {
    for (int bucket : baseline.buckets()) {
      EngineTable draft = builder.draft(baseline.table().id(), bucket, "_" + id);
      drafts.put(bucket, draft);
      var _ =
          baseline.opening(
              bucket,
              source -> {
                builder.copy(draft, source);
                return draft;
              });
    }
    return new IngestReply.Copied(0, 0, baseline.buckets());
  }

  @Override
  public void alter(int bucket) {
    alter(requireNonNull(drafts.get(bucket)));
  }

  private void alter(EngineTable draft) {
    Engine engine = builder.engine();
    if (!rewrite.checks().isEmpty()) {
      List<Value> counts =
          engine
              .rows(
                  builder.call(), "SELECT 0" + Drafts.counting(rewrite.checks()) + " FROM " + draft)
              .getFirst();
      Drafts.judge(rewrite.checks(), counts.subList(1, counts.size()));
    }
    builder.alter(draft, baseline.table(), rewrite.commands());
    // ClickHouse computes a new column's default only as it reads or merges the old rows.
    if (!rewrite.computed().isEmpty()) {
      engine.execute(
          builder.call(),
          rewrite.computed().stream()
              .map(SqlText::identifier)
              .collect(Collectors.joining(", ", "SELECT ", " FROM " + draft)));
    }
  }

  @Override
  public void add(int bucket, EngineTable later) {
    // Under the change's id, so that a cancellation finds its mutation.
    EngineTable own =
        later.renamed(builder.draft(baseline.table().id(), bucket, "_later" + id).name());
    try {
      alter(own);
      requireNonNull(drafts.get(bucket)).attachAll(own);
    } finally {
      own.drop();
    }
  }

  @Override
  public void finish() {
    prepared.add(id, drafts);
    drafts.clear();
  }

  @Override
  public void drop() {
    drafts.values().forEach(EngineTable::drop);
    drafts.clear();
  }
}
