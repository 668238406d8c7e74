package dev.weft.catalog;

import com.google.common.collect.Streams;
import dev.weft.block.collation.Collation;
import dev.weft.block.type.SqlText;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The parts of a table's CREATE statement. */
public final class TableText {

  /** The engines without a key whose tables are stored as a MergeTree all the same. */
  public static final Set<String> UNSORTED_ENGINES =
      Set.of("Memory", "Log", "TinyLog", "StripeLog", "Set");

  /** The engine whose tables are stored as a MergeTree that stays empty. */
  public static final String NULL_ENGINE = "Null";

  private TableText() {}

  /** Whether a table of this engine has a MergeTree's definition, with an empty key. */
  public static boolean isStandIn(String engine) {
    return UNSORTED_ENGINES.contains(engine) || engine.equals(NULL_ENGINE);
  }

  /** What follows the name, in ClickHouse's dialect. */
  public static String whole(Table table) {
    TableDefinition definition = Parser.definition(table.definition());
    return "(\n%s\n)\n%s"
        .formatted(
            definition.elements().stream()
                .map(element -> "    " + SqlPrinter.sql(element))
                .collect(Collectors.joining(",\n")),
            definition.clauses().stream()
                .map(clause -> printed(table, clause, Dialect.CLICKHOUSE))
                .collect(Collectors.joining("\n")));
  }

  /** Weft's settings join ClickHouse's, of which it always has some to print. */
  public static String printed(Table table, TableClause clause, Dialect dialect) {
    if (clause instanceof TableClause.Engine && table.hasBuckets() && isStandIn(table.engine())) {
      return "ENGINE = " + table.engine();
    }
    return new DdlPrinter(dialect).print(clause)
        + (clause instanceof TableClause.Settings && table.hasBuckets()
            ? ", " + SqlPrinter.requoted(settings(table), dialect)
            : "");
  }

  private static String settings(Table table) {
    return switch (table.distribution()) {
      case Distribution.Unbucketed _ ->
          throw new IllegalArgumentException("Such a table has no settings of Weft's");
      case Distribution.Broadcast _ -> "distribution = 'broadcast'";
      case Distribution.Random(int buckets) -> "distribution = 'random', buckets = " + buckets;
      case Distribution.Hash(List<String> columns, int buckets, List<Collation> collations) -> {
        String hash =
            Streams.zip(
                    columns.stream(),
                    collations.stream(),
                    (name, collation) -> hashed(table, name, collation))
                .collect(Collectors.joining(", ", "hash(", ")"));
        yield "distribution = " + SqlText.string(hash) + ", buckets = " + buckets;
      }
    };
  }

  private static String hashed(Table table, String name, Collation collation) {
    boolean usual =
        table.columns().stream()
            .anyMatch(
                column ->
                    column.name().equals(name) && Distribution.Hash.hashing(column) == collation);
    return (name.matches("[A-Za-z_]\\w*") ? name : SqlText.identifier(name))
        + (usual ? "" : " COLLATE " + collation.sql());
  }
}
