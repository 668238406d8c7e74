package dev.weft.initiator.insert;

import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableText;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.dispatch.AdmissionTicket;
import dev.weft.initiator.dispatch.Attempt;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Statement;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleConsumer;
import java.util.function.IntFunction;

/** Writes an INSERT into buckets as one transaction, and has this node write for others' too. */
public final class BucketWriter implements TableWriter {
  /** The news of a commit only improves estimates. */
  private static final Duration NEWS_PATIENCE = Duration.ofMillis(200);

  private final Transactions transactions;
  private final Messenger messenger;
  private final ClusterView cluster;
  private final Dispatcher dispatcher;
  private final InsertedRows.ViewQueries views;
  private final KeyedInserts keyedInserts;
  private final SmallInserts smallInserts = new SmallInserts();
  private final Set<WritingQuery> queries = ConcurrentHashMap.newKeySet();

  public BucketWriter(
      Transactions transactions,
      LocalEngine engine,
      Dispatcher dispatcher,
      InsertedRows.ViewQueries views) {
    this.views = views;
    keyedInserts = new KeyedInserts(transactions, views);
    this.transactions = transactions;
    this.messenger = transactions.messenger();
    this.cluster = transactions.cluster();
    this.dispatcher = dispatcher;
    cluster.onNodeLost(node -> queries.forEach(query -> query.nodeLost(node)));
    Writers.serve(transactions, engine, dispatcher, views);
  }

  /** Tells the masters of a commit. */
  public static void report(Transactions node, MasterRequest.Written news) {
    Messenger.awaitBriefly(
        node.messenger().sendAll(node.cluster().liveMasters(), news), NEWS_PATIENCE);
  }

  /** A master checked the defaults when they were declared. */
  @Override
  public InsertContext vetted(InsertContext context) {
    return context;
  }

  @Override
  public void restore(
      InsertContext context, long storedId, IntFunction<String> places, DoubleConsumer progress) {
    Table table = context.table();
    try (Transaction transaction =
        transactions.begin(
            context.id(),
            table.layouts(),
            _ -> true,
            context.session().settings(),
            context.cancellation())) {
      Catalog catalog = transaction.open();
      Staging staging = transaction.stagings().of(table);
      NodeSteps.run(
          Maps.toMap(catalog.holders(table), node -> catalog.bucketsOn(node, table)),
          (node, bucket) ->
              staging.send(
                  node,
                  new IngestRequest.Restore(
                      staging.id(),
                      table.id(),
                      catalog.version(),
                      storedId,
                      bucket,
                      places.apply(bucket))),
          context.cancellation(),
          progress);
      var _ = transaction.commit("");
    }
  }

  @Override
  public InsertOutcome write(
      InsertContext context,
      MasterReply.InsertTarget target,
      InsertHead head,
      Rows source,
      Origin origin,
      QueryWatcher watcher)
      throws IOException {
    if (head.onDuplicate().overwrites() && !context.table().isOfMySql()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "REPLACE and ON DUPLICATE KEY UPDATE need a unique key, and "
              + context.table().shownName()
              + " has none");
    }
    Feeds feeds = Feeds.of(context.table(), context.catalog());
    if (feeds.tables().stream().anyMatch(Table::isKeyed)) {
      return keyedInserts.write(context, head, feeds, source);
    }
    Transaction transaction =
        transactions.begin(
            context.id(),
            feeds.layouts(),
            feeds::holdIn,
            context.session().settings(),
            context.cancellation());
    try (transaction) {

      // An open transaction keeps its table as it is.
      if (!source.areRepeatable()) {
        var _ = transaction.open();
      }
      long rows =
          head.source() instanceof InsertHead.Source.Select(Statement.Select query)
                  && context.onStages()
              ? select(transaction, context, target, feeds, query.sql(), origin, watcher)
              : new InsertedRows(context, feeds.views(), transaction.stagings(), views, null)
                  .write(source.open(context));
      Settings settings = context.session().settings();
      String token = token(settings);
      if (rows > 0
          && token.isEmpty()
          && transaction.isSmall()
          && !settings.changed().containsKey("max_partitions_per_insert_block")) {
        context.cancellation().checkFinally();
        smallInserts.commit(
            feeds,
            transaction,
            rows,
            () ->
                transactions.begin(
                    CommitLog.newTransaction(),
                    feeds.layouts(),
                    feeds::holdIn,
                    Settings.DEFAULTS,
                    new Cancellation()),
            (all, count) -> commit(transactions, all, feeds, "", count, count));
        return new InsertOutcome(rows);
      }
      return new InsertOutcome(
          rows > 0 && commit(transactions, transaction, feeds, token, rows, rows) ? rows : 0);
    } catch (WeftException failure) {
      throw transaction.isOutdated() ? new Outdated() : failure;
    }
  }

  static String token(Settings settings) {
    return settings.changed().getOrDefault("insert_deduplication_token", "");
  }

  /**
   * @param gained by how many rows the first table has grown
   */
  static boolean commit(
      Transactions transactions,
      Transaction transaction,
      Feeds feeds,
      String token,
      long gained,
      long touched) {
    boolean committed = transaction.commit(token);
    if (committed) {
      for (Table table : feeds.tables()) {
        long added = transaction.stagings().of(table).rows();
        if (!table.engine().equals(TableText.NULL_ENGINE)) {
          report(
              transactions,
              table.id() == feeds.table().id()
                  ? new MasterRequest.Written(table.id(), gained, touched)
                  : new MasterRequest.Written(table.id(), added, added));
        }
      }
    }
    return committed;
  }

  /** Has the nodes that make a query's rows stage them, and gives their number. */
  private long select(
      Transaction transaction,
      InsertContext context,
      MasterReply.InsertTarget target,
      Feeds feeds,
      String sql,
      Origin origin,
      QueryWatcher watcher) {
    MasterReply.Planned planned = plan(sql, context.session(), target.oneSender());
    QuerySource.requireFit(context, planned.plan().fields());
    try (AdmissionTicket ticket = dispatcher.enter(planned.plan(), context.session())) {
      watcher.queued(ticket);
      context.cancellation().await(ticket.admitted());
      // First, so that all writers find the buckets where they will stay.
      Catalog catalog = transaction.open();
      WritingQuery query = null;
      try {
        query =
            new WritingQuery(
                new IngestRequest.Write(
                    context.id(),
                    new MasterReply.InsertTarget(
                        catalog.version(), target.tableId(), target.columns(), target.oneSender()),
                    feeds.views(),
                    dispatcher.prepare(planned, context.session(), origin, Attempt.FIRST)),
                messenger,
                context.cancellation());
        queries.add(query);
        transaction.expectSenders(query::stop);
        watcher.dispatched(query.reports());
        List<IngestReply.Written> written = query.run();
        written.forEach(transaction::count);
        return written.stream().mapToLong(IngestReply.Written::rows).sum();
      } catch (WeftException failure) {
        // A table that the query reads has moved, or has been rewritten.
        boolean overtaken =
            failure.code() == ErrorCode.UNEXPECTED_CLUSTER
                || failure.code() == ErrorCode.UNKNOWN_TABLE;
        throw overtaken && cluster.latestCatalog().version() > planned.plan().catalogVersion()
            ? new Outdated()
            : failure;
      } finally {
        if (query != null) {
          queries.remove(query);
        }
      }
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
