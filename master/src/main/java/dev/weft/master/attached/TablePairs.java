package dev.weft.master.attached;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.master.ddl.Distributions;
import dev.weft.master.ddl.TableClauses;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The statements for a table that has a {@code distribution}: a local table and a Distributed one
 * over it, or a whole copy on every server.
 *
 * @param on the ON CLUSTER that each statement is to have, after a space; or empty
 */
record TablePairs(String cluster, String on) {
  private static final String LOCAL = "_local";

  /** The local table, if Weft made it with this one. */
  static Optional<ObjectName> local(Table table) {
    return AttachedStorage.of(table).paired()
        ? Optional.of(localOf(new ObjectName(table.database(), table.name())))
        : Optional.empty();
  }

  /**
   * Empty if the statement is ClickHouse's own.
   *
   * @param byDefault whether a MergeTree table is distributed even if it does not say so
   */
  Optional<List<String>> create(Ddl.CreateTable statement, ObjectName name, boolean byDefault) {
    Map<String, String> own = TableClauses.ownSettings(statement.definition());
    // A shard is one bucket, so their number has no effect.
    TableDefinition kept = statement.definition().without(TableClauses.OWN_SETTINGS);
    String engine =
        kept.clause(TableClause.Engine.class)
            .map(clause -> clause.name().last())
            .orElse("MergeTree");
    if (own.isEmpty()
        && !(byDefault && !kept.elements().isEmpty() && engine.endsWith("MergeTree"))) {
      return Optional.empty();
    }
    List<String> sorted =
        kept.key(TableClause.Key.Kind.ORDER).stream()
            .flatMap(order -> order.keys().stream())
            .flatMap(item -> item.key().bare().simpleName().stream())
            .toList();
    boolean merges = !engine.matches("(Replicated|Shared)?MergeTree");
    String setting = own.get("distribution");
    if (setting != null && Distributions.isBroadcast(setting)) {
      return Optional.of(List.of(marked(statement, name, kept)));
    }
    List<String> key = setting == null ? sorted : Distributions.hashedNames(setting);
    if (merges && (key.isEmpty() || !sorted.containsAll(key))) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "This distribution would separate rows that "
              + engine
              + " must merge; hash by columns of the sorting key, or use 'broadcast'");
    }
    String shardingKey =
        key.isEmpty()
            ? "rand()"
            : key.stream()
                .map(column -> "ifNull(cityHash64(" + SqlText.identifier(column) + "), 0)")
                .collect(
                    Collectors.joining(
                        ", ", key.size() == 1 ? "" : "cityHash64(", key.size() == 1 ? "" : ")"));
    return Optional.of(
        List.of(
            DdlPrinter.FOR_CLICKHOUSE.create(statement, quoted(localOf(name)) + on, kept),
            distributed(DdlPrinter.verb(statement), name, shardingKey)));
  }

  /** A Distributed table names its local one, so it is made anew. */
  List<String> rename(ObjectName from, ObjectName to, String shardingKey) {
    return List.of(
        "RENAME TABLE " + quoted(localOf(from)) + " TO " + quoted(localOf(to)) + on,
        distributed("CREATE TABLE", to, shardingKey),
        "DROP TABLE " + quoted(from) + on);
  }

  private String distributed(String head, ObjectName name, String shardingKey) {
    ObjectName local = localOf(name);
    return "%s %s AS %s ENGINE = Distributed(%s, %s, %s, %s) COMMENT %s"
        .formatted(
            head,
            quoted(name) + on,
            quoted(local),
            SqlText.string(cluster),
            SqlText.string(local.database()),
            SqlText.string(local.name()),
            shardingKey,
            SqlText.string(Adopter.PAIR_MARK));
  }

  /** The CREATE of a broadcast table, whose comment says that it is one. */
  private String marked(Ddl.CreateTable statement, ObjectName name, TableDefinition definition) {
    TableDefinition uncommented =
        new TableDefinition(
            definition.span(),
            definition.elements(),
            definition.clauses().stream()
                .filter(clause -> !(clause instanceof TableClause.Comment))
                .toList());
    return DdlPrinter.FOR_CLICKHOUSE.create(statement, quoted(name) + on, uncommented)
        + " COMMENT "
        + SqlText.string(
            definition.clause(TableClause.Comment.class).map(own -> own.text() + " ").orElse("")
                + Adopter.BROADCAST_MARK);
  }

  static ObjectName localOf(ObjectName name) {
    return new ObjectName(name.database(), name.name() + LOCAL);
  }

  private static String quoted(ObjectName name) {
    return SqlText.qualified(name.database(), name.name());
  }
}
