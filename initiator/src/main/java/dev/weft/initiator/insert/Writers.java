package dev.weft.initiator.insert;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.RunningQuery;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.physical.Stage;
import dev.weft.shuffle.Messenger;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A node's share of each INSERT ... SELECT: it reads its own task of stage 0, and stages the rows
 * for the initiator to commit.
 */
final class Writers {

  private final Messenger messenger;
  private final ClusterView cluster;
  private final Engine engine;
  private final Dispatcher dispatcher;
  private final Map<String, Writer> running = new ConcurrentHashMap<>();

  private Writers(Messenger messenger, ClusterView cluster, Engine engine, Dispatcher dispatcher) {
    this.messenger = messenger;
    this.cluster = cluster;
    this.engine = engine;
    this.dispatcher = dispatcher;
  }

  static void serve(
      Messenger messenger, ClusterView cluster, Engine engine, Dispatcher dispatcher) {
    Writers writers = new Writers(messenger, cluster, engine, dispatcher);
    messenger.handle(IngestRequest.Write.class, writers::start);
    messenger.handle(IngestRequest.Stop.class, writers::stop);
    cluster.onNodeLost(node -> writers.running.values().forEach(writer -> writer.nodeLost(node)));
  }

  private CompletableFuture<IngestReply.Written> start(IngestRequest.Write request) {
    Writer writer = new Writer(request);
    running.put(request.insert(), writer);
    // As a dependent stage, the future also fails if no thread can be started.
    return CompletableFuture.completedFuture(writer)
        .thenApplyAsync(Writer::write, Pools.BLOCKING)
        .whenComplete((_, _) -> running.remove(request.insert()));
  }

  private CompletableFuture<Reply.Done> stop(IngestRequest.Stop request) {
    Writer writer = running.get(request.insert());
    if (writer != null) {
      writer.cancellation.cancel(
          new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The INSERT was cancelled"));
    }
    return CompletableFuture.completedFuture(Reply.DONE);
  }

  private final class Writer {
    private final IngestRequest.Write request;
    private final Cancellation cancellation = new Cancellation();
    private volatile @Nullable Staging staging;

    Writer(IngestRequest.Write request) {
      this.request = request;
    }

    IngestReply.Written write() {
      QueryRequest.Run run = request.run();
      // Cancelling under the insert's own id would also break what other writers stage here.
      String calls = request.insert() + "-writer";
      cancellation.onCancel(_ -> engine.cancel(calls));
      try {
        InsertContext context =
            InsertContext.of(
                request.insert(),
                request.target(),
                cluster,
                run.session(),
                new RowEvaluator(engine, calls, run.session()),
                cancellation);
        Staging rows =
            new Staging(
                context,
                messenger,
                cluster,
                () -> cluster.catalogSince(run.schedule().catalogVersion()));
        staging = rows;
        boolean whole =
            run.plan().stages().getFirst().placement() instanceof Stage.Placement.Single;
        try (RunningQuery query = dispatcher.startHere(run)) {
          cancellation.onCancel(query::cancel);
          long count = rows.write(new QuerySource(context, () -> query, whole));
          return new IngestReply.Written(count, rows.drain(false), query.reports().ended());
        }
      } catch (IOException | RuntimeException failure) {
        // What a cancellation breaks on its way is not the cause.
        cancellation.check();
        throw WeftException.from(failure);
      }
    }

    void nodeLost(NodeAddress node) {
      Staging rows = staging;
      if (node.equals(request.run().initiator())) {
        cancellation.cancel(
            new WeftException(ErrorCode.NETWORK_ERROR, "Node " + node.name() + " was lost"));
      } else if (rows != null) {
        rows.nodeLost(node);
      }
    }
  }
}
