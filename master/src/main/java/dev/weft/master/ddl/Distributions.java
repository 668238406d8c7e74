package dev.weft.master.ddl;

import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TableClause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses a new table's distribution, and refuses one that would give wrong answers. */
public final class Distributions {
  /** Each costs every scan of its node about 2 ms, and two let the cluster double. */
  private static final int BUCKETS_PER_NODE = 2;

  /** Divides evenly among 1, 2, 3 or 6 nodes. */
  private static final int LEAST_DEFAULT_BUCKETS = 6;

  static final int MOST_BUCKETS = 1024;

  private Distributions() {}

  /**
   * The number of buckets for the tables that state none. It is one number for all of them, which
   * colocates them, and it changes only once a node would have fewer than one and a half.
   */
  public static int usualBuckets(Catalog catalog) {
    int nodes = catalog.activeNodes().size();
    int inUse =
        catalog.tables().stream()
            .map(table -> table.successor().orElse(table))
            .filter(Table::grows)
            .mapToInt(table -> table.distribution().buckets())
            .max()
            .orElse(0);
    return inUse >= LEAST_DEFAULT_BUCKETS && 2 * inUse >= 3 * nodes
        ? inUse
        : Math.clamp((long) BUCKETS_PER_NODE * nodes, LEAST_DEFAULT_BUCKETS, MOST_BUCKETS);
  }

  /** Refuses a definition under which the engine would merge rows that lie apart. */
  static void requireMergeable(Distribution distribution, TableShape shape) {
    List<String> together = columnsOfRowsThatMerge(shape);
    requireMergeable(
        distribution.buckets() == 1
            || (!distribution.columns().isEmpty() && together.containsAll(distribution.columns())),
        shape,
        together);
  }

  /**
   * @param inherited the distribution of the table that this one copies, for what is left unsaid
   */
  static Distribution choose(
      TableClauses clauses, TableShape shape, Optional<Distribution> inherited, int byDefault) {
    List<String> together = columnsOfRowsThatMerge(shape);
    Distribution kind =
        clauses
            .distribution()
            .map(text -> parse(text, shape, byDefault))
            .or(() -> inherited)
            .orElseGet(() -> byDefault(shape, together, byDefault));
    Optional<Integer> asked = clauses.buckets().map(Distributions::parseBuckets);
    return switch (kind) {
      case Distribution.Unbucketed _ ->
          throw new IllegalArgumentException("Only an adopted table lies so");
      case Distribution.Broadcast _ -> {
        if (asked.isPresent()) {
          throw new WeftException(
              ErrorCode.BAD_ARGUMENTS, "A broadcast table has no buckets; leave that setting out");
        }
        yield kind;
      }
      case Distribution.Hash(List<String> columns, int usual, _) -> {
        int buckets = asked.orElse(usual);
        requireMergeable(buckets == 1 || together.containsAll(columns), shape, together);
        yield new Distribution.Hash(columns, buckets);
      }
      case Distribution.Random(int usual) -> {
        int buckets = asked.orElse(usual);
        requireMergeable(buckets == 1, shape, together);
        yield new Distribution.Random(buckets);
      }
    };
  }

  private static Distribution byDefault(TableShape shape, List<String> together, int buckets) {
    List<String> key = merges(shape) ? together : hashedInKey(shape).map(List::of).orElse(together);
    return key.isEmpty()
        ? new Distribution.Random(merges(shape) ? 1 : buckets)
        : new Distribution.Hash(key, buckets);
  }

  /**
   * The column that the sorting key holds a hash of, as for SAMPLE BY. Its owner so says that it
   * has many values, and that its rows belong together.
   */
  private static Optional<String> hashedInKey(TableShape shape) {
    return shape.sortingKey().stream()
        .map(key -> Parser.sortingKey(key).getFirst().key())
        .flatMap(
            key ->
                key instanceof Expression.Call call
                        && call.name().matches("\\w+Hash\\d*(_\\d+)*")
                        && call.arguments().size() == 1
                    ? call.arguments().getFirst().simpleName().stream()
                    : Stream.empty())
        .filter(
            name ->
                shape.columns().stream()
                    .anyMatch(column -> column.name().equals(name) && usable(column)))
        .findFirst();
  }

  static List<String> keyColumns(Table table) {
    return table.distribution() instanceof Distribution.Hash(List<String> columns, _, _)
        ? columns
        : List.of();
  }

  /**
   * The sorting key's plain columns. Rows that are equal in {@code toDate(time)} may differ in
   * {@code time}, so a key's expressions are no use; and a TTL may group by just its first column.
   */
  private static List<String> columnsOfRowsThatMerge(TableShape shape) {
    return shape.sortingKey().stream()
        .limit(groupsOnExpiry(shape) ? 1 : Long.MAX_VALUE)
        .flatMap(key -> Parser.sortingKey(key).getFirst().key().simpleName().stream())
        .filter(
            name ->
                shape.columns().stream()
                    .anyMatch(column -> column.name().equals(name) && usable(column)))
        .distinct()
        .toList();
  }

