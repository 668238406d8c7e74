package dev.weft.storage.ingest;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import dev.weft.block.concurrent.Backoff;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.Engine;
import dev.weft.sql.parser.Parser;
import dev.weft.storage.parts.EngineTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Enforces a table's limits on its number of parts before an INSERT commits: it slows writers down
 * first, and then refuses them, as ClickHouse does.
 */
final class PartLimits {
  private static final Duration LEAST_DELAY = Duration.ofMillis(10);
  private static final Duration MOST_DELAY = Duration.ofSeconds(1);

  /** A count stands in for the next so long, if it is far from every limit. */
  private static final Duration TRUSTED = Duration.ofSeconds(10);

  /** A count is taken before a batch is published, which may add a part to so many partitions. */
  private static final int PARTITIONS_OF_A_BATCH = 1_000;

  /** The settings, with ClickHouse's defaults. */
  private record Limits(long delaying, long refusing, long total) {
    static Limits of(Table table) {
      Map<String, Long> given = new HashMap<>();
      Parser.definition(table.definition())
          .settings()
          .forEach(
              setting ->
                  setting
                      .constant()
                      .map(Longs::tryParse)
                      .ifPresent(value -> given.put(setting.name(), value)));
      long delaying = given.getOrDefault("parts_to_delay_insert", 1_000L);
      long refusing = given.getOrDefault("parts_to_throw_insert", 3_000L);
      return new Limits(
          delaying == 0 ? refusing : Math.min(delaying, refusing),
          refusing,
          given.getOrDefault("max_parts_in_total", 100_000L));
    }
  }

  private record Count(long crowded, long total) {}

  private final Engine engine;
  private final LoadingCache<Table, Limits> limits =
      CacheBuilder.newBuilder().weakKeys().build(CacheLoader.from(Limits::of));
  private final Cache<String, Count> counts =
      CacheBuilder.newBuilder().expireAfterWrite(TRUSTED).build();

  PartLimits(Engine engine) {
    this.engine = engine;
  }

  /** Returns when an insert into some buckets may go on. */
  void admit(Table table, List<Integer> buckets) {
    Limits allowed = limits.getUnchecked(table);
    long crowded = 0;
    List<Count> known = new ArrayList<>();
    List<Integer> unknown = new ArrayList<>();
    for (int bucket : buckets) {
      Count count = counts.getIfPresent(BucketTables.name(table.id(), bucket));
      if (count == null
          || 2 * (count.crowded + 1) >= allowed.delaying
          || 2 * (count.total + PARTITIONS_OF_A_BATCH) >= allowed.total) {
        unknown.add(bucket);
      } else {
        known.add(count);
      }
    }
    if (!unknown.isEmpty()) {
      count(table.id(), unknown).values().forEach(partitions -> known.add(summary(partitions)));
    }
    for (Count count : known) {
      if (count.total >= allowed.total) {
        throw refusal(table, count.total, "a bucket", "max_parts_in_total");
      }
      if (count.crowded >= allowed.refusing) {
        throw refusal(table, count.crowded, "one partition of a bucket", "parts_to_throw_insert");
      }
      crowded = Math.max(crowded, count.crowded);
    }
    if (crowded > 0 && crowded >= allowed.delaying) {
      Backoff.pause(
          Comparators.max(
              LEAST_DELAY,
              MOST_DELAY
                  .multipliedBy(crowded - allowed.delaying + 1)
                  .dividedBy(allowed.refusing - allowed.delaying)));
    }
  }

  /** Lists some buckets' partitions in one statement, and takes note of their parts. */
  Map<Integer, List<EngineTable.Partition>> count(long tableId, Collection<Integer> buckets) {
    Map<Integer, String> names = Maps.toMap(buckets, bucket -> BucketTables.name(tableId, bucket));
    ListMultimap<String, EngineTable.Partition> partitions =
        EngineTable.partitions(engine, BucketTables.DATABASE, names.values());
    names.values().forEach(name -> counts.put(name, summary(partitions.get(name))));
    return Maps.transformValues(names, partitions::get);
  }

  /** For a table that may have gained many parts at once. */
  void forget(long tableId) {
    counts.asMap().keySet().removeIf(name -> name.startsWith("t" + tableId + "_"));
  }

  private static Count summary(List<EngineTable.Partition> partitions) {
    return new Count(
        partitions.stream().mapToLong(EngineTable.Partition::smallParts).max().orElse(0),
        partitions.stream().mapToLong(EngineTable.Partition::parts).sum());
  }

  private static WeftException refusal(Table table, long parts, String where, String setting) {
    return new WeftException(
        ErrorCode.TOO_MANY_PARTS,
        "Too many parts (%d) in %s of %s, which reaches its setting %s. No row was written"
            .formatted(parts, where, table.shownName(), setting));
  }
}
