package dev.weft.bench.run;

import dev.weft.bench.workload.Workload;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The systems that the benchmark compares. */
public enum TimedSystem {
  /** Three embedded nodes and a master. */
  WEFT,
  /** The same, with ClickHouse doing only the scans. */
  WEFT_SCAN_ONLY,
  /** One embedded node, with all the cores. */
  WEFT_ONE_NODE,
  /** The same, with ClickHouse doing only the scans. */
  WEFT_ONE_NODE_SCAN_ONLY,
  /** The same again, with one thread for a query. */
  WEFT_ONE_THREAD_SCAN_ONLY,
  /**
   * The same as {@link #WEFT}, with the tables in an object store, and all of them in the cache.
   */
  WEFT_WARM,
  /** The same nodes, with the cache turned off, so that every scan reads from the store. */
  WEFT_COLD,
  /** Three nodes attached to the servers of {@link #CLICKHOUSE_SHARDED}. */
  WEFT_ATTACHED,
  /** One ClickHouse that holds all the data. */
  CLICKHOUSE_ONE,

  /** Three ClickHouse servers, and Distributed tables. */
  CLICKHOUSE_SHARDED,
  DUCKDB;

  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static TimedSystem ofKey(String key) {
    return Stream.of(values())
        .filter(system -> system.key().equals(key))
        .findFirst()
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.BAD_ARGUMENTS,
                    "There is no system %s; there are %s"
                        .formatted(key, Stream.of(values()).map(TimedSystem::key).toList())));
  }

  /** Whether it is timed unless others are named. */
  public boolean isUsualFor(Workload workload) {
    return switch (this) {
      case WEFT, WEFT_ATTACHED, CLICKHOUSE_ONE, CLICKHOUSE_SHARDED, WEFT_WARM, WEFT_COLD -> true;
      case WEFT_SCAN_ONLY, DUCKDB -> !workload.isInClickHouseDialect();
      case WEFT_ONE_NODE, WEFT_ONE_NODE_SCAN_ONLY, WEFT_ONE_THREAD_SCAN_ONLY ->
          workload.isInClickHouseDialect();
    };
  }

  /** The system that it is measured against. */
  Optional<TimedSystem> rival() {
    return Optional.ofNullable(
        switch (this) {
          case WEFT, WEFT_SCAN_ONLY, WEFT_ONE_NODE, WEFT_ONE_NODE_SCAN_ONLY -> CLICKHOUSE_ONE;
          case WEFT_ONE_THREAD_SCAN_ONLY -> WEFT_ONE_NODE_SCAN_ONLY;
          case WEFT_WARM, WEFT_COLD -> WEFT;
          case WEFT_ATTACHED -> CLICKHOUSE_SHARDED;
          case CLICKHOUSE_ONE, CLICKHOUSE_SHARDED, DUCKDB -> null;
        });
  }

  public boolean needsStore() {
    return this == WEFT_WARM || this == WEFT_COLD;
  }

  boolean isClickHouse() {
    return this == CLICKHOUSE_ONE || this == CLICKHOUSE_SHARDED;
  }
}
