package dev.weft.worker;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.shuffle.Transport;
import dev.weft.shuffle.exchange.ExchangeConsumer;
import dev.weft.shuffle.exchange.Exchanges;
import dev.weft.storage.snapshot.Snapshot;
import dev.weft.storage.snapshot.TableAccess;
import dev.weft.worker.scan.TableReaders;
import dev.weft.worker.scan.buckets.BucketReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two workers on real sockets, the second with one thread. They share a ClickHouse, a bucket each.
 */
final class TestWorkers implements AutoCloseable {
  static final long NODE_MEMORY = 48 << 20;
  static final Stage.Placement ONE = new Stage.Placement.Single();
  static final Stage.Placement BOTH = new Stage.Placement.Buckets(2);
  static final Stage.Output GATHER = new Stage.Output.Gather();

  final EmbeddedEngine engine;
  final Path spillFolder;
  final List<Transport> transports = new ArrayList<>();
  final List<WorkerService> workers = new ArrayList<>();
  volatile CompletableFuture<?> catalogApplied = CompletableFuture.completedFuture(null);
  private final AtomicInteger tablesHeld = new AtomicInteger();
  private int queries;

  TestWorkers(Path folder) {
    this(folder, 3);
  }

  TestWorkers(Path folder, int firstThreads) {
    spillFolder = folder.resolve("spill");
    engine = EmbeddedEngine.open(folder, 1L << 30, 2);
    execute("CREATE DATABASE " + BucketTables.DATABASE);
    Table table =
        new Table(1, "shop", "items", List.of(), "", "", List.of(), new Distribution.Random(2));
    Catalog catalog =
        new Catalog(1, Map.of("shop", new Database("shop", Map.of("items", table))), Map.of());
    TableAccess tables =
        (_, _, _) ->
            catalogApplied.thenApply(
                _ -> {
                  tablesHeld.incrementAndGet();
                  return Snapshot.unchanging(tablesHeld::decrementAndGet);
                });
    for (int threads : new int[] {firstThreads, 1}) {
      Transport transport = Transport.listen("node-" + transports.size(), "127.0.0.1", 0);
      transports.add(transport);
      workers.add(
          new WorkerService(
              transport,
              transport.exchanges(),
              engine,
              new TableReaders(
                  Map.of(SqlTemplate.Table.class, new BucketReader(engine, () -> catalog))),
              tables,
              threads,
              NODE_MEMORY,
              spillFolder));
    }
  }

  void execute(String sql) {
    engine.execute(EngineCall.internal(), sql);
  }

  static Settings blockRows(int rows) {
    return Settings.DEFAULTS.with("mpp_block_rows", Integer.toString(rows));
  }

  /** Text, and other parts. */
  static SqlTemplate sql(Object... parts) {
    return new SqlTemplate(
        Stream.of(parts)
            .map(
                part ->
                    part instanceof String text
                        ? new SqlTemplate.Text(text)
                        : (SqlTemplate.Part) part)
            .toList());
  }

  static Stage collect(Stage stage) {
    return new Stage(0, receive(stage), ONE, GATHER);
  }

  static PlanNode receive(Stage stage) {
    return new PlanNode.Receive(stage.id(), List.of(), stage.root().types());
  }

  QueryRequest.Run request(Settings settings, Stage... stages) {
    List<Field> fields =
        stages[0].root().types().stream().map(type -> new Field("c", type)).toList();
    List<QueryRequest.Task> both =
        IntStream.range(0, 2)
            .mapToObj(node -> new QueryRequest.Task(address(node), List.of(node)))
            .toList();
    return new QueryRequest.Run(
        "query-" + ++queries,
        0,
        new PhysicalPlan(
            1,
            List.of(stages),
            fields,
            List.of(new PlanParameter(PlanParameter.Source.USER, Types.STRING))),
        List.of(Value.of("o'clock")),
        Stream.of(stages)
            .map(stage -> stage.placement().equals(ONE) ? both.subList(0, 1) : both)
            .toList(),
        address(0),
        new SessionState(Login.DEFAULT, "shop", settings),
        new QueryRequest.Schedule(
            List.of(),
            Integer.MAX_VALUE,
            QueryRequest.Schedule.USUAL_PRIORITY,
            0,
            false,
            Set.of(),
            ""));
  }

  NodeAddress address(int node) {
    return transports.get(node).address();
  }

