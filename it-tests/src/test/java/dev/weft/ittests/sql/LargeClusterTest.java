package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.math.Quantiles;
import dev.weft.bench.workload.Query;
import dev.weft.bench.workload.Workload;
import dev.weft.block.concurrent.Signal;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.initiator.dispatch.AdmissionTicket;
import dev.weft.initiator.dispatch.Attempt;
import dev.weft.initiator.dispatch.BucketAssigner;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.dispatch.RunningQuery;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.message.TaskWiring;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.planner.QueryPlanner;
import dev.weft.planner.TestDatabase;
import dev.weft.shuffle.Messenger;
import dev.weft.shuffle.exchange.NodeExchanges;
import dev.weft.sql.parser.Parser;
import dev.weft.worker.filter.RuntimeFilters;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The real planner and dispatcher, on TPC-H, against nodes that are simulated: they answer at once
 * and run nothing. What the initiator's node would send is worked out by the workers' own wiring.
 */
class LargeClusterTest {
  private static final SessionState SESSION =
      new SessionState(
          Login.DEFAULT,
          "tpch",
          Settings.DEFAULTS.with("sql_dialect", "mysql").with("mpp_rows_per_slot", "1"));

  /** Times are medians over the queries, and the rest are the highest, at the initiator's node. */
  private record Figures(
      int nodes,
      double planMillis,
      double dispatchMillis,
      long messages,
      long peers,
      long requestBytes,
      long fanIn) {}

  @Test
  void costsGrowNoFasterThanTheCluster(@TempDir Path folder) throws IOException {
    try (EmbeddedEngine engine = EmbeddedEngine.open(folder, 1L << 30, 1)) {
      QueryPlanner planner = new QueryPlanner(TestDatabase.TPCH, engine);
      // The first two warm the code.
      List<Figures> figures =
          IntStream.of(100, 100, 10, 100, 1000)
              .mapToObj(nodes -> measure(planner, nodes))
              .toList()
              .subList(2, 5);
      figures.forEach(System.out::println);
      for (ToDoubleFunction<Figures> figure :
          List.<ToDoubleFunction<Figures>>of(
              Figures::planMillis, Figures::messages, Figures::peers, Figures::requestBytes)) {
        assertThat(figure.applyAsDouble(figures.get(2)))
            .isPositive()
            .isLessThan(15 * figure.applyAsDouble(figures.get(1)));
      }
      assertThat(figures.get(2).fanIn()).isEqualTo(32);
    }
  }

  private static Figures measure(QueryPlanner planner, int nodes) {
    List<Figures> each = new ArrayList<>();
    Cluster cluster = new Cluster(nodes);
    try (Dispatcher dispatcher =
        new Dispatcher(
            cluster,
            new NodeExchanges(cluster.address(), _ -> fail("no node is real"), false),
            cluster,
            new BucketAssigner())) {
      for (Query query : Workload.tpch(1).queries()) {
        cluster.sent.clear();
        long start = System.nanoTime();
        PhysicalPlan plan =
            planner.plan(
                Parser.query(query.sql(), SESSION.settings().get(Settings.SQL_DIALECT)),
                SESSION,
                cluster.catalog());
        long planned = System.nanoTime();
        try (AdmissionTicket ticket = dispatcher.enter(plan, SESSION)) {
          ticket.awaitTurn();
          try (RunningQuery _ =
              dispatcher.start(
                  new MasterReply.Planned(plan), SESSION, Origin.NONE, Attempt.FIRST)) {
            long dispatched = System.nanoTime();
            long fanIn = work(cluster);
            each.add(
                new Figures(
                    nodes,
                    (planned - start) / 1e6,
                    (dispatched - planned) / 1e6,
                    cluster.sent.size(),
                    cluster.sent.elementSet().size(),
                    cluster.runBytes,
                    fanIn));
          }
        }
      }
    }
    ToLongFunction<ToLongFunction<Figures>> most =
        figure -> each.stream().mapToLong(figure).max().orElseThrow();
    return new Figures(
        nodes,
        Quantiles.median().compute(each.stream().map(Figures::planMillis).toList()),
        Quantiles.median().compute(each.stream().map(Figures::dispatchMillis).toList()),
        most.applyAsLong(Figures::messages),
        most.applyAsLong(Figures::peers),
        most.applyAsLong(Figures::requestBytes),
        most.applyAsLong(Figures::fanIn));
  }

