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

/**
 * A node's share of each INSERT ... SELECT: it reads its own task of stage 0, and stages the rows
 * for the initiator to commit.
 */
final class Writers {

  private final Transactions transactions;
  private final ClusterView cluster;
  private final Engine engine;
  private final Dispatcher dispatcher;
  private final InsertedRows.ViewQueries views;
  private final Map<String, Writer> running = new ConcurrentHashMap<>();

  private Writers(
      Transactions transactions,
      Engine engine,
      Dispatcher dispatcher,
      InsertedRows.ViewQueries views) {
    this.views = views;
    this.transactions = transactions;
    this.cluster = transactions.cluster();
    this.engine = engine;
    this.dispatcher = dispatcher;
  }

  static void serve(
      Transactions transactions,
      Engine engine,
      Dispatcher dispatcher,
      InsertedRows.ViewQueries views) {
    Messenger messenger = transactions.messenger();
    Writers writers = new Writers(transactions, engine, dispatcher, views);
    messenger.handle(IngestRequest.Write.class, writers::start);
    messenger.handle(IngestRequest.Stop.class, writers::stop);
    writers.cluster.onNodeLost(
        node -> writers.running.values().forEach(writer -> writer.nodeLost(node)));
  }

  private CompletableFuture<IngestReply.Written> start(IngestRequest.Write request) {
    Writer writer = new Writer(request);
    running.put(request.transaction(), writer);
    // As a dependent stage, the future also fails if no thread can be started.
    return CompletableFuture.completedFuture(writer)
        .thenApplyAsync(Writer::write, Pools.BLOCKING)
        .whenComplete((_, _) -> running.remove(request.transaction()));
  }

  private CompletableFuture<Reply.Done> stop(IngestRequest.Stop request) {
    Writer writer = running.get(request.transaction());
    if (writer != null) {
      writer.cancellation.cancel(
          new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The INSERT was cancelled"));
    }
    return CompletableFuture.completedFuture(Reply.DONE);
  }

  private final class Writer {
    private final IngestRequest.Write request;
    private final Cancellation cancellation = new Cancellation();

    Writer(IngestRequest.Write request) {
      this.request = request;
    }

    IngestReply.Written write() {
      QueryRequest.Run run = request.run();
      // The initiator may be this node, and has calls under the transaction's own id.
      String calls = request.transaction() + "-writer";
      cancellation.onCancel(_ -> engine.cancel(calls));
      try (Stagings rows =
          transactions.stagings(
              request.transaction(),
              run.session().settings(),
              cancellation,
              () -> cluster.catalogSince(run.schedule().catalogVersion()))) {
        InsertContext context =
            InsertContext.of(
                request.transaction(),
                request.target(),
                cluster,
                run.session(),
                new RowEvaluator(engine, dispatcher.master(), calls, run.session()),
                cancellation);

        boolean whole =
            run.plan().stages().getFirst().placement() instanceof Stage.Placement.Single;
        try (RunningQuery query = dispatcher.startHere(run)) {
          cancellation.onCancel(query::cancel);
          long count =
              new InsertedRows(context, request.feeds(), rows, views, null)
                  .write(new QuerySource(context, () -> query, whole));
          return new IngestReply.Written(count, rows.drain(), query.reports().ended());
        }
      } catch (TableWriter.Outdated _) {
        throw Transaction.aborted();
      } catch (IOException | RuntimeException failure) {
        // What a cancellation breaks on its way is not the cause.
        cancellation.check();
        throw WeftException.from(failure);
      }
    }

    void nodeLost(NodeAddress node) {

      if (node.equals(request.run().initiator())) {
        cancellation.cancel(
            new WeftException(ErrorCode.NETWORK_ERROR, "Node " + node.name() + " was lost"));
      }
    }
  }
}
