package dev.weft.storage.buckets;

import com.google.common.base.Stopwatch;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.StorageRequest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The prepare phase of ALTER, DELETE and UPDATE: it applies a change to copies of a table's buckets
 * before the commit, so that a change that would fail is refused. The commit then only renames the
 * copies. Safe for many threads.
 */
final class PreparedChanges {
  /**
   * How long uncommitted copies are kept, since a master that dies sends no abort. If they are gone
   * at the commit, the change is applied again.
   */
  private static final Duration KEPT = Duration.ofMinutes(30);

  private record Done(Stopwatch age, Map<Integer, String> drafts) {}

  private final BucketBuilder assembly;
  private final Map<String, CompletableFuture<Done>> byId = new ConcurrentHashMap<>();

  PreparedChanges(Engine engine) {
    assembly = new BucketBuilder(engine);
  }

  /**
   * Prepares a change. The table must be held, and locked against inserts until the change commits.
   */
  void run(StorageRequest.Rehearse request, Table table, List<Integer> buckets) {
    Map<Integer, String> drafts = new ConcurrentHashMap<>();
    // A master asks again if buckets move meanwhile.
    String run = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    CompletableFuture<Done> done = new CompletableFuture<>();
    discard(byId.put(request.rehearsal(), done));
    try {
      for (int bucket : buckets) {
        if (!byId.containsKey(request.rehearsal())) {
          throw new WeftException(ErrorCode.ABORTED, "The change was aborted");
        }
        String draft = BucketTables.name(table.id(), bucket) + "_" + run + BucketBuilder.UNFINISHED;
        drafts.put(bucket, draft);
        assembly.copy(draft, table.id(), bucket);
        assembly.alter(draft, table, request.commands());
        assembly.compute(draft, request.computed());
      }
    } catch (RuntimeException failure) {
      if (byId.remove(request.rehearsal(), done)) {
        discard(done);
      }
      throw failure;
    } finally {
      done.complete(new Done(Stopwatch.createStarted(), drafts));
    }
  }

  /**
   * Takes the prepared copy of a bucket for a committed change, if it was prepared on this node.
   */
  Optional<String> take(Alteration step, int bucket) {
    return Optional.ofNullable(step.rehearsal())
        .map(byId::get)
        .filter(CompletableFuture::isDone)
        .map(done -> done.join().drafts().remove(bucket));
  }

  void abandon(String rehearsal) {
    discard(byId.remove(rehearsal));
  }

  void sweep() {
    byId.forEach(
        (id, done) -> {
          if (done.isDone()
              && (done.join().drafts().isEmpty()
                  || done.join().age().elapsed().compareTo(KEPT) > 0)) {
            abandon(id);
          }
        });
  }

  private void discard(@Nullable CompletableFuture<Done> rehearsal) {
    if (rehearsal != null) {
      var _ = rehearsal.thenAccept(done -> done.drafts().values().forEach(assembly::drop));
    }
  }
}
