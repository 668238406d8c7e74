package dev.weft.storage.change;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.BlockStream;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.TableChange;
import dev.weft.storage.buckets.BucketBuilder;
import dev.weft.storage.ingest.StagedInsert;
import dev.weft.storage.parts.EngineTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The copies of a DELETE, an UPDATE or a DROP PARTITION. Only the partitions that have a matching
 * row are copied, and not even those that lose all their rows. Later inserts' rows stay as they
 * came.
 */
final class MutatedDrafts implements Drafts {
  /**
   * A mask is cheaper than new parts if it hides at most one row in so many, of at least so many.
   */
  private static final long MASKED_SHARE = 10;

  private static final long LEAST_MASKED_ROWS = 100_000;

  private record Draft(EngineTable table, Set<String> partitions, boolean masked) {}

  private record Found(String partition, long matched, long changed) {}

  private final Baseline baseline;
  private final TableChange.Mutation mutation;
  private final StagedInsert staged;
  private final BucketBuilder builder;
  private final Map<Integer, Draft> drafts = new HashMap<>();

  MutatedDrafts(
      Baseline baseline,
      TableChange.Mutation mutation,
      StagedInsert staged,
      BucketBuilder builder) {
    this.baseline = baseline;
    this.mutation = mutation;
    this.staged = staged;
    this.builder = builder;
  }

  @Override
  public IngestReply.Copied copy() {
    List<Found> all = new ArrayList<>();
    for (int bucket : baseline.buckets()) {
      all.addAll(
          BucketBuilder.mustMergeFirst(baseline.table())
                  && mutation.kind() != TableChange.Mutation.Kind.DROP_PARTITION
                  && mutation.kind() != TableChange.Mutation.Kind.DEDUPLICATE
              ? copyMerged(bucket)
              : copyMatching(bucket));
    }
    return new IngestReply.Copied(
        all.stream().mapToLong(Found::matched).sum(),
        all.stream().mapToLong(Found::changed).sum(),
        List.copyOf(drafts.keySet()));
  }

  private List<Found> copyMatching(int bucket) {
    // Before the matches, since a merge may remove rows: if the counts are equal, all rows match.
    Map<String, Long> sizes = sizes(bucket);
    List<Found> found = read(baseline.opening(bucket, this::search));
    if (found.isEmpty()) {
      return found;
    }
    List<Found> partial =
        found.stream()
            .filter(
                each ->
                    switch (mutation.kind()) {
                      case UPDATE, REINSERT, DEDUPLICATE -> true;
                      case DROP_PARTITION -> false;
                      case DELETE, LIGHTWEIGHT_DELETE ->
                          each.matched() != sizes.getOrDefault(each.partition(), 0L);
                    })
            .toList();
    long rows = partial.stream().mapToLong(each -> sizes.getOrDefault(each.partition(), 0L)).sum();
    boolean masked =
        mutation.kind() == TableChange.Mutation.Kind.LIGHTWEIGHT_DELETE
            && isWorthMasking(partial.stream().mapToLong(Found::matched).sum(), rows);
    var _ =
        copy(
            bucket,
            found.stream().map(Found::partition).toList(),
            partial.stream().map(Found::partition).toList(),
            masked);
    return found;
  }

  static boolean isWorthMasking(long deleted, long rows) {
    return rows >= LEAST_MASKED_ROWS && deleted * MASKED_SHARE <= rows;
  }

  private List<Found> copyMerged(int bucket) {
    List<String> partitions = List.copyOf(sizes(bucket).keySet());
    if (partitions.isEmpty()) {
      return List.of();
    }
    EngineTable draft = copy(bucket, partitions, partitions, false);
    builder.merge(draft);
    return read(search(draft));
  }

  private EngineTable copy(int bucket, List<String> replaced, List<String> copied, boolean masked) {
    EngineTable draft = staged.replacing(bucket, replaced);
    drafts.put(bucket, new Draft(draft, Set.copyOf(replaced), masked));
    return baseline.opening(
        bucket,
        source -> {
          draft.attach(source, copied);
          return draft;
        });
  }

  private Map<String, Long> sizes(int bucket) {
    return baseline.opening(bucket, EngineTable::partitions).stream()
        .filter(partition -> partition.rows() > 0)
        .collect(Collectors.toMap(EngineTable.Partition::id, EngineTable.Partition::rows));
  }

  private BlockStream search(EngineTable source) {
    Map<String, Type> types =
        baseline.table().columns().stream()
            .collect(Collectors.toMap(TableColumn::name, TableColumn::type));
    String differs =
        mutation.assignments().stream()
            .map(
                each ->
                    "toString(tuple(%s)) != toString(tuple(%s))"
                        .formatted(
                            SqlText.identifier(each.column()),
                            storedValue(each, requireNonNull(types.get(each.column())))))
            .reduce((some, next) -> some + " OR " + next)
            .orElse("1");
    return builder.engine().stream(
        builder.call(),
        "SELECT _partition_id, count(), countIf(%s)%s FROM %s WHERE %s GROUP BY _partition_id"
            .formatted(differs, Drafts.counting(mutation.checks()), source, mutation.condition()));
  }

  /** A NULL that the column cannot hold is left for a check to name. */
  private static String storedValue(TableChange.Assignment assignment, Type type) {
    return SqlText.cast(
        assignment.value(), BucketFunction.allowedAsKey(type) ? type.bare().nullable() : type);
  }

  private List<Found> read(BlockStream result) {
    List<Found> found = new ArrayList<>();
    for (List<Value> row : result.rest()) {
      Drafts.judge(mutation.checks(), row.subList(3, row.size()));
      found.add(
          new Found(row.getFirst().toString(), Value.whole(row.get(1)), Value.whole(row.get(2))));
    }
    return found;
  }

  @Override
  public void alter(int bucket) {
    Draft draft = requireNonNull(drafts.get(bucket));
    // Any rows in the draft of a DROP PARTITION are those that replace the dropped ones.
    if (mutation.kind() != TableChange.Mutation.Kind.DROP_PARTITION
        && !draft.table().partitions().isEmpty()) {
      BucketBuilder.mutating(
          () ->
              builder
                  .engine()
                  .execute(
                      builder.call(),
                      mutation.kind() == TableChange.Mutation.Kind.DEDUPLICATE
                          ? "OPTIMIZE TABLE "
                              + draft.table()
                              + " FINAL "
                              + mutation.deduplication()
                              + " SETTINGS optimize_throw_if_noop = 1"
                          : draft.masked()
                              ? "DELETE FROM " + draft.table() + " WHERE " + mutation.condition()
                              : "ALTER TABLE " + draft.table() + " " + mutation.commands()));
    }
  }

  @Override
  public void add(int bucket, EngineTable later) {
    Draft draft = drafts.get(bucket);
    if (draft != null) {

      draft
          .table()
          .attach(
              later,
              later.partitions().stream()
                  .map(EngineTable.Partition::id)
                  .filter(draft.partitions()::contains)
                  .toList());
    }
  }

  @Override
  public void finish() {
    staged.save();
  }

  /** Their tables are the staged insert's. */
  @Override
  public void drop() {}
}
