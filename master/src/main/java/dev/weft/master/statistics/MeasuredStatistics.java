package dev.weft.master.statistics;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.type.Types;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.Measurand;
import dev.weft.plan.physical.Caption;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.estimate.TableStatistics;
import dev.weft.planner.estimate.TableStatistics.ColumnStatistics;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Statistics that nodes measure on first use. Writes adjust a table's rows without any measuring,
 * until they have touched a fifth of them and its figures are forgotten.
 */
public final class MeasuredStatistics implements Statistics {
  private static final Logger LOG = LoggerFactory.getLogger(MeasuredStatistics.class);
  private static final double TOLERATED_GROWTH = 0.2;

  /** A plan goes on without figures that take longer; they serve the plans after it. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Figures that some node is missing from are kept only this long. */
  private static final Duration PARTIAL_LIFE = Duration.ofSeconds(30);

  private static final int MOST_TABLES = 20_000;

  /** Of one table. Beyond them, the planner guesses. */
  private static final int MOST_EXPRESSIONS = 200;

  /** A measuring that may still be running, and until when plans wait for it. */
  private record Pending<T>(CompletableFuture<T> result, CompletableFuture<?> waited) {
    T await(T otherwise) {
      waited.join();
      return result.state() == Future.State.SUCCESS ? result.resultNow() : otherwise;
    }
  }

  /** What is known of one table since it was last counted. */
  private record Known(
      AtomicLong version,
      Map<String, Double> corrections,
      Pending<Double> rows,
      AtomicLong inserted,
      AtomicLong touched,
      Map<String, Pending<Map<String, ColumnStatistics>>> columns) {}

  private final Function<Table, Measurer> measurers;
  private final Engine engine;
  private final Executor blocking;
  private final Cache<Long, Known> tables = Caffeine.newBuilder().maximumSize(MOST_TABLES).build();
  private final AtomicLong version = new AtomicLong();
  private final AtomicLong revisions = new AtomicLong();

  /** The executor waits for nodes and for the engine, so it must have threads to spare. */
  public MeasuredStatistics(Function<Table, Measurer> measurers, Engine engine, Executor blocking) {
    this.measurers = measurers;
    this.engine = engine;
    this.blocking = blocking;
  }

  @Override
  public TableStatistics of(Table table, Set<String> columns) {
    Known known = known(table);
    Map<String, Measurand> wanted = new HashMap<>();
    for (TableColumn column : measurers.apply(table).measurable(table)) {
      if (columns.contains(column.name()) && column.kind() != TableColumn.Kind.EPHEMERAL) {
        wanted.put(column.name(), Measurand.column(column.name(), column.type()));
      }
    }
    start(table, known, wanted.values());
    Map<String, ColumnStatistics> figures = new HashMap<>();
    wanted.forEach(
        (name, column) -> await(known, column).ifPresent(measured -> figures.put(name, measured)));
    return new TableStatistics(
        known.rows().await(Measurements.UNKNOWN_ROWS) + known.inserted().get(), figures);
  }

  @Override
  public OptionalDouble distinct(Table table, String hash) {
    Known known = known(table);
    Measurand expression = new Measurand(hash, Types.UINT64, false);
    if (measurers.apply(table).measurable(table).isEmpty()
        || (known.columns().size() > table.columns().size() + MOST_EXPRESSIONS
            && !known.columns().containsKey(hash))) {
      return OptionalDouble.empty();
    }
    start(table, known, List.of(expression));
    return await(known, expression).stream().mapToDouble(ColumnStatistics::distinct).findAny();
  }

  private Known known(Table table) {
    return tables.get(
        table.id(),
        _ ->
            new Known(
                new AtomicLong(revisions.incrementAndGet()),
                new ConcurrentHashMap<>(),
                measure(table, List.of(), Measurements::rows),
                new AtomicLong(),
                new AtomicLong(),
                new ConcurrentHashMap<>()));
  }

