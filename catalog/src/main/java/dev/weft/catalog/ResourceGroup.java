package dev.weft.catalog;

import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * A resource group: the admission limits that a set of queries share.
 *
 * @param priority from 1, the most urgent, to 9
 * @param concurrency how many run at once, in the whole cluster
 * @param memory the bytes that they may hold together on a node; or 0 for no limit
 * @param queueLength how many more may wait
 * @param queueSeconds how long each may wait
 * @param users its members, who may use only the groups that list them; if empty, the group is open
 *     to all unlisted users
 */
public record ResourceGroup(
    String name,
    int priority,
    int concurrency,
    long memory,
    int queueLength,
    int queueSeconds,
    List<String> users) {
  public static final ResourceGroup DEFAULT =
      new ResourceGroup(
          "default", QueryRequest.Schedule.USUAL_PRIORITY, 8, 0, 1000, 300, List.of());

  /** The groups that every catalog has. */
  public static final Map<String, ResourceGroup> BUILT_IN =
      Map.of(
          "default",
          DEFAULT,
          "high",
          new ResourceGroup("high", 1, 8, 0, 1000, 300, List.of()),
          "low",
          new ResourceGroup("low", 9, 4, 0, 1000, 3600, List.of()));

  /**
   * Chooses the group that a session's queries run in. Of two whose priority is equally near, the
   * less urgent wins.
   */
  public static ResourceGroup of(SessionState session, Map<String, ResourceGroup> all) {
    List<ResourceGroup> own =
        all.values().stream().filter(group -> group.users().contains(session.user())).toList();
    ResourceGroup usual = all.getOrDefault(DEFAULT.name(), DEFAULT);
    long wanted = session.settings().get(Settings.PRIORITY);
    if (own.isEmpty() && wanted == 0) {
      return usual;
    }
    return (own.isEmpty()
            ? all.values().stream().filter(group -> group.users().isEmpty())
            : own.stream())
        .min(
            Comparator.<ResourceGroup>comparingLong(group -> Math.abs(group.priority() - wanted))
                .thenComparing(ResourceGroup::priority, Comparator.reverseOrder())
                .thenComparing(ResourceGroup::name))
        .orElse(usual);
  }

  /**
   * Returns the session with its memory limit capped at one query's share of the group's memory.
   */
  public SessionState confine(SessionState session) {
    long share = Math.ceilDiv(memory, concurrency);
    long own = session.settings().get(Settings.MAX_MEMORY_USAGE);
    return memory == 0 || (own > 0 && own <= share)
        ? session
        : session.with(Settings.MAX_MEMORY_USAGE, Long.toString(share));
  }
}
