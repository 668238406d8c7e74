package dev.weft.storage.buckets;

import com.google.common.base.Stopwatch;
import dev.weft.catalog.Alteration;
import dev.weft.storage.parts.EngineTable;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The altered copies of buckets that wait for their rewrite to commit, which then only renames
 * them. Safe for many threads.
 */
public final class PreparedChanges {
  /**
   * How long uncommitted copies are kept, since an initiator that dies sends no abort. If they are
   * gone at the commit, the change is applied again.
   */
  private static final Duration KEPT = Duration.ofMinutes(10);

  private record Done(Stopwatch age, Map<Integer, EngineTable> drafts) {}

  private final Map<String, Done> byId = new ConcurrentHashMap<>();

  /** No insert may commit to the table from now until the change commits or is given up. */
  public void add(String change, Map<Integer, EngineTable> drafts) {
    byId.put(change, new Done(Stopwatch.createStarted(), new ConcurrentHashMap<>(drafts)));
  }

  /**
   * Takes the prepared copy of a bucket for a committed change, if it was prepared on this node.
   */
  Optional<EngineTable> take(Alteration step, int bucket) {
    return Optional.ofNullable(step.rehearsal())
        .map(byId::get)
        .map(done -> done.drafts().remove(bucket));
  }

  void abandon(String change) {
    Done done = byId.remove(change);
    if (done != null) {
      done.drafts().keySet().stream()
          .map(done.drafts()::remove)
          .filter(Objects::nonNull)
          .forEach(EngineTable::drop);
    }
  }

  void sweep() {
    byId.forEach(
        (id, done) -> {
          if (done.drafts().isEmpty() || done.age().elapsed().compareTo(KEPT) > 0) {
            abandon(id);
          }
        });
  }
}
