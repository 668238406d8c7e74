package dev.weft.initiator.watch;

import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import java.util.List;
import java.util.function.Predicate;

/**
 * What the loss of a node means, for the console and the log.
 *
 * @param unreadable the tables of which it has the only copy of some rows
 */
public record NodeOutage(String node, List<String> unreadable, String remedy) {
  /**
   * @param catalog as the user may read it
   * @param usable whether a node is up
   */
  public static NodeOutage of(String node, Catalog catalog, Predicate<String> usable) {
    if (!catalog.kind().name().isEmpty()) {
      return new NodeOutage(
          node,
          List.of(),
          "The other nodes read its shard, so queries go on. Start it again, and meanwhile point its clients at another node.");
    }
    List<String> unreadable =
        catalog.tables().stream()
            .filter(
                table ->
                    catalog.bucketsOn(node, table).stream()
                        .anyMatch(
                            bucket -> catalog.holders(table, bucket).stream().noneMatch(usable)))
            .map(Table::shownName)
            .sorted()
            .toList();
    return new NodeOutage(
        node,
        unreadable,
        catalog.storage().allowsTakeover()
            ? "The other nodes take its buckets over from the object store, once its lease has expired. Start it again to give it its share back."
            : "Start it again on its data folder, and no row is lost. If that folder is gone, run SYSTEM REMOVE NODE "
                + SqlText.string(node)
                + " FORCE, and restore its tables from a backup.");
  }
}
