package dev.weft.initiator.insert;

import com.google.common.collect.Streams;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.dispatch.TaskReports;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.shuffle.Messenger;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The SELECT of an INSERT, as its initiator sees it. Each node of stage 0 writes its own task's
 * rows (see {@link Writers}), and the other nodes only run their tasks.
 */
final class WritingQuery {
  private final IngestRequest.Write request;
  private final Messenger messenger;
  private final Cancellation cancellation;
  private final List<NodeAddress> writers;
  private final List<NodeAddress> nodes;
  private final List<CompletableFuture<?>> replies = new ArrayList<>();
  private final TaskReports reports;
  private volatile boolean finished;

  WritingQuery(IngestRequest.Write request, Messenger messenger, Cancellation cancellation) {
    this.request = request;
    this.messenger = messenger;
    this.cancellation = cancellation;
    this.writers = request.run().tasks().getFirst().stream().map(QueryRequest.Task::node).toList();
    this.nodes = request.run().nodes();
    this.reports = new TaskReports(request.run(), nodes, messenger);
  }

  /** Waits until every node has succeeded, or throws the first failure. */
  List<IngestReply.Written> run() {
    List<CompletableFuture<IngestReply.Written>> written =
        send(writers, request, IngestReply.Written::tasks);
    var _ =
        send(
            nodes.stream().filter(node -> !writers.contains(node)).toList(),
            request.run(),
            QueryReply.Reports::tasks);
    for (CompletableFuture<?> reply : replies) {
      var _ =
          reply.whenComplete(
              (_, failure) -> {
                if (failure != null) {
                  cancellation.cancel(WeftException.from(failure));
                }
              });
    }
    replies.forEach(cancellation::await);
    finished = true;
    return written.stream().map(CompletableFuture::join).toList();
  }

  private <R extends Reply> List<CompletableFuture<R>> send(
      List<NodeAddress> targets,
      Request<R> message,
      Function<R, List<QueryReply.TaskReport>> tasks) {
    List<CompletableFuture<R>> sent = messenger.sendAll(targets, message);
    Streams.forEachPair(
        targets.stream(),
        sent.stream(),
        (node, reply) ->
            replies.add(
                reply.thenAccept(
                    answer ->
                        reports.finished(
                            node, new QueryReply.Reports(tasks.apply(answer), ReadCounts.NONE)))));
    return sent;
  }

  TaskReports reports() {
    return reports;
  }

  /** Ends the query on all nodes. The futures are done when those send no more rows. */
  List<CompletableFuture<?>> stop() {
    if (!finished) {
      var _ = messenger.sendAll(writers, new IngestRequest.Stop(request.transaction()));
      var _ = messenger.sendAll(nodes, new QueryRequest.Cancel(request.run().query()));
    }
    return replies;
  }

  void nodeLost(NodeAddress node) {
    if (!finished && nodes.contains(node)) {
      cancellation.cancel(
          new WeftException(
              ErrorCode.NETWORK_ERROR, node.name() + " left the cluster while the INSERT ran"));
    }
  }
}
