package dev.weft.master.attached;

import dev.weft.block.Field;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.attached.Release;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one server has, by its system tables.
 *
 * @param databases the Keeper path of each; empty unless it is Replicated
 * @param replicas those of its tables that are replicated
 * @param guarded the tables that have row policies. An empty name stands for a whole database
 * @param circular the clusters that have some server in two shards
 */
record ServerInventory(
    Map<String, String> databases,
    Map<ObjectName, Found> tables,
    Map<ObjectName, Replication.Replica> replicas,
    Set<ObjectName> guarded,
    Map<String, String> macros,
    String zone,
    Set<String> circular,
    Release release) {
  /**
   * A table, a view or a dictionary.
   *
   * @param clause its ENGINE clause, without that word
   * @param query a view's; empty if the server does not tell it
   * @param projections the declaration of each
   */
  record Found(
      String engine,
      String clause,
      String sortingKey,
      String query,
      List<String> projections,
      String comment,
      boolean holdsRows,
      List<TableColumn> columns) {
    List<Field> fields() {
      return columns.stream().map(column -> new Field(column.name(), column.type())).toList();
    }
  }

  /** A text with macros filled in. Those that are unknown stay. */
  static String expand(String text, Map<String, String> macros) {
    return Pattern.compile("\\{(\\w+)}")
        .matcher(text)
        .replaceAll(
            macro -> Matcher.quoteReplacement(macros.getOrDefault(macro.group(1), macro.group())));
  }
}
