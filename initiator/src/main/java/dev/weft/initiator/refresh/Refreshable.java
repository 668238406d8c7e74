package dev.weft.initiator.refresh;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Schedule;
import dev.weft.catalog.refresh.RefreshLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A materialized view or a dictionary that has a schedule. */
public record Refreshable(ObjectName name, Derivation derivation, Schedule schedule) {
  /** A refresh that failed is tried again after this long, unless the next is due sooner. */
  private static final Duration RETRY = Duration.ofMinutes(1);

  public static List<Refreshable> in(Catalog catalog) {
    List<Refreshable> all = new ArrayList<>();
    catalog
        .databases()
        .values()
        .forEach(
            database ->
                database
                    .derivations()
                    .forEach(
                        (name, derivation) -> {
                          Schedule schedule = derivation.schedule();
                          if (schedule != null) {
                            all.add(
                                new Refreshable(
                                    new ObjectName(database.name(), name), derivation, schedule));
                          }
                        }));
    all.sort(Comparator.comparingLong(Refreshable::id));
    return all;
  }

  public long id() {
    return schedule.id();
  }

  public long dueMillis(RefreshLog.Outcome last) {
    return Math.min(
        schedule.dueMillis(last.triedMillis()),
        last.error().isEmpty() ? Long.MAX_VALUE : last.triedMillis() + RETRY.toMillis());
  }
}
