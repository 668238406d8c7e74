package dev.weft.master.attached;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.master.attached.DdlQueue.Reach;
import dev.weft.sql.lexer.Phrase;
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
          "(?is)(ADD|(RENAME|COMMENT) COLUMN|(DROP|CLEAR|MATERIALIZE) (INDEX|PROJECTION|STATISTICS|CONSTRAINT)"
              + "|MODIFY (COMMENT|SETTING|QUERY)|RESET SETTING|REMOVE TTL|FREEZE)\\b.*"
              // What goes on a list of settings or columns.
              + "|[\\w`\"]+( ?=.*)?");

  /** Those that a Replicated table does not pass on. */
  private static final Pattern UNREPLICATED =
      Pattern.compile(
          "(?is)((MODIFY|RESET) SETTING|MODIFY COMMENT|(UN)?FREEZE|FETCH|DROP DETACHED|MOVE .* TO (DISK|VOLUME))\\b.*");

  /** Those that a Replicated database leaves to the table. */
  private static final Pattern OF_PARTS =
      Pattern.compile(
          "(?is)((ATTACH|DETACH|DROP( DETACHED)?|FETCH) PART(ITION)?|(UN)?FREEZE)\\b.*");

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
   * @param rest what follows the name
   */
  Reach changing(ObjectName name, ObjectName stored, Phrase head, Phrase rest) {
    boolean alter = head.has(0, "ALTER");
    boolean optimize = head.has(0, "OPTIMIZE");
    boolean harmless =
        alter
            ? (inventory.has(name) && !inventory.holdsRows(name))
                || rest.items().stream()
                    .allMatch(command -> HARMLESS.matcher(command.sql()).matches())
            : optimize && rest.find("DEDUPLICATE").isEmpty() && rest.find("CLEANUP").isEmpty();
    if (!harmless && !mayDestroy(name)) {
      return Reach.HOME;
    }
    Replication ofDatabase = inventory.ofDatabase(stored.database());
    if (ofDatabase != Replication.NONE
        && !optimize
        && !(alter && OF_PARTS.matcher(rest.sql()).matches())) {
      return defining(stored);
    }
    return alter && UNREPLICATED.matcher(rest.sql()).matches()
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
