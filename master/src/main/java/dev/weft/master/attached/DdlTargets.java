package dev.weft.master.attached;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.master.attached.DdlQueue.Reach;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Decides which servers get a statement: as many as it takes for each copy to change once, but only
 * the node's own if it could destroy rows of a table that is each server's own.
 *
 * @param catalog the whole one, since a statement may destroy what its user cannot see
 * @param onCluster whether the statement asks for all servers
 */
record DdlTargets(ClusterInventory inventory, Catalog catalog, boolean onCluster) {
  /** The commands of ALTER that are known to lose no row and no value. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "ADD\\b.*|(RENAME|COMMENT) COLUMN|(DROP|CLEAR|MATERIALIZE) (INDEX|PROJECTION|STATISTICS|CONSTRAINT)|MODIFY (COMMENT|SETTING|QUERY)|RESET SETTING|REMOVE TTL|FREEZE\\b.*");

  /** Those that a Replicated table does not pass on. */
  private static final Pattern UNREPLICATED =
      Pattern.compile(
          "(MODIFY|RESET) SETTING|MODIFY COMMENT|((UN)?FREEZE|FETCH)\\b.*|DROP DETACHED|MOVE TO DISK");

  /** Those that a Replicated database leaves to the table. */
  private static final Pattern OF_PARTS =
      Pattern.compile("(ATTACH|DETACH|DROP|FETCH) PART(ITION)?|DROP DETACHED|(UN)?FREEZE\\b.*");

  /** For a statement that destroys no rows, and is about a table or a view as a whole. */
  Reach defining(ObjectName name) {
    return reach(inventory.ofDatabase(name.database()), "database " + name.database());
  }

  /** For one that drops or replaces it. A server that is away may have one that is unknown. */
  Reach dropping(ObjectName name) {
    boolean harmless = inventory.has(name) && !inventory.holdsRows(name);
    return harmless || mayDestroy(name) ? defining(name) : Reach.HOME;
  }

  /**
   * Whether replacing a table everywhere would destroy rows that the statement does not ask for.
   */
  boolean guards(ObjectName name) {
    return inventory.holdsRows(name) && !mayDestroy(name);
  }

  Reach droppingDatabase(String name) {
    Set<ObjectName> parts =
        inventory.namesIn(name).stream()
            .flatMap(table -> table(table).flatMap(TablePairs::local).stream())
            .collect(Collectors.toSet());
    boolean guarded =
        !inventory.hasDatabase(name)
            || inventory.namesIn(name).stream()
                .anyMatch(table -> guards(table) && !parts.contains(table));
    return guarded ? unlessOnCluster(Reach.EVERY_SERVER) : Reach.EVERY_SERVER;
  }

  /** For a statement that is its server's alone, unless it asks for more. */
  Reach unlessOnCluster(Reach all) {
    return onCluster ? all : Reach.HOME;
  }

  /**
   * For ALTER, DELETE, UPDATE, TRUNCATE and OPTIMIZE.
   *
   * @param stored the table that gets the statement: the named one, or a pair's local one
   */
  Reach changing(ObjectName name, ObjectName stored, Ddl statement) {
    List<String> actions =
        statement instanceof Ddl.Alter alter
            ? alter.commands().stream().map(AlterCommand::action).toList()
            : List.of();
    boolean optimize = statement instanceof Ddl.Optimize;
    boolean harmless =
        switch (statement) {
          case Ddl.Alter _ ->
              (inventory.has(name) && !inventory.holdsRows(name))
                  || actions.stream().allMatch(HARMLESS.asMatchPredicate());
          case Ddl.Optimize merge -> !merge.removesRows();
          default -> false;
        };
    String first = actions.isEmpty() ? "" : actions.getFirst();
    if (!harmless && !mayDestroy(name)) {
      return Reach.HOME;
    }
    Replication ofDatabase = inventory.ofDatabase(stored.database());
    if (ofDatabase != Replication.NONE && !optimize && !OF_PARTS.matcher(first).matches()) {
      return defining(stored);
    }
    return UNREPLICATED.matcher(first).matches()
        ? Reach.EVERY_SERVER
        : reach(inventory.ofTable(stored), "table " + stored);
  }

  private boolean mayDestroy(ObjectName name) {
    return onCluster || table(name).filter(AttachedStorage::isClusterWide).isPresent();
  }

  /** ClickHouse matches names exactly. */
  Optional<Table> table(ObjectName name) {
    return Optional.ofNullable(catalog.databases().get(name.database()))
        .map(database -> database.tables().get(name.name()));
  }

  private static Reach reach(Replication replication, String subject) {
    return switch (replication) {
      case NONE -> Reach.EVERY_SERVER;
      case WITHIN_SHARDS -> Reach.ONE_PER_SHARD;
      case ACROSS_SHARDS -> Reach.ONE;
      case IRREGULAR ->
          throw new WeftException(
              ErrorCode.NOT_IMPLEMENTED,
              "The %s %s; run the statement under use_mpp_engine = 0"
                  .formatted(subject, AttachedStorage.IRREGULAR));
    };
  }
}
