package dev.weft.initiator.insert;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.ckbridge.input.InputText;
import dev.weft.initiator.dispatch.AdmissionTicket;
import dev.weft.initiator.dispatch.Attempt;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Statement;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Starts INSERT statements on their initiator, and has this node write for others' too. */
public final class Inserts {
  private final Messenger messenger;
  private final ClusterView cluster;
  private final CommitLog log;
  private final LocalEngine engine;
  private final Dispatcher dispatcher;
  private final MasterClient master;
  private final @Nullable Servers servers;
  private final ExpressionChecker confinement;
  private final SmallInserts smallInserts = new SmallInserts();
  private final Set<InsertTransaction> transactions = ConcurrentHashMap.newKeySet();

  public Inserts(
      Messenger messenger,
      ClusterView cluster,
      CommitLog log,
      LocalEngine engine,
      Dispatcher dispatcher,
      @Nullable Servers servers) {
    this.servers = servers;
    this.messenger = messenger;
    this.cluster = cluster;
    this.log = log;
    this.engine = engine;
    this.dispatcher = dispatcher;
    this.confinement = new ExpressionChecker(engine);
    this.master = dispatcher.master();
    cluster.onNodeLost(node -> transactions.forEach(transaction -> transaction.nodeLost(node)));
    Writers.serve(messenger, cluster, engine, dispatcher);
  }

  /**
   * Prepares an INSERT; nothing happens until it is run.
   *
   * @param data the bytes that follow the statement's text
   * @param gathered runs a SELECT whose rows must all come to this node
   * @param watcher is told of a SELECT whose rows are written where they form
   */
  public RunningInsert start(
      Statement.Insert statement,
      @Nullable InputStream data,
      SessionState session,
      Origin origin,
      Function<Statement.Select, BlockStream> gathered,
      QueryWatcher watcher) {
    InsertHead head = statement.head();
    Cancellation cancellation = new Cancellation();
    return new RunningInsert() {
      @Override
      public long run() {
        try {
          InputStream rows = InputText.joined(statement.sql().substring(head.dataStart()), data);
          return insert(head, rows, session, origin, gathered, watcher, cancellation);
        } catch (IOException failure) {
          cancellation.check();
          throw InputText.broken(failure);
        } catch (RuntimeException failure) {
          // What a cancellation breaks on its way is not the cause.
          cancellation.check();
          throw WeftException.from(failure);
        }
      }

      @Override
      public void cancel(WeftException reason) {
        cancellation.cancel(reason);
      }
    };
  }

  /**
   * Fills a table from a backup, as one INSERT.
   *
   * @param storedId the id that the table had
   * @param places says where ClickHouse finds a bucket
   */
  public void restore(
      String database,
      String table,
      SessionState session,
      long storedId,
      IntFunction<String> places) {
    MasterReply.InsertTarget target =
        master.send(new MasterRequest.Insert(database, table, List.of(), session));
    try (InsertTransaction transaction = begin(context(target, session, new Cancellation()))) {
      transaction.restore(storedId, places);
    }
  }

  /** The columns that an INSERT gives values for. */
  public List<TableColumn> columns(InsertHead head, SessionState session) {
    return context(target(head, session), session, new Cancellation()).given();
  }

  private MasterReply.InsertTarget target(InsertHead head, SessionState session) {
    return master.send(
        new MasterRequest.Insert(
            head.table().databaseOr(session.database()),
            head.table().last(),
            head.columns(),
            session));
  }

  private InsertContext context(
      MasterReply.InsertTarget target, SessionState session, Cancellation cancellation) {
    String id = UUID.randomUUID().toString().replace("-", "");
    cancellation.onCancel(_ -> engine.cancel(id));
    InsertContext context =
        InsertContext.of(
            id, target, cluster, session, new RowEvaluator(engine, id, session), cancellation);
    return servers == null ? context : context.withColumns(this::confined);
  }

  /** Nobody has vetted an adopted table's defaults, and this node's engine can reach its files. */
  private TableColumn confined(TableColumn column) {
    try {
      if (!column.defaultExpression().isEmpty()) {
        confinement.check(Parser.expression(column.defaultExpression()));
      }
      return column;
    } catch (WeftException _) {
      String message =
          "Only the server can compute the default of "
              + column.name()
              + ". Give a value in every row, or leave it out of the INSERT's list of columns";
      String failure =
          "if(throwIf(1, %1$s), defaultValueOfTypeName(%2$s), defaultValueOfTypeName(%2$s))"
              .formatted(SqlText.string(message), SqlText.string(column.type().sql()));
      return new TableColumn(
          column.name(), column.type(), column.kind(), failure, column.comment());
    }
  }

  private long insert(
      InsertHead head,
      InputStream data,
      SessionState session,
      Origin origin,
      Function<Statement.Select, BlockStream> gathered,
      QueryWatcher watcher,
      Cancellation cancellation)
      throws IOException {
    MasterReply.InsertTarget target = target(head, session);
    InsertContext context = context(target, session, cancellation);
    if (servers != null) {
      try (ServerWrite write = new ServerWrite(context, servers)) {
        return write.all(source(context, head, data, gathered));
      }
    }
    try (InsertTransaction transaction = begin(context)) {
      long rows =
          head.source() instanceof InsertHead.Source.Select(Statement.Select query)
                  && context.onStages()
              ? select(transaction, context, target, query.sql(), origin, watcher)
              : transaction.write(source(context, head, data, gathered));
      if (rows > 0 && transaction.isSmall()) {
        cancellation.checkFinally();
        smallInserts.commit(
            context.table().id(),
            transaction,
            rows,
            () -> begin(context(target, session, new Cancellation())));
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

  private RowSource source(
      InsertContext context,
      InsertHead head,
      InputStream data,
      Function<Statement.Select, BlockStream> gathered)
      throws IOException {
    return switch (head.source()) {
      case InsertHead.Source.Select(Statement.Select query) ->
          new QuerySource(context, () -> gathered.apply(query), true);
      case InsertHead.Source.Format(String name) when !name.equalsIgnoreCase("Values") ->
          new FormatSource(context, engine, name, data);
      case InsertHead.Source.Format _, InsertHead.Source.Values _ ->
          new ValuesSource(context, confinement, InputText.whole(data));
    };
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
    return master.send(request);
  }
}
