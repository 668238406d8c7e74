package dev.weft.master.attached;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.attached.Servers;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one server's inventory current at little cost to that server. It polls a summary, the less
 * often the more tables there are, and reads only the definitions that were written since.
 */
final class ServerWatch {
  /**
   * A summary of 5,000 tables took a server 67 ms of processor time, so this keeps it under 1% of a
   * core.
   */
  private static final Duration PAUSE_FOR_TABLE = Duration.ofMillis(2);

  /** A row of {@code system.replicas} takes locks, and so costs more. */
  private static final Duration PAUSE_FOR_REPLICA = Duration.ofMillis(10);

  private final Servers servers;
  private final Server server;
  private final Stopwatch sinceSummary = Stopwatch.createUnstarted();
  private final Stopwatch sinceReplicas = Stopwatch.createUnstarted();
  private InventoryQueries.Summary summary = new InventoryQueries.Summary("", 0, 0);
  private String replicasDigest = "";
  private Map<ObjectName, InventoryQueries.Stamp> stamps = Map.of();
  private @Nullable ServerInventory inventory;

  ServerWatch(Servers servers, Server server) {
    this.servers = servers;
    this.server = server;
  }

  /**
   * @param urgent whether to ask even if the last look was a short time ago
   */
  ServerInventory look(boolean urgent) {
    ServerInventory known = inventory;
    InventoryQueries queries = new InventoryQueries(servers, server);
    // A row policy must count soon, however many tables there are.
    boolean samePolicies = known != null && known.guarded().equals(queries.guarded());
    if (known != null
        && samePolicies
        && !urgent
        && !hasPassed(sinceSummary, PAUSE_FOR_TABLE, stamps.size())) {
      return known;
    }
    InventoryQueries.Summary latest = queries.summary();
    // Times are whole seconds, and a file's is set a little before its table changes.
    long unsure = summary.now() - 1;
    boolean changed =
        !samePolicies
            || !latest.digest().equals(summary.digest())
            || (latest.lastWritten() >= unsure && latest.lastWritten() <= latest.now());
    String replicas = replicasDigest;
    if (known == null
        || changed
        || hasPassed(sinceReplicas, PAUSE_FOR_REPLICA, known.replicas().size())) {
      replicas = queries.replicasDigest();
      sinceReplicas.reset().start();
    }
    if (known == null || changed || !replicas.equals(replicasDigest)) {
      Map<ObjectName, InventoryQueries.Stamp> now = queries.stamps();
      Map<ObjectName, ServerInventory.Found> tables =
          new HashMap<>(known == null ? Map.of() : known.tables());
      Set<ObjectName> outdated =
          Set.copyOf(
              Maps.filterEntries(
                      now,
                      entry ->
                          !entry.getValue().equals(stamps.get(entry.getKey()))
                              || entry.getValue().written() >= unsure
                              || entry.getValue().written() == 0
                              || !tables.containsKey(entry.getKey()))
                  .keySet());
      tables.keySet().retainAll(Sets.difference(now.keySet(), outdated));
      tables.putAll(queries.tables(outdated));
      known = queries.inventory(tables);
      inventory = known;
      stamps = now;
    }
    summary = latest;
    replicasDigest = replicas;
    sinceSummary.reset().start();
    return known;
  }

  private static boolean hasPassed(Stopwatch since, Duration each, int count) {
    return since.elapsed().compareTo(each.multipliedBy(count)) >= 0;
  }
}
