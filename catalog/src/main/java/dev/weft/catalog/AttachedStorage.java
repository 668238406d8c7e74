package dev.weft.catalog;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.Pushdown;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The kind of table that the servers of an attached cluster hold, and how they store one.
 *
 * @param database that of the table which holds the rows on each server
 * @param table that table's name
 * @param claim what the sharding key says of where rows lie, if that is of use to a plan
 * @param misplaced SQL that is true of a row which breaks the claim, where {@link #SHARD} stands
 *     for the shard's index
 * @param checkedParts for each server, a digest of the parts when all were last read and found to
 *     keep the claim; empty unless the claim is trusted
 * @param problem why queries refuse the table; or empty
 * @param replicated whether ClickHouse copies its changes among a shard's servers
 * @param spansShards whether it does so among all servers, since they have one Keeper path
 * @param paired whether Weft made it together with its local table, so that DDL treats them as one
 * @param partial whether only some servers have it
 */
public record AttachedStorage(
    String database,
    String table,
    Distribution.@Nullable Sharded claim,
    String misplaced,
    Map<String, String> checkedParts,
    String problem,
    boolean replicated,
    boolean spansShards,
    boolean paired,
    boolean partial)
    implements TableKind {
  /** Begins the problem of a local table, which still takes inserts. */
  public static final String PART_OF = "is one shard's part of ";

  /** Begins the problem of a table that only some servers have. */
  public static final String MISSING = "is missing on ";

  /** The problem of a table whose rows can be neither read nor changed exactly once. */
  public static final String IRREGULAR =
      "has Keeper paths that follow neither the shards nor the whole cluster, or Keeper cannot list its replicas";

  public static final String SHARD = "_weft_shard";

  /** The table must be of this kind. */
  public static AttachedStorage of(Table table) {
    return (AttachedStorage) table.kind();
  }

  /** Not a shard's part, which a tool would offer and a query would refuse. */
  @Override
  public boolean isListed() {
    return !problem.startsWith(PART_OF);
  }

  @Override
  public boolean supports(Pushdown pushdown) {
    return pushdown != Pushdown.COLLATIONS;
  }

  @Override
  public void requireReadable(Table table) {
    if (!problem.isEmpty()) {
      throw new WeftException(
          ErrorCode.INCOMPATIBLE_COLUMNS, "The table " + table.shownName() + " " + problem);
    }
  }

  @Override
  public void requireWritable(Table table) {
    if (!problem.startsWith(PART_OF)) {
      requireReadable(table);
    }
  }

  @Override
  public SqlTemplate.TableReference reference(Table shown, TableRead read) {
    boolean colocated = shown.distribution() instanceof Distribution.Sharded;
    return new SqlTemplate.ServerTable(
        shown.id(),
        database,
        table,
        shown.shownName(),
        colocated || shown.distribution() instanceof Distribution.Random,
        colocated && !checkedParts.isEmpty(),
        read.columns(),
        read.comparisons().get());
  }

  /**
   * Whether Weft treats an adopted table as one for the whole cluster. Any other is each server's
   * own, whose rows a statement destroys elsewhere only with ON CLUSTER.
   */
  public static boolean isClusterWide(Table table) {
    return of(table).paired() || table.distribution() instanceof Distribution.Broadcast;
  }

  public static WeftException needsOnCluster(String replaced) {
    return new WeftException(
        ErrorCode.BAD_ARGUMENTS,
        "The statement would replace "
            + replaced
            + " and its rows on every server; add ON CLUSTER if that is meant");
  }

  public AttachedStorage checked(Map<String, String> digests) {
    return new AttachedStorage(
        database,
        table,
        claim,
        misplaced,
        digests,
        problem,
        replicated,
        spansShards,
        paired,
        partial);
  }

  /** The table of this name, read through ClickHouse as it is. */
  public AttachedStorage asNamed(String ownDatabase, String name) {
    return new AttachedStorage(
        ownDatabase, name, null, "", Map.of(), problem, false, false, paired, partial);
  }
}
