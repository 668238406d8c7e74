package dev.weft.bench.kernels;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.aggregate.Aggregate;
import dev.weft.worker.pipeline.Chain;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Replay;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.sort.Sort;
import dev.weft.worker.spill.Workspace;
import dev.weft.worker.window.PartitionedWindow;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * The groupings, sorts and windows of product analytics, over {@link Events} in one lane. Each
 * benchmark returns the rows of its result.
 */
@State(Scope.Thread)
@OperationsPerInvocation(Events.ROWS)
public class Analytics {
  private static final AggregateCall COUNT =
      new AggregateCall(AggregateCall.Function.COUNT, List.of(), null, Types.INT64);
  private static final PlanNode.Aggregate BY_PHRASE =
      new PlanNode.Aggregate(Events.SEARCHES, List.of(0), List.of(COUNT), false);
  private static final List<SortKey> BY_TIME = List.of(new SortKey(Events.TIME, false, false));

  private final Workspace space = Kernels.unlimitedSpace();
  private final Supplier<List<Block>> visits = Suppliers.memoize(() -> Events.visits().toList());
  private final Supplier<List<Block>> searches =
      Suppliers.memoize(() -> Events.searches().toList());

  @Benchmark
  public long topTenPhrases() {
    return rows(
        new Sort(
            aggregate(new Replay(searches.get()), BY_PHRASE, space),
            BY_PHRASE.types(),
            List.of(new SortKey(1, true, false)),
            10,
            space));
  }

  @Benchmark
  public long distinctUsersBySite() {
    var pairs =
        new PlanNode.Aggregate(Events.VISITS, List.of(Events.SITE, Events.USER), List.of(), false);
    return rows(
        aggregate(
            aggregate(new Replay(visits.get()), pairs, space),
            new PlanNode.Aggregate(pairs, List.of(0), List.of(COUNT), false),
            space));
  }

  @Benchmark
  public long sortByTime() {
    return rows(
        new Sort(new Replay(visits.get()), Events.VISITS.types(), BY_TIME, Long.MAX_VALUE, space));
  }

  @Benchmark
  public long rowNumberAndLagByUser() {
    return byUser(
        new WindowCall.Ranking(WindowCall.Rank.ROW_NUMBER, List.of(), Types.INT64),
        new WindowCall.Offset(Events.TIME, Events.ONE, Events.TIME, true, false, Types.INT32));
  }

  @Benchmark
  public long runningSumByUser() {
    return byUser(
        new WindowCall.Aggregated(
            new AggregateCall(
                AggregateCall.Function.SUM, List.of(Events.TIME), null, new Type.Decimal(38, 0)),
            new WindowCall.Frame(new WindowCall.Bound.Unbounded(), new WindowCall.Bound.Peer())));
  }

  /**
   * Counts the phrases, and gives the bytes for each that were reserved at most, and that were live
   * on the heap when the first came out.
   */
  static Map<String, Double> memoryForEachGroup() {
    Workspace space = Kernels.unlimitedSpace();
    long before = liveHeap();
    Iterator<Block> blocks = Events.searches().iterator();
    Operator input =
        new Chain(
            new Replay(List.of()),
            () -> blocks.hasNext() ? new Replay(List.of(blocks.next())) : null,
            () -> {});
    Operator groups = aggregate(input, BY_PHRASE, space);
    Step step = groups.next();
    while (step instanceof Step.Wait) {
      step = groups.next();
    }
    double live = (double) (liveHeap() - before);
    groups.close();
    return ImmutableMap.of(
        "heap for each of 6 million short strings, bytes",
        live / Events.PHRASES,
        "peak reservation for each of them, bytes",
        (double) space.memory().peakBytes() / Events.PHRASES);
  }

  private static long liveHeap() {
    MemoryMXBean heap = ManagementFactory.getMemoryMXBean();
    heap.gc();
    return heap.getHeapMemoryUsage().getUsed();
  }

  private long byUser(WindowCall... calls) {
    var plan = new PlanNode.Window(Events.VISITS, List.of(Events.USER), BY_TIME, List.of(calls));
    return rows(PartitionedWindow.lanes(List.of(new Replay(visits.get())), plan, space).getFirst());
  }

  private static Operator aggregate(Operator input, PlanNode.Aggregate plan, Workspace space) {
    return Aggregate.lanes(List.of(input), plan, space).getFirst();
  }

  private static long rows(Operator operator) {
    long rows = 0;
    for (Step step = operator.next(); !(step instanceof Step.End); step = operator.next()) {
      rows += step instanceof Step.Rows(Block block) ? block.rows() : 0;
    }
    operator.close();
    return rows;
  }
}
