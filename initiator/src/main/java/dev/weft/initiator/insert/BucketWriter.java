package dev.weft.initiator.insert;

import dev.weft.catalog.ClusterView;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.dispatch.AdmissionTicket;
import dev.weft.initiator.dispatch.Attempt;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Statement;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;

/** Writes an INSERT into buckets as one transaction, and has this node write for others' too. */
public final class BucketWriter implements TableWriter {
  private final Messenger messenger;
  private final ClusterView cluster;
  private final CommitLog log;
  private final LocalEngine engine;
  private final Dispatcher dispatcher;
  private final SmallInserts smallInserts = new SmallInserts();
  private final Set<InsertTransaction> transactions = ConcurrentHashMap.newKeySet();

  public BucketWriter(
      Messenger messenger,
      ClusterView cluster,
      CommitLog log,
      LocalEngine engine,
      Dispatcher dispatcher) {
    this.messenger = messenger;
    this.cluster = cluster;
    this.log = log;
    this.engine = engine;
    this.dispatcher = dispatcher;
    cluster.onNodeLost(node -> transactions.forEach(transaction -> transaction.nodeLost(node)));
    Writers.serve(messenger, cluster, engine, dispatcher);
  }

  /** A master checked the defaults when they were declared. */
  @Override
  public InsertContext vetted(InsertContext context) {
    return context;
  }

  @Override
  public void restore(InsertContext context, long storedId, IntFunction<String> places) {
    try (InsertTransaction transaction = begin(context)) {
      transaction.restore(storedId, places);
    }
  }

  @Override
  public long write(
      InsertContext context,
      MasterReply.InsertTarget target,
      InsertHead head,
      Rows source,
      Origin origin,
      QueryWatcher watcher)
      throws IOException {
    try (InsertTransaction transaction = begin(context)) {
      long rows =
          head.source() instanceof InsertHead.Source.Select(Statement.Select query)
                  && context.onStages()
              ? select(transaction, context, target, query.sql(), origin, watcher)
              : transaction.write(source.open());
      if (rows > 0 && transaction.isSmall()) {
        context.cancellation().checkFinally();
        smallInserts.commit(
            context.table().id(),
            transaction,
            rows,
            () ->
                begin(
                    InsertContext.begin(
                        target, cluster, engine, context.session(), new Cancellation())));
        return rows;
      }
      return rows > 0 && transaction.commit(rows) ? rows : 0;
    }
  }

  private InsertTransaction begin(InsertContext context) {
    InsertTransaction transaction =
        new InsertTransaction(context, messenger, cluster, log, transactions::remove);
    transactions.add(transaction);
    return transaction;
  }

  private long select(
      InsertTransaction transaction,
      InsertContext context,
      MasterReply.InsertTarget target,
      String sql,
      Origin origin,
      QueryWatcher watcher) {
    MasterReply.Planned planned = plan(sql, context.session(), target.oneSender());
    QuerySource.requireFit(context, planned.plan().fields());
    try (AdmissionTicket ticket = dispatcher.enter(planned.plan(), context.session())) {
      watcher.queued(ticket);
      context.cancellation().await(ticket.admitted());
      return transaction.write(
          () -> {
            WritingQuery query =
                new WritingQuery(
                    new IngestRequest.Write(
                        context.id(),
                        target,
                        dispatcher.prepare(planned, context.session(), origin, Attempt.FIRST)),
                    messenger,
                    context.cancellation());
            watcher.dispatched(query.reports());
            return query;
          });
    }
  }

  private MasterReply.Planned plan(String sql, SessionState session, boolean gathered) {
    MasterRequest<MasterReply.Planned> request =
        gathered
            ? new MasterRequest.Plan(sql, session, cluster.catalog().version())
            : new MasterRequest.PlanUngathered(sql, session);
    return dispatcher.master().send(request);
  }
}
