package dev.weft.storage.ingest;

import com.google.common.base.Stopwatch;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.plan.message.IngestRequest;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import dev.weft.storage.parts.EngineTable;
import dev.weft.storage.parts.RowWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Logged rows reach ClickHouse only after their commit, when nothing may fail any more. So where a
 * table's keys, indexes, projections, TTLs or types could fail for some value, the rows are first
 * written to a throwaway table.
 */
final class Trials {
  private static final String PREFIX = "trial";
  private static final Duration LIFE = Duration.ofSeconds(10);

  /**
   * Functions, aggregates and types of index that take every value of a type that they take at all.
   */
  private static final Pattern TOTAL =
      Pattern.compile(
          "\\w+Hash\\d*(_\\d+)*|lower|upper|length|tuple|toInterval\\w+|count|sum|min|max|avg|uniq|set|bloom_filter|(token|ngram)bf_v1");

  /** Those that fail only for a string. */
  private static final Pattern OF_TIMES =
      Pattern.compile(
          "to(Date|DateTime|YYYYMM|YYYYMMDD|Year|Month|Monday|Hour|UnixTimestamp|StartOf(Year|Quarter|Month|Week|Day|Hour|Minute))");

  private static final Map<String, String> THROWAWAY =
      Map.of(
          "storage_policy",
          "'default'",
          "fsync_after_insert",
          "0",
          "fsync_part_directory",
          "0",
          "max_parts_in_total",
          "" + Integer.MAX_VALUE);

  private final LocalEngine engine;
  private final LoadingCache<Table, Optional<Trial>> byTable =
      CacheBuilder.newBuilder()
          .weakKeys()
          .build(
              CacheLoader.from(
                  table ->
                      mayFail(table)
                          ? Optional.of(new Trial(table.definition()))
                          : Optional.empty()));
  private final Set<Trial> open = ConcurrentHashMap.newKeySet();
  private final AtomicLong made = new AtomicLong();

  Trials(LocalEngine engine) {
    this.engine = engine;
    engine
        .rows(
            EngineTable.CALL,
            "SELECT name FROM system.tables WHERE database = '%s' AND startsWith(name, '%s')"
                .formatted(BucketTables.STAGING, PREFIX))
        .forEach(
            row -> new EngineTable(engine, BucketTables.STAGING, row.getFirst().toString()).drop());
  }

  /** Throws what writing the rows to the table would. */
  void run(Table table, IngestRequest.Rows rows) {
    try {
      byTable.getUnchecked(table).ifPresent(trial -> trial.write(rows));
    } catch (WeftException failure) {
      throw BucketTables.hideNames(failure, table.shownName());
    }
  }

  void sweep() {
    open.forEach(Trial::dropIfOld);
  }

  static boolean mayFail(Table table) {
    TableDefinition definition = Parser.definition(table.definition());
    // ClickHouse checks a sign or a deletion mark, and the lengths of a Nested's arrays.
    boolean checksRows =
        table.engine().contains("Collapsing")
            || (table.engine().startsWith("Replacing")
                && definition.clause(TableClause.Engine.class).orElseThrow().arguments().size()
                    > 1);
    return checksRows
        || table.columns().stream()
            .anyMatch(column -> CarriedValues.is(column.type()) || column.name().contains("."))
        || definition
            .find(Node.class)
            .filter(
                node ->
                    node instanceof TableClause.Key
                        || node instanceof TableClause.Ttl
                        || node instanceof TableElement.Index
                        || node instanceof TableElement.Projection
                        || (node instanceof TableElement.Attribute attribute
                            && attribute.kind() == TableElement.Attribute.Kind.TTL))
            .flatMap(node -> node.find(Expression.class))
            .anyMatch(expression -> !isTotal(expression, table));
  }

  private static boolean isTotal(Expression expression, Table table) {
    return switch (expression) {
      case Expression.Literal _,
          Expression.Parenthesized _,
          Expression.Aliased _,
          Expression.Star _ ->
          true;
      case Expression.Name name ->
          table.columns().stream()
              .noneMatch(
                  column ->
                      column.kind() == TableColumn.Kind.ALIAS && name.mentions(column.name()));
      case Expression.Operation operation ->
          operation.operator() == Operator.TUPLE
              || (operation.operands().size() == 2
                  && operation.operands().getLast() instanceof Expression.Call call
                  && call.name().startsWith("toInterval")
                  && isOfTimes(operation, table));
      case Expression.Call call ->
          TOTAL.matcher(call.name()).matches()
              || (OF_TIMES.matcher(call.name()).matches() && isOfTimes(call, table));
      default -> false;
    };
  }

  private static boolean isOfTimes(Expression expression, Table table) {
    return table.columns().stream()
        .filter(column -> expression.mentions(column.name()))
        .allMatch(
            column ->
                column.type() instanceof Type.Date
                    || column.type() instanceof Type.DateTime
                    || column.type() instanceof Type.Date32
                    || column.type() instanceof Type.DateTime64);
  }

  private final class Trial {
    private final String definition;
    private final Stopwatch age = Stopwatch.createUnstarted();
    private @Nullable EngineTable table;

    Trial(String definition) {
      this.definition = definition;
    }

    synchronized void write(IngestRequest.Rows rows) {
      if (table == null) {
        EngineTable fresh =
            new EngineTable(engine, BucketTables.STAGING, PREFIX + made.incrementAndGet());
        engine.execute(
            EngineTable.CALL,
            "CREATE TABLE "
                + fresh
                + " "
                + DdlPrinter.FOR_CLICKHOUSE.print(Parser.definition(definition).with(THROWAWAY)));
        table = fresh;
        open.add(this);
        age.reset().start();
        fresh.stopMerges();
      }
      new RowWriter(engine).write(table, List.of(rows));
    }

    synchronized void dropIfOld() {
      if (table != null && age.elapsed().compareTo(LIFE) > 0) {
        table.drop();
        table = null;
        open.remove(this);
      }
    }
  }
}