  CompletableFuture<QueryReply.Reports> send(int node, QueryRequest.Run run) {
    return transports.getFirst().send(address(node), run);
  }

  void cancel(QueryRequest.Run run) {
    transports.forEach(
        to ->
            transports.getFirst().send(to.address(), new QueryRequest.Cancel(run.query())).join());
  }

  record Result(List<String> rows, List<QueryReply.TaskReport> reports) {
    long rowsScanned() {
      return reports.stream().mapToLong(QueryReply.TaskReport::rowsFetched).sum();
    }

    long spilledBytes() {
      return reports.stream()
          .flatMap(task -> task.operators().stream())
          .mapToLong(QueryReply.OperatorReport::spilledBytes)
          .sum();
    }
  }

  List<String> rows(Settings settings, Stage... stages) {
    return run(settings, stages).rows();
  }

  Result run(Settings settings, Stage... stages) {
    QueryRequest.Run run = request(settings, stages);
    return read(run, () -> List.of(send(0, run), send(1, run)));
  }

  /**
   * Starts a query and reads its result as the initiator does, and then checks that the query left
   * nothing behind.
   */
  Result read(QueryRequest.Run run, Supplier<List<CompletableFuture<QueryReply.Reports>>> start) {
    List<Type> types = Field.types(run.plan().fields());
    CompletableFuture<Void> failed = new CompletableFuture<>();
    TaskId client = new TaskId(run.query(), QueryRequest.Run.CLIENT_STAGE, 0, 0);
    var sender = new Exchanges.Sender(new TaskId(run.query(), 0, 0, 0), address(0));
    List<String> rows = new ArrayList<>();
    try (ExchangeConsumer consumer =
        transports.getFirst().exchanges().consumer(client, List.of(sender), types)) {
      var replies = start.get();
      for (var reply : replies) {
        var _ =
            reply.exceptionally(
                failure -> {
                  failed.completeExceptionally(failure);
                  return null;
                });
      }
      while (!consumer.finished(0)) {
        CompletableFuture.anyOf(failed, consumer.available(0)).orTimeout(60, SECONDS).join();
        Block block = consumer.poll(0);
        if (block != null) {
          assertThat((long) block.rows())
              .isBetween(1L, run.session().settings().get(Settings.BLOCK_ROWS));
          IntStream.range(0, block.rows()).forEach(row -> rows.add(text(types, block, row)));
        }
      }
      return new Result(
          rows,
          replies.stream()
              .flatMap(reply -> reply.orTimeout(60, SECONDS).join().tasks().stream())
              .toList());
    } catch (CompletionException failure) {
      cancel(run);
      throw WeftException.from(failure);
    } finally {
      assertIdle();
    }
  }

  void assertIdle() {
    await(() -> workers.stream().allMatch(worker -> worker.queryCount() == 0));
    workers.forEach(worker -> assertThat(worker.reservedBytes()).as("reserved bytes").isZero());
    assertThat(tablesHeld).hasValue(0);
    assertThat(engine.openStreams()).isZero();
    assertThat(openSpillFiles()).isZero();
  }

  /** They have no names in their folder. */
  long openSpillFiles() {
    return Stream.of(new File("/proc/self/fd").listFiles()).filter(this::isSpillFile).count();
  }

  private boolean isSpillFile(File descriptor) {
    try {
      return Files.readSymbolicLink(descriptor.toPath()).startsWith(spillFolder);
    } catch (IOException _) {
      return false;
    }
  }

  static void await(BooleanSupplier condition) {
    Instant deadline = Instant.now().plusSeconds(30);
    while (!condition.getAsBoolean()) {
      assertThat(Instant.now()).as("waiting").isBefore(deadline);
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1));
    }
  }

  private static String text(List<Type> types, Block block, int row) {
    return IntStream.range(0, types.size())
        .mapToObj(
            index ->
                switch (Columns.valueAt(types.get(index), block.column(index), row)) {
                  case Value.Null _ -> "null";
                  case Value.Real(double number) -> text(number);
                  case Value other -> ValueFormatter.text(types.get(index), other);
                })
        .collect(Collectors.joining("|"));
  }

  /** Six decimals, so that the order of additions does not show. */
  static String text(double number) {
    return Double.isFinite(number)
        ? Double.toString((double) Math.round(number * 1e6 + 0.123) / 1e6)
        : Double.toString(number);
  }

  @Override
  public void close() {
    workers.forEach(WorkerService::close);
    transports.forEach(Transport::close);
    engine.close();
  }
}