  private void start(Table table, Known known, Collection<Measurand> wanted) {
    synchronized (known.columns()) {
      List<Measurand> missing =
          wanted.stream().filter(column -> !known.columns().containsKey(column.sql())).toList();
      if (!missing.isEmpty()) {
        var pending =
            measure(table, missing, measurements -> measurements.columns(engine, missing));
        missing.forEach(column -> known.columns().put(column.sql(), pending));
      }
    }
  }

  private static Optional<ColumnStatistics> await(Known known, Measurand column) {
    return Optional.ofNullable(
        requireNonNull(known.columns().get(column.sql())).await(Map.of()).get(column.sql()));
  }

  @Override
  public long version() {
    return version.get();
  }

  @Override
  public long version(Table table) {
    Known known = tables.getIfPresent(table.id());
    return known == null ? 0 : known.version().get();
  }

  @Override
  public double correction(Table table, String filter) {
    return known(table).corrections().getOrDefault(filter, 1.0);
  }

  /**
   * Takes the first report of a filter's estimate being far out. Later ones are ignored, so that
   * plans settle.
   */
  public void correct(Caption.Guess guess, double factor) {
    Known known = tables.getIfPresent(guess.tableId());
    if (known != null
        && known.corrections().size() < MOST_EXPRESSIONS
        && known.corrections().putIfAbsent(guess.filter(), factor) == null) {
      revise(guess.tableId());
    }
  }

  private void revise(long tableId) {
    Optional.ofNullable(tables.getIfPresent(tableId))
        .ifPresent(known -> known.version().set(revisions.incrementAndGet()));
    version.incrementAndGet();
  }

  /** Counts the rows of a commit. It does not block. */
  public void written(long tableId, long added, long touched) {
    Known known = tables.getIfPresent(tableId);
    if (known != null) {
      known.inserted().addAndGet(added);
      long all = known.touched().addAndGet(touched);
      var _ =
          known
              .rows()
              .result()
              .thenAccept(
                  measured -> {
                    if (all > measured * TOLERATED_GROWTH) {
                      forget(tableId);
                    }
                  });
    }
  }

  /** Measures every column of a table anew, however long that takes. */
  public void analyze(Table table) {
    forget(table.id());
    of(table, table.columns().stream().map(TableColumn::name).collect(Collectors.toSet()));
    Known known = tables.getIfPresent(table.id());
    if (known != null) {
      known.columns().values().forEach(pending -> pending.result().join());
    }
    revise(table.id());
  }

  /** Has a table measured again when it is next used. */
  public void forget(long tableId) {
    if (tables.asMap().remove(tableId) != null) {
      version.incrementAndGet();
    }
  }

  private <T> Pending<T> measure(
      Table table, List<Measurand> columns, Function<Measurements, T> summary) {
    CompletableFuture<T> result =
        CompletableFuture.supplyAsync(() -> summary.apply(ask(table, columns)), blocking);
    CompletableFuture<Boolean> inTime =
        result
            .handle(
                (_, failure) -> {
                  if (failure != null) {
                    // An expression may well fail on the rows that its query's conditions keep from
                    // it.
                    if (columns.stream().allMatch(Measurand::stored)) {
                      LOG.warn("Cannot measure {}: {}", table.shownName(), failure.getMessage());
                      forgetAfter(PARTIAL_LIFE, table.id());
                    }
                  }
                  return true;
                })
            .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    var _ =
        inTime.thenAcceptBoth(
            result,
            (punctual, _) -> {
              if (!punctual) {
                revise(table.id());
              }
            });
    return new Pending<>(result, inTime);
  }

  private Measurements ask(Table table, List<Measurand> columns) {
    Measurer measurer = measurers.apply(table);
    Measurements measured = measurer.measure(table, columns);
    if (measured.share() < 1) {
      forgetAfter(PARTIAL_LIFE, table.id());
    } else {
      measurer.life().ifPresent(life -> forgetAfter(life, table.id()));
    }
    return measured;
  }

  private void forgetAfter(Duration life, long tableId) {
    Pools.TIMER.schedule(life, () -> forget(tableId));
  }
}