  private static boolean groupsOnExpiry(TableShape shape) {
    return shape.definition().contains("GROUP BY")
        && Parser.definition(shape.definition())
            .clause(TableClause.Ttl.class)
            .filter(TableClause.Ttl::groups)
            .isPresent();
  }

  /** Whether the engine makes one row of several, in a way that may depend on their order. */
  public static boolean merges(Table table) {
    return merges(TableShape.of(table));
  }

  private static boolean merges(TableShape shape) {
    return !shape.engine().equals("MergeTree") || groupsOnExpiry(shape);
  }

  private static void requireMergeable(
      boolean staysTogether, TableShape shape, List<String> together) {
    if (!staysTogether && merges(shape)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "This distribution would separate rows that %s must merge; %s'broadcast' or buckets = 1"
              .formatted(
                  shape.engine(),
                  together.isEmpty()
                      ? "use "
                      : "hash only by " + String.join(", ", together) + ", or use "));
    }
  }

  private static boolean usable(TableColumn column) {
    return BucketFunction.allowedAsKey(column.type())
        && column.kind() != TableColumn.Kind.ALIAS
        && column.kind() != TableColumn.Kind.EPHEMERAL;
  }

  private static Distribution parse(String setting, TableShape shape, int byDefault) {
    if (isBroadcast(setting)) {
      return new Distribution.Broadcast();
    }
    List<String> names = hashed(setting).stream().map(Map.Entry::getKey).toList();
    return names.isEmpty()
        ? new Distribution.Random(byDefault)
        : new Distribution.Hash(
            names.stream().map(name -> key(name, shape)).distinct().toList(), byDefault);
  }

  public static boolean isBroadcast(String setting) {
    return setting.strip().equalsIgnoreCase("broadcast");
  }

  /** The names in a {@code distribution} of {@code hash(...)}; none in one of {@code random}. */
  public static List<String> hashedNames(String setting) {
    List<Map.Entry<String, String>> names = hashed(setting);
    if (names.stream().anyMatch(name -> !name.getValue().isEmpty())) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED, "Only embedded nodes can hash a column under a collation");
    }
    return names.stream().map(Map.Entry::getKey).toList();
  }

  /**
   * A distribution with the collations that its setting states, or else with those of its columns.
   */
  static Distribution collated(Distribution distribution, Optional<String> setting, Table table) {
    if (!(distribution instanceof Distribution.Hash(List<String> columns, int buckets, _))) {
      return distribution;
    }
    Map<String, Collation> stated = new HashMap<>();
    setting.stream()
        .flatMap(text -> hashed(text).stream())
        .filter(name -> !name.getValue().isEmpty())
        .forEach(
            name -> {
              TableColumn column = MySqlDeclarations.column(name.getKey(), table);
              if (!(column.type().bare() instanceof Type.Text)) {
                throw new WeftException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Only text is hashed under a collation, and " + column.name() + " is none");
              }
              stated.put(
                  column.name(), Distribution.Hash.hashing(Collation.named(name.getValue())));
            });
    return new Distribution.Hash(
        columns,
        buckets,
        columns.stream()
            .map(
                name ->
                    stated.getOrDefault(
                        name, Distribution.Hash.hashing(MySqlDeclarations.column(name, table))))
            .toList());
  }

  private static List<Map.Entry<String, String>> hashed(String setting) {
    if (setting.strip().equalsIgnoreCase("random")) {
      return List.of();
    }
    return Parser.namesInCall("HASH", setting)
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The setting distribution takes 'hash(column, ...)', 'broadcast' or 'random', not "
                        + SqlText.string(setting)));
  }

  private static String key(String name, TableShape shape) {
    List<TableColumn> found = Names.matches(name, shape.columns(), TableColumn::name);
    if (found.size() != 1) {
      throw new WeftException(
          ErrorCode.UNKNOWN_IDENTIFIER,
          "The distribution names the unknown column "
              + name
              + Names.suggestion(name, shape.columns().stream().map(TableColumn::name).toList()));
    }
    if (!usable(found.getFirst())) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "A table cannot be distributed by "
              + name
              + ": that takes a stored column of a scalar type");
    }
    return found.getFirst().name();
  }

  private static int parseBuckets(String setting) {
    int buckets = setting.matches("\\d{1,9}") ? Integer.parseInt(setting) : 0;
    if (buckets < 1 || buckets > MOST_BUCKETS) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The setting buckets takes a whole number from 1 to "
              + MOST_BUCKETS
              + ", not "
              + setting);
    }
    return buckets;
  }
}
