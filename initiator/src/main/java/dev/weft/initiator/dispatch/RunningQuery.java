package dev.weft.initiator.dispatch;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.TaskId;
import dev.weft.shuffle.Messenger;
import dev.weft.shuffle.exchange.ExchangeConsumer;
import dev.weft.shuffle.exchange.Exchanges;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A query's result, read by one thread. It ends normally only once every node has reported that its
 * tasks succeeded. The first failure ends the query on all nodes, and is the one that is thrown:
 * nodes tell only the initiator of a failure, so later ones are its consequences.
 */
public final class RunningQuery implements BlockStream {
  private static final int ONLY_SENDER = 0;

  private final QueryRequest.Run run;
  private final Messenger messenger;
  private final Exchanges exchanges;
  private final Consumer<RunningQuery> onEnd;
  private final List<NodeAddress> nodes;
  private final ExchangeConsumer rows;
  private final TaskReports reports;
  private final ScanQuorum quorum;

  /** Whether the query may still be replanned: no row has been returned. */
  private boolean replaceable;

  private volatile OptionalInt oversized = OptionalInt.empty();

  private final CompletableFuture<Boolean> allFinished = new CompletableFuture<>();

  /** Completes with the failure, or empty once the last row was read. */
  private final CompletableFuture<Optional<WeftException>> outcome = new CompletableFuture<>();

  RunningQuery(
      QueryRequest.Run run,
      List<NodeAddress> nodes,
      boolean replaceable,
      Messenger messenger,
      Exchanges exchanges,
      Consumer<RunningQuery> onEnd) {
    this.run = run;
    this.messenger = messenger;
    this.exchanges = exchanges;
    this.onEnd = onEnd;
    this.nodes = nodes;
    this.replaceable = replaceable;
    NodeAddress here = messenger.address();
    int task = run.tasks().getFirst().stream().map(QueryRequest.Task::node).toList().indexOf(here);
    this.reports = new TaskReports(run, nodes, messenger);
    this.quorum = new ScanQuorum(run, messenger);
    this.rows =
        exchanges.consumer(
            new TaskId(run.query(), QueryRequest.Run.CLIENT_STAGE, 0, run.attempt()),
            List.of(new Exchanges.Sender(new TaskId(run.query(), 0, task, run.attempt()), here)),
            run.plan().stages().getFirst().root().types());
  }

  void start() {
    try {
      TimeLimit.start(run.session().settings(), outcome, this::cancel);
      Streams.forEachPair(
          nodes.stream(),
          messenger.sendAll(nodes, run).stream(),
          (node, reply) -> {
            var _ = reply.whenComplete((finished, failure) -> nodeEnded(node, finished, failure));
          });
    } catch (RuntimeException failure) {
      cancel(WeftException.from(failure));
    }
  }

  /** The id by which nodes and their ClickHouse know the query. */
  public String id() {
    return run.query();
  }

  @Override
  public List<Field> fields() {
    return run.plan().fields();
  }

  /** Waits for the next block, which has rows; gives null after the last. */
  @Override
  public @Nullable Block next() {
    try {
      while (!outcome.isDone()) {
        Block block = rows.poll(ONLY_SENDER);
        if (block != null && keepsItsPlan()) {
          return block;
        }
        if (!rows.finished(ONLY_SENDER)) {
          // Ending the query closes the exchange, which ends this wait.
          Waiting.on(rows.available(ONLY_SENDER));
        } else if (Waiting.on(allFinished)) {
          end(Optional.empty());
        }
      }
    } catch (RuntimeException failure) {
      cancel(WeftException.from(failure));
    }
    Optional<WeftException> failure = outcome.join();
    if (failure.isPresent()) {
      throw failure.get();
    }
    return null;
  }

  /** Ends the query on every node with this error, unless it has ended. Any thread may call it. */
  public void cancel(WeftException reason) {
    end(Optional.of(reason));
  }

  /** The join whose broadcast ended the query before its first row, by being far too large. */
  public OptionalInt oversized() {
    return oversized;
  }

  synchronized void oversized(int join) {
    if (replaceable && !outcome.isDone()) {
      oversized = OptionalInt.of(join);
      cancel(new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The query is being planned again"));
    }
  }

  private synchronized boolean keepsItsPlan() {
    replaceable = false;
    return oversized.isEmpty();
  }

  /**
   * The share of buckets or shards that was read, which is below 100 for a partial answer. It is
   * final once the last row has been read.
   */
  public int scannedPercent() {
    return quorum.percent();
  }

  ScanQuorum quorum() {
    return quorum;
  }

  /** They are complete once {@link #next} has given null. */
  public TaskReports reports() {
    return reports;
  }

  @Override
  public void close() {
    if (!outcome.isDone()) {
      cancel(new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The query was cancelled"));
    }
  }

  void nodeLost(NodeAddress node) {
    if (reports.awaits(node)) {
      cancel(
          new WeftException(
              ErrorCode.NETWORK_ERROR, node.name() + " left the cluster while the query ran"));
    }
  }

  private void nodeEnded(
      NodeAddress node, QueryReply.@Nullable Reports reply, @Nullable Throwable failure) {
    if (failure != null) {
      cancel(WeftException.from(failure));
      return;
    }
    reports.finished(node, requireNonNull(reply));
    try {
      reports.read().requireWithin(run.session().settings());
    } catch (WeftException tooMuch) {
      cancel(tooMuch);
    }
    if (reports.areComplete()) {
      allFinished.complete(true);
    }
  }

  private void end(Optional<WeftException> failure) {
    if (!outcome.complete(failure)) {
      return;
    }
    onEnd.accept(this);
    rows.close();
    if (allFinished.complete(false)) {
      var _ = messenger.sendAll(nodes, new QueryRequest.Cancel(run.query()));
    }
    exchanges.release(run.query());
  }
}
