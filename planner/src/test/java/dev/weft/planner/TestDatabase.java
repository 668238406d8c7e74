package dev.weft.planner;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.io.Resources;
import dev.weft.block.type.TypeParser;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Placement;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.estimate.TableStatistics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A database without rows to plan against, from two files in a folder of the test resources.
 *
 * <p>{@code schema.txt} has a line for each table, with its name, its distribution and its sorting
 * key. Its columns follow on indented lines, each with its type.
 *
 * <p>{@code statistics.txt} gives a table's name and its rows; or a column's name, its distinct
 * values, its bytes a value, perhaps its least and greatest value, and perhaps {@code nulls=SHARE}.
 * Column names are therefore unique in the database.
 */
public final class TestDatabase implements Statistics {
  public static final TestDatabase TPCH = new TestDatabase("plans/tpch", "tpch");
  static final TestDatabase TPCDS = new TestDatabase("plans/tpcds", "tpcds");
  static final TestDatabase SHOP = new TestDatabase("rules", "shop");

  private static final Pattern TABLE =
      Pattern.compile("(\\w+) (broadcast|random|hash\\((.+)\\)) order\\((.+)\\)");
  private static final String NULLS = "nulls=";

  private final String name;
  private final List<String> schema;
  private final Map<String, List<String>> figures = new HashMap<>();

  private TestDatabase(String folder, String name) {
    this.name = name;
    this.schema = lines(folder + "/schema.txt");
    for (String line : lines(folder + "/statistics.txt")) {
      List<String> words = Splitter.on(' ').splitToList(line);
      figures.put(words.getFirst(), words.subList(1, words.size()));
    }
  }

  String name() {
    return name;
  }

  /** In MySQL's dialect, in which the benchmarks' queries are written. */
  SessionState session() {
    return new SessionState(Login.DEFAULT, name, Settings.DEFAULTS.with("sql_dialect", "mysql"));
  }

  /** On three nodes with twelve buckets. */
  Catalog catalog() {
    return catalog(3, 12);
  }

  public Catalog catalog(int nodes, int buckets) {
    Map<String, Table> tables = new HashMap<>();
    for (int index = 0; index < schema.size(); ) {
      Matcher head = TABLE.matcher(schema.get(index));
      Preconditions.checkState(head.matches(), "Not a table: %s", schema.get(index));
      List<TableColumn> columns =
          schema.stream()
              .skip(index + 1L)
              .takeWhile(line -> line.startsWith(" "))
              .map(TestDatabase::column)
              .toList();
      Distribution distribution =
          switch (head.group(2)) {
            case "broadcast" -> new Distribution.Broadcast();
            case "random" -> new Distribution.Random(buckets);
            default -> new Distribution.Hash(Splitter.on(',').splitToList(head.group(3)), buckets);
          };
      String definition =
          columns.stream()
              .map(TableColumn::declaration)
              .collect(
                  Collectors.joining(
                      ", ", "(", ") ENGINE = MergeTree ORDER BY (" + head.group(4) + ")"));
      tables.put(
          head.group(1),
          new Table(
              tables.size(),
              name,
              head.group(1),
              columns,
              "MergeTree",
              definition,
              Splitter.on(',').splitToList(head.group(4)),
              distribution));
      index += 1 + columns.size();
    }
    List<String> owners =
        IntStream.range(0, buckets).mapToObj(bucket -> "node-" + bucket % nodes).toList();
    return new Catalog(
        1,
        Map.of(name, new Database(name, tables)),
        Map.of(buckets, new Placement(owners, 1)),
        IntStream.range(0, nodes)
            .boxed()
            .collect(Collectors.toMap(node -> "node-" + node, _ -> "")));
  }

  private static TableColumn column(String line) {
    List<String> parts = Splitter.on(' ').limit(2).splitToList(line.strip());
    return new TableColumn(
        parts.getFirst(), TypeParser.parse(parts.getLast()), TableColumn.Kind.ORDINARY, "", "");
  }

  @Override
  public TableStatistics of(Table table, Set<String> columns) {
    return new TableStatistics(
        Double.parseDouble(figures.get(table.name()).getFirst()),
        Maps.toMap(
            Sets.intersection(columns, figures.keySet()),
            column -> columnStatistics(figures.get(column))));
  }

  private static TableStatistics.ColumnStatistics columnStatistics(List<String> words) {
    double nullShare =
        words.getLast().startsWith(NULLS)
            ? Double.parseDouble(words.getLast().substring(NULLS.length()))
            : 0;
    double[] numbers =
        words.stream()
            .filter(word -> !word.startsWith(NULLS))
            .mapToDouble(Double::parseDouble)
            .toArray();
    boolean ranged = numbers.length > 2;
    return new TableStatistics.ColumnStatistics(
        numbers[0],
        nullShare,
        ranged ? numbers[2] : Double.NaN,
        ranged ? numbers[3] : Double.NaN,
        List.of(),
        numbers[1],
        Map.of());
  }

  @Override
  public long version() {
    return 0;
  }

  private static List<String> lines(String resource) {
    return text(resource).lines().filter(line -> !line.isEmpty() && !line.startsWith("#")).toList();
  }

  static String text(String resource) {
    try {
      return Resources.toString(Resources.getResource(resource), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
