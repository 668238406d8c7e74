package dev.weft.worker.storage;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.Slot;
import dev.weft.ckbridge.Engine;
import dev.weft.worker.parts.Part;
import dev.weft.worker.parts.Vault;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The bucket tables in a node's engine, for one thread. Each appears by one atomic step, a CREATE
 * or a RENAME, so which of them exist is all that a node must know after a crash.
 */
final class Buckets {
  private static final Pattern NAME = Pattern.compile("t(\\d+)_(\\d+)");

  private final String node;
  private final Assembly assembly;
  private final Rehearsals rehearsals;
  private final Vault vault;
  private final LongConsumer settle;
  private final SetMultimap<Long, Integer> present = HashMultimap.create();

  Buckets(String node, Engine engine, Vault vault, Rehearsals rehearsals, LongConsumer settle) {
    this.node = node;
    this.assembly = new Assembly(engine);
    this.rehearsals = rehearsals;
    this.vault = vault;
    this.settle = settle;
    String query =
        "SELECT name FROM system.tables WHERE database = " + SqlText.string(BucketTables.DATABASE);
    for (List<Value> row : engine.rows(Assembly.CALL, query)) {
      String name = row.getFirst().toString();
      Matcher bucket = NAME.matcher(name);
      if (bucket.matches()) {
        present.put(Long.parseLong(bucket.group(1)), Integer.parseInt(bucket.group(2)));
      } else if (name.endsWith(Assembly.UNFINISHED)) {
        assembly.drop(name);
      }
    }
  }

  Set<Long> tableIds() {
    return Set.copyOf(present.keySet());
  }

  Set<Integer> of(long tableId) {
    return Set.copyOf(present.get(tableId));
  }

  /** Makes those of the buckets that are missing. */
  void build(Table table, List<Integer> buckets) {
    for (int bucket : buckets) {
      if (!present.containsEntry(table.id(), bucket)) {
        build(table, bucket, node);
      }
    }
  }

  /** Makes a bucket from what the vault has of it, or of its holder's copy. */
  void build(Table table, int bucket, String holder) {
    Slot own = Slot.of(table, bucket, node);
    Slot source = Slot.of(table, bucket, holder);
    boolean kept = vault.has(source);
    try {
      if (kept) {
        vault.open(source, parts -> fill(table, bucket, parts));
      } else {
        make(table, source);
      }
      if (!kept || !own.equals(source)) {
        vault.create(table, own);
      }
      present.put(table.id(), bucket);
    } catch (RuntimeException failure) {
      drop(table.id(), bucket);
      throw failure;
    }
  }

  /** Makes a bucket from another node's parts. */
  void receive(Table table, int bucket, List<? extends Part.Writer> parts) {
    fill(table, bucket, parts);
    present.put(table.id(), bucket);
  }

  void drop(long tableId) {
    of(tableId).forEach(bucket -> drop(tableId, bucket));
  }

  void drop(long tableId, int bucket) {
    vault.forget(tableId, bucket);
    assembly.drop(BucketTables.name(tableId, bucket));
    present.remove(tableId, bucket);
  }

  /**
   * Takes the alterations since the newest ancestor that there is. With none, the bucket has no
   * rows.
   */
  private void make(Table table, Slot slot) {
    List<Alteration> all = table.alterations();
    int bucket = slot.bucket();
    for (int index = all.size() - 1; index >= 0; index--) {
      Alteration first = all.get(index);
      List<Alteration> steps = all.subList(index, all.size());
      if (present.containsEntry(first.fromId(), bucket)) {
        Optional<String> rehearsed = rehearsals.take(first, bucket);
        if (rehearsed.isPresent()) {
          assemble(rehearsed.get(), table, bucket, steps.subList(1, steps.size()), _ -> {});
        } else {
          settle.accept(first.fromId());
          assemble(table, bucket, steps, draft -> assembly.copy(draft, first.fromId(), bucket));
        }
        return;
      }
      if (vault.has(slot.in(first.fromId()))) {
        vault.open(
            slot.in(first.fromId()),
            parts ->
                assemble(
                    table,
                    bucket,
                    steps,
                    draft -> assembly.fill(draft, first.fromDefinition(), parts)));
        vault.forget(first.fromId(), bucket);
        return;
      }
    }
    fill(table, bucket, List.of());
  }

  private void fill(Table table, int bucket, List<? extends Part.Writer> parts) {
    assemble(table, bucket, List.of(), draft -> assembly.fill(draft, table.definition(), parts));
  }

  private void assemble(Table table, int bucket, List<Alteration> steps, Consumer<String> start) {
    assemble(
        BucketTables.name(table.id(), bucket) + Assembly.UNFINISHED, table, bucket, steps, start);
  }

  private void assemble(
      String draft, Table table, int bucket, List<Alteration> steps, Consumer<String> start) {
    try {
      start.accept(draft);
      steps.forEach(step -> assembly.alter(draft, table, step.commands()));
      assembly.finish(draft, table, bucket);
    } catch (WeftException failure) {
      assembly.drop(draft);
      throw failure;
    }
  }
}
