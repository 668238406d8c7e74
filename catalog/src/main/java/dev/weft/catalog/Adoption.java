package dev.weft.catalog;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a table of an attached cluster is stored.
 *
 * @param database that of the table which holds the rows on each server
 * @param table that table's name
 * @param claim what the sharding key says of where rows lie, if that is of use to a plan
 * @param misplaced SQL that is true of a row which breaks the claim, where {@link #SHARD} stands
 *     for the shard's index
 * @param checkedParts for each server, a digest of the parts that ANALYZE TABLE found to keep the
 *     claim; empty unless all did
 * @param problem why queries refuse the table; or empty
 * @param replicated whether ClickHouse copies its changes among a shard's servers
 * @param paired whether Weft made it together with its local table, so that DDL treats them as one
 */
public record Adoption(
    String database,
    String table,
    Distribution.@Nullable Sharded claim,
    String misplaced,
    Map<String, String> checkedParts,
    String problem,
    boolean replicated,
    boolean paired) {
  /** Begins the problem of a local table, which still takes inserts. */
  public static final String PART_OF = "is one shard's part of ";

  /** Begins the problem of a table that only some servers have. */
  public static final String MISSING = "is missing on ";

  public static final String SHARD = "_weft_shard";

  public Adoption checked(Map<String, String> digests) {
    return new Adoption(database, table, claim, misplaced, digests, problem, replicated, paired);
  }
}
