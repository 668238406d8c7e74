package dev.weft.worker.task;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.weft.block.Block;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.ScanId;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import dev.weft.worker.aggregate.Aggregate;
import dev.weft.worker.exchange.StageInput;
import dev.weft.worker.exchange.StageOutput;
import dev.weft.worker.expression.Evaluator;
import dev.weft.worker.join.HashJoin;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.BlockQueue;
import dev.weft.worker.pipeline.Driver;
import dev.weft.worker.pipeline.EncodedRows;
import dev.weft.worker.pipeline.Expand;
import dev.weft.worker.pipeline.Limit;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Replay;
import dev.weft.worker.pipeline.Resize;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Transform;
import dev.weft.worker.pipeline.Unnest;
import dev.weft.worker.pipeline.Values;
import dev.weft.worker.scan.EngineProject;
import dev.weft.worker.scan.FedStatement;
import dev.weft.worker.scan.ReadMeter;
import dev.weft.worker.scan.Scan;
import dev.weft.worker.sort.Merge;
import dev.weft.worker.sort.Sort;
import dev.weft.worker.spill.Workspace;
import dev.weft.worker.window.PartitionedWindow;
import dev.weft.worker.window.Window;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One task of a stage. Each operator of the plan is instantiated as several lanes: parallel streams
 * that together give its rows, each pulled by its own driver. Ordered rows are always in a single
 * lane.
 */
final class Task {
  private final QueryContext query;
  private final TaskId id;
  private final QueryMemory memory;
  private final int blockRows;
  private final int parallelism;

  /** Null if the rows stay on this node. */
  private final @Nullable StageOutput output;

  private final Stage stage;
  private final IdentityHashMap<PlanNode, OperatorMetrics> metrics = new IdentityHashMap<>();
  private final List<Driver> unstarted = new ArrayList<>();
  private final Map<Driver, CompletableFuture<?>> running = new ConcurrentHashMap<>();
  private final ReadMeter reads = new ReadMeter();
  private final AtomicLong rowsReceived = new AtomicLong();
  private volatile boolean stopped;
  private volatile long endedAt = Long.MAX_VALUE;

  /** What the leaves of a recursion's step read, while a round of it is being built. */
  private List<Block> workingRows = List.of();

  private Map<Integer, List<Block>> keptRows = Map.of();

  Task(QueryContext query, TaskId id) {
    this.query = query;
    this.id = id;
    memory = query.memory();
    blockRows = query.run().session().settings().get(Settings.BLOCK_ROWS).intValue();
    parallelism = query.queryThreads().count();
    stage = query.run().stage(id.stage());
    stage.operators().forEach(operator -> metrics.put(operator, new OperatorMetrics(query)));
    output =
        stage.output() instanceof Stage.Output.Keep
            ? null
            : new StageOutput(
                query.run(), id, query.node().exchanges(), query.node().messenger(), memory);
    boolean onlyForwards =
        stage.root() instanceof PlanNode.Leaf && stage.output() instanceof Stage.Output.Gather;
    for (Operator lane : lanes(stage.root(), onlyForwards ? 1 : parallelism)) {
      drive(
          lane,
          output == null
              ? query
                  .spools()
                  .apply(id.stage())
                  .writer(stage.root().types(), metricsOf(stage.root()).space())
              : output.sink());
    }
  }

  /** Done when every driver has closed. */
  CompletableFuture<?> start() {
    startDrivers();
    return allClosed().thenRun(() -> endedAt = System.nanoTime());
  }

  private synchronized void startDrivers() {
    for (Driver driver : unstarted) {
      running.put(driver, driver.start());
      if (stopped) {
        driver.stop();
      }
    }
    unstarted.clear();
  }

  /** A recursion starts more drivers while its own runs. */
  private synchronized CompletableFuture<?> allClosed() {
    running.values().removeIf(CompletableFuture::isDone);
    return running.isEmpty()
        ? CompletableFuture.completedFuture(null)
        : CompletableFuture.allOf(running.values().toArray(CompletableFuture<?>[]::new))
            .thenCompose(_ -> allClosed());
  }

  CompletableFuture<?> delivered() {
    return output == null ? Sink.NOW : output.delivered();
  }

  void stop() {
    stopped = true;
    running.keySet().forEach(Driver::stop);
  }

  /** A snapshot of the task's metrics. Any thread may call it at any time. */
  QueryReply.TaskReport report(long arrivedAt) {
    long firstRowAt =
        metrics.values().stream().mapToLong(OperatorMetrics::firstRowAt).min().orElseThrow();
    return new QueryReply.TaskReport(
        id,
        reads.read(),
        reads.rowsFetched(),
        rowsReceived.get(),
        output == null ? 0 : output.rowsSent(),
        output == null ? 0 : output.bytesSent(),
        firstRowAt == Long.MAX_VALUE ? -1 : firstRowAt - arrivedAt,
        endedAt == Long.MAX_VALUE ? -1 : endedAt - arrivedAt,
        stage.operators().map(operator -> metricsOf(operator).report()).toList());
  }

