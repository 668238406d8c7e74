package dev.weft.initiator.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.LongColumn;
import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Placement;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.message.TrafficReply;
import dev.weft.plan.message.TrafficRequest;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.shuffle.Transport;
import dev.weft.shuffle.exchange.ExchangeProducer;
import dev.weft.shuffle.exchange.Exchanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The dispatcher over real sockets, with the test playing the nodes' workers. */
class DispatcherTest {
  private static final List<Type> TYPES = List.of(Types.INT64);
  private static final Block ROW = new Block(List.of(new LongColumn(new long[] {7}, null)), 1);
  private static final QueryReply.Reports DONE = QueryReply.Reports.NONE;
  private static final PhysicalPlan PLAN =
      new PhysicalPlan(
          1,
          List.of(
              new Stage(
                  0,
                  new PlanNode.Receive(1, List.of(), TYPES),
                  new Stage.Placement.Single(),
                  new Stage.Output.Gather()),
              new Stage(
                  1,
                  new PlanNode.Values(List.of(), TYPES),
                  new Stage.Placement.Buckets(3),
                  new Stage.Output.Gather())),
          List.of(new Field("x", Types.INT64)),
          List.of(new PlanParameter(PlanParameter.Source.CONNECTION_ID, Types.INT64)));

  private final Node here = new Node("here");
  private final Node there = new Node("there");
  private final View view = new View();
  private final Dispatcher dispatcher =
      new Dispatcher(here.transport, here.transport.exchanges(), view, new BucketAssigner());

  @AfterEach
  void stop() {
    dispatcher.close();
    here.transport.close();
    there.transport.close();
  }

  @Test
  void ownersGetTheirBucketsAndTheResultEndsWhenAllHaveFinished() {
    try (RunningQuery query = start(Settings.DEFAULTS)) {
      QueryRequest.Run run = there.run.join();
      assertThat(run.parameters()).containsExactly(Value.of(42));
      assertThat(run.tasks().get(1))
          .containsExactly(
              new QueryRequest.Task(here.transport.address(), List.of(1)),
              new QueryRequest.Task(there.transport.address(), List.of(0, 2)));
      sendResult();
      there.reply.complete(DONE);
      assertThat(query.next()).isSameAs(ROW);
      assertThat(query.next()).isNull();
    }
    assertThat(here.cancelled).isNotDone();
    assertThat(here.transport.send(here.transport.address(), new TrafficRequest()).join())
        .extracting(TrafficReply::activeQueries)
        .isEqualTo(0);
  }

  @Test
  void aFailureAfterTheLastRowStillFailsTheResult() {
    try (RunningQuery query = start(Settings.DEFAULTS)) {
      sendResult();
      assertThat(query.next()).isSameAs(ROW);
      there.reply.completeExceptionally(new WeftException(ErrorCode.DECIMAL_OVERFLOW, "Overflow"));
      assertEndsEverywhere(query, "Overflow");
    }
  }

  @Test
  void aLostLeaseEndsTheQuery() {
    try (RunningQuery query = start(Settings.DEFAULTS)) {
      view.listeners.forEach(listener -> listener.accept(there.transport.address()));
      assertEndsEverywhere(query, "there left the cluster");
    }
  }

  @Test
  void theTimeLimitEndsTheQuery() {
    try (RunningQuery query = start(Settings.DEFAULTS.with("max_execution_time", "0.05"))) {
      assertEndsEverywhere(query, "max_execution_time, 0.05 s");
    }
  }

  @Test
  void closingEarlyEndsTheQuery() {
    RunningQuery query = start(Settings.DEFAULTS);
    query.close();
    assertEndsEverywhere(query, "cancelled");
  }

  @Test
  void bucketsThatAreNotScannedGoToAnotherNodeWhileTheirOwnerIsDown() {
    view.live.remove(there.transport.address());
    try (RunningQuery _ = start(Settings.DEFAULTS)) {
      assertThat(here.run.join().tasks().get(1))
          .containsExactly(
              new QueryRequest.Task(here.transport.address(), List.of(0, 1, 2), Set.of(0, 2)));
    }
  }

  private RunningQuery start(Settings settings) {
    return dispatcher.start(
        new MasterReply.Planned(PLAN),
        new SessionState(Login.DEFAULT, "default", settings),
        new Origin(42, "test"),
        Attempt.FIRST);
  }

  private void sendResult() {
    QueryRequest.Run run = here.run.join();
    TaskId client = new TaskId(run.query(), QueryRequest.Run.CLIENT_STAGE, 0, run.attempt());
    ExchangeProducer result =
        here.transport
            .exchanges()
            .producer(
                new TaskId(run.query(), 0, 0, run.attempt()),
                List.of(new Exchanges.Receiver(client, run.initiator())),
                TYPES);
    result.send(0, ROW);
    result.finish().join();
    here.reply.complete(DONE);
  }

  private void assertEndsEverywhere(RunningQuery query, String message) {
    assertThatThrownBy(query::next).hasMessageContaining(message);
    assertThat(List.of(here.cancelled.join(), there.cancelled.join())).containsOnly(query.id());
    assertThatThrownBy(query::next).hasMessageContaining(message);
  }

  private static final class Node {
    final Transport transport;
    final CompletableFuture<QueryRequest.Run> run = new CompletableFuture<>();
    final CompletableFuture<QueryReply.Reports> reply = new CompletableFuture<>();
    final CompletableFuture<String> cancelled = new CompletableFuture<>();

    Node(String name) {
      transport = Transport.listen(name, "127.0.0.1", 0);
      transport.handle(
          QueryRequest.Run.class,
          request -> {
            run.complete(request);
            return reply;
          });
      transport.handle(
          QueryRequest.Cancel.class,
          request -> {
            reply.completeExceptionally(
                new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "A consequence"));
            cancelled.complete(request.query());
            return CompletableFuture.completedFuture(Reply.DONE);
          });
    }
  }

  private final class View implements ClusterView {
    @Override
    public Signal changes() {
      return new Signal();
    }

    final List<Consumer<NodeAddress>> listeners = new ArrayList<>();
    final List<NodeAddress> live =
        new ArrayList<>(List.of(here.transport.address(), there.transport.address()));

    @Override
    public Catalog catalog() {
      return new Catalog(0, Map.of(), Map.of());
    }

    @Override
    public Catalog latestCatalog() {
      return new Catalog(
          1, Map.of(), Map.of(3, new Placement(List.of("there", "here", "there"), 1)));
    }

    @Override
    public List<NodeAddress> liveNodes() {
      return live;
    }

    @Override
    public List<NodeAddress> liveMasters() {
      return List.of();
    }

    @Override
    public Optional<NodeAddress> leader() {
      return Optional.empty();
    }

    @Override
    public void onNodeLost(Consumer<NodeAddress> listener) {
      listeners.add(listener);
    }
  }
}