  /**
   * Counts one message for each exchange and filter part that leaves this node, and gives the most
   * tasks that one gathers.
   */
  private static long work(Cluster cluster) {
    QueryRequest.Run run = cluster.run;
    TaskWiring wiring = new TaskWiring(run);
    RuntimeFilters filters = new RuntimeFilters(run, cluster, failure -> fail(failure));
    long fanIn = 0;
    for (int stage = 0; stage < run.tasks().size(); stage++) {
      int place =
          run.tasks().get(stage).stream()
              .map(QueryRequest.Task::node)
              .toList()
              .indexOf(cluster.address());
      if (place < 0) {
        continue;
      }
      TaskId task = new TaskId(run.query(), stage, place, 0);
      wiring
          .reader(stage)
          .ifPresent(
              reader ->
                  wiring
                      .receivers(task, reader)
                      .forEach(receiver -> cluster.sent.add(wiring.node(receiver))));
      for (PlanNode node : run.stage(stage).operators().toList()) {
        if (node instanceof PlanNode.HashJoin join) {
          filters.forJoin(join, task).unknown();
        } else if (node instanceof PlanNode.Receive receive
            && run.stage(receive.stage()).output() instanceof Stage.Output.Gather) {
          fanIn = Math.max(fanIn, wiring.senders(task, receive).size());
        }
      }
    }
    return fanIn;
  }

  private static final class Cluster implements ClusterView, Messenger {
    final Multiset<NodeAddress> sent = ConcurrentHashMultiset.create();
    final Catalog catalog;
    final List<NodeAddress> nodes;
    QueryRequest.Run run;
    long runBytes;

    Cluster(int count) {
      catalog = TestDatabase.TPCH.catalog(count, count);
      nodes =
          IntStream.range(0, count)
              .mapToObj(node -> new NodeAddress("node-" + node, "simulated", node))
              .toList();
    }

    @Override
    public Signal changes() {
      return new Signal();
    }

    @Override
    public NodeAddress address() {
      return nodes.getFirst();
    }

    @Override
    public <R extends Reply> CompletableFuture<R> send(NodeAddress to, Request<R> request) {
      return sendAll(List.of(to), request).getFirst();
    }

    @Override
    @SuppressWarnings("unchecked") // Each request gets its own kind of reply.
    public <R extends Reply> List<CompletableFuture<R>> sendAll(
        List<NodeAddress> to, Request<R> request) {
      sent.addAll(to);
      int bytes = MessageCodec.pack(request).length;
      Reply reply =
          request instanceof QueryRequest.Pin pin ? new QueryReply.Time(pin.time()) : Reply.DONE;
      if (request instanceof QueryRequest.Run started) {
        run = started;
        runBytes = bytes;
        reply = QueryReply.Reports.NONE;
      }
      return Collections.nCopies(to.size(), CompletableFuture.completedFuture((R) reply));
    }

    @Override
    public <R extends Reply, Q extends Request<R>> void handle(
        Class<Q> kind, Function<Q, CompletableFuture<R>> handler) {}

    @Override
    public Catalog catalog() {
      return catalog;
    }

    @Override
    public Catalog latestCatalog() {
      return catalog;
    }

    @Override
    public List<NodeAddress> liveNodes() {
      return nodes;
    }

    @Override
    public List<NodeAddress> liveMasters() {
      return leader().stream().toList();
    }

    @Override
    public Optional<NodeAddress> leader() {
      return Optional.of(new NodeAddress("master", "simulated", 0));
    }

    @Override
    public void onNodeLost(Consumer<NodeAddress> listener) {}
  }
}