  /** Brings what its scans have read up to date. It blocks. */
  void sampleReads() {
    reads.sample();
  }

  private List<Operator> lanes(PlanNode node) {
    return lanes(node, parallelism);
  }

  /** Instantiates an operator's lanes. An unordered leaf gets {@code leafLanes} of them. */
  private List<Operator> lanes(PlanNode node, int leafLanes) {
    return each(unmetered(node, leafLanes), metricsOf(node)::around);
  }

  private OperatorMetrics metricsOf(PlanNode node) {
    return requireNonNull(metrics.get(node));
  }

  private List<Operator> unmetered(PlanNode node, int leafLanes) {
    return switch (node) {
      case PlanNode.Reread reread -> query.spools().apply(reread.stage()).reader(leafLanes);
      case PlanNode.Scan scan -> scanLanes(scan, leafLanes);
      case PlanNode.Values values -> resized(List.of(new Values(values.rows(), values.types())));
      case PlanNode.Receive receive -> receive(receive, leafLanes);
      case PlanNode.Filter(PlanNode input, Expression condition) ->
          filtered(input, query.compiler().filter(condition));
      case PlanNode.Project(PlanNode.Filter filter, List<Expression> expressions) ->
          filtered(
              filter.input(),
              query
                      .compiler()
                      .filteredProjection(filter.condition(), expressions)
                      .andThen(
                          kept -> {
                            metricsOf(filter).addRows(kept.rows());
                            return kept;
                          })
                  ::apply);
      case PlanNode.Project(PlanNode input, List<Expression> expressions) ->
          transformed(input, query.compiler().projection(expressions));
      case PlanNode.Expand expand -> {
        var variants = expand.variants().stream().map(query.compiler()::projection).toList();
        yield each(lanes(expand.input()), lane -> new Expand(lane, variants));
      }
      case PlanNode.EngineProject project ->
          each(
              lanes(project.input()),
              lane -> new EngineProject(lane, project, query.statements(), memory));
      case PlanNode.EngineQuery fed -> resized(engineQuery(fed, leafLanes));
      case PlanNode.HashJoin join -> resized(join(join));
      case PlanNode.Aggregate aggregate ->
          resized(
              Aggregate.lanes(lanes(aggregate.input()), aggregate, metricsOf(aggregate).space()));
      case PlanNode.Window window -> resized(window(window));
      case PlanNode.Sort sort ->
          List.of(sorted(sort.input(), sort.order(), sort.limit(), metricsOf(sort).space()));
      case PlanNode.Limit(PlanNode input, long offset, long count) ->
          List.of(new Limit(single(input), offset, count));
      case PlanNode.Unnest unnest ->
          resized(each(lanes(unnest.input()), lane -> new Unnest(lane, unnest, blockRows)));
      // Neither here nor after a filter do its small blocks wait, so that a LIMIT can end it.
      case PlanNode.Recursion recursion -> List.of(recursion(recursion));
      case PlanNode.WorkingRows _ -> List.of(new Replay(workingRows));
      case PlanNode.UnionAll union ->
          union.inputs().stream().flatMap(input -> lanes(input).stream()).toList();
    };
  }

  private List<Operator> filtered(PlanNode input, UnaryOperator<Block> filter) {
    List<Operator> kept = transformed(input, filter);
    return input.operators().anyMatch(PlanNode.Recursion.class::isInstance) ? kept : resized(kept);
  }

  /**
   * A scan that is the whole stage gives blocks as its output wants them: of another size, or
   * undecoded.
   */
  private List<Operator> scanLanes(PlanNode.Scan plan, int count) {
    OperatorMetrics own = metricsOf(plan);
    if (output == null || !(stage.root() instanceof PlanNode.Scan)) {
      return resized(scan(plan).readers(count, blockRows, null, own.space(), memory));
    }
    Consumer<ByteBuffer> forwarder =
        output
            .forwarder()
            .map(send -> send.andThen(block -> own.addRows(NativeReader.rows(block))))
            .orElse(null);
    return scan(plan).readers(count, output.preferredRows(), forwarder, own.space(), memory);
  }

  private List<Operator> engineQuery(PlanNode.EngineQuery plan, int count) {
    List<Type> fed = plan.input().types();
    List<EncodedRows> inputs;
    if (plan.input() instanceof PlanNode.Receive receive
        && !keptRows.containsKey(receive.stage())
        && StageInput.suitsEngine(query.run(), receive)) {
      inputs = input(receive, metricsOf(receive)::addRows).encoded(FedStatement.pipes(parallelism));
    } else {
      List<Operator> lanes = lanes(plan.input());
      int pipes = FedStatement.pipes(lanes.size());
      BlockQueue queue = new BlockQueue(memory, lanes.size(), pipes);
      lanes.forEach(lane -> drive(lane, queue.writer()));
      inputs = Stream.generate(() -> FedStatement.encoding(queue, fed)).limit(pipes).toList();
    }
    return new FedStatement(inputs, fed, plan.sql(), Map.of(), query.statements())
        .readers(count, plan.types(), blockRows, memory);
  }

