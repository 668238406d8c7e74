package dev.weft.bench.run;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.Locale;
import java.util.stream.Stream;

/** The systems that the benchmark compares. */
public enum TimedSystem {
  /** Three embedded nodes and a master, timed at a client of the MySQL port. */
  WEFT,
  /** The same, with ClickHouse doing only the scans. */
  WEFT_SCAN_ONLY,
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
  /**
   * The same as a server, with the codec that Weft gives numbers. It is timed only when asked for.
   */
  CLICKHOUSE_PACKED,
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

  public boolean needsStore() {
    return this == WEFT_WARM || this == WEFT_COLD;
  }

  boolean isClickHouse() {
    return this == CLICKHOUSE_ONE || this == CLICKHOUSE_PACKED || this == CLICKHOUSE_SHARDED;
  }
}