  private StageInput input(PlanNode.Receive receive, LongConsumer onRows) {
    return new StageInput(
        query.run(),
        id,
        receive,
        query.node().exchanges(),
        memory,
        onRows.andThen(rowsReceived::addAndGet));
  }

  private Scan scan(PlanNode.Scan scan) {
    List<Integer> splits = query.run().tasks().get(id.stage()).get(id.task()).present();
    if (scan.only() != null && stage.placement() instanceof Stage.Placement.Buckets(int count)) {
      splits =
          splits.stream()
              .filter(scan.only().buckets(count, query.run().parameters())::contains)
              .toList();
    }
    int place =
        Iterables.indexOf(
            stage.operators().toList(), operator -> metricsOf(operator).equals(metricsOf(scan)));
    return new Scan(
        scan,
        query.scans().of(new ScanId(id.stage(), place), id.task()),
        splits,
        query.statements(),
        query.filters().forScan(scan),
        reads,
        metricsOf(scan)::addNanos);
  }

  private Operator recursion(PlanNode.Recursion plan) {
    Map<Integer, Operator> senders = new HashMap<>();
    plan.step()
        .operators()
        .forEach(
            node -> {
              if (node instanceof PlanNode.Receive receive) {
                senders.put(receive.stage(), single(receive));
              }
            });
    return new Recursion(
        plan,
        single(plan.seed()),
        senders,
        (working, received) -> round(plan.step(), working, received),
        query.run().session().settings().get(Settings.MAX_RECURSION),
        metricsOf(plan).space().reservation("a recursive CTE"));
  }

  private synchronized Operator round(
      PlanNode step, List<Block> working, Map<Integer, List<Block>> received) {
    workingRows = working;
    keptRows = received;
    running.values().removeIf(CompletableFuture::isDone);
    Operator rows = single(step);
    startDrivers();
    return rows;
  }

  private List<Operator> receive(PlanNode.Receive receive, int count) {
    List<Block> kept = keptRows.get(receive.stage());
    if (kept != null) {
      return List.of(new Replay(kept));
    }
    StageInput input = input(receive, _ -> {});
    return receive.order().isEmpty()
        ? input.shared(count)
        : resized(List.of(new Merge(input.bySender(), receive.types(), receive.order())));
  }

  private List<Operator> join(PlanNode.HashJoin plan) {
    HashJoin join = new HashJoin(plan, query.filters().forJoin(plan, id), metricsOf(plan).space());
    for (Operator lane : lanes(plan.build())) {
      drive(lane, metricsOf(plan).around(join.builder()));
    }
    for (int lane = 0; lane < parallelism; lane++) {
      drive(metricsOf(plan).around(join.tableBuilder()), Sink.none());
    }
    Evaluator residual = plan.residual() == null ? null : query.compiler().compile(plan.residual());
    return each(lanes(plan.probe()), lane -> join.probe(lane, residual));
  }

  private List<Operator> window(PlanNode.Window plan) {
    Workspace space = metricsOf(plan).space();
    return plan.partitionKeys().isEmpty()
        ? List.of(new Window(sorted(plan.input(), plan.order(), null, space), plan, space))
        : PartitionedWindow.lanes(lanes(plan.input()), plan, space);
  }

  /** Sorts in all lanes, and merges them into one. */
  private Operator sorted(
      PlanNode input, List<SortKey> order, @Nullable Long most, Workspace space) {
    long limit = most == null ? Long.MAX_VALUE : most;
    if (order.isEmpty()) {
      return new Limit(single(input), 0, limit);
    }
    List<Type> types = input.types();
    List<Operator> sorted = each(lanes(input), lane -> new Sort(lane, types, order, limit, space));
    if (sorted.size() == 1) {
      return sorted.getFirst();
    }
    Operator merged = new Merge(each(sorted, lane -> gather(List.of(lane))), types, order);
    return new Resize(new Limit(merged, 0, limit), blockRows, memory);
  }

  private Operator single(PlanNode node) {
    List<Operator> lanes = lanes(node, 1);
    return lanes.size() == 1 ? lanes.getFirst() : gather(lanes);
  }

  /** A local gather: gives each lane its own driver, and merges their rows into one lane. */
  private Operator gather(List<Operator> lanes) {
    BlockQueue queue = new BlockQueue(memory, lanes.size(), 1);
    lanes.forEach(lane -> drive(lane, queue.writer()));
    return queue.reader();
  }

  private List<Operator> transformed(PlanNode input, UnaryOperator<Block> function) {
    return each(lanes(input), lane -> new Transform(lane, function));
  }

  private List<Operator> resized(List<Operator> lanes) {
    return each(lanes, lane -> new Resize(lane, blockRows, memory));
  }

  private static List<Operator> each(List<Operator> lanes, UnaryOperator<Operator> wrap) {
    return lanes.stream().map(wrap).toList();
  }

  private void drive(Operator lane, Sink sink) {
    unstarted.add(new Driver(lane, sink, query.queryThreads().drivers(), query.onFailure()));
  }
}
