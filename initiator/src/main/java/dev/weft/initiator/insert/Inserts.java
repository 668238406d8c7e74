package dev.weft.initiator.insert;

import dev.weft.block.ErrorCode;
import dev.weft.block.Field;
import dev.weft.block.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.Confinement;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.InsertHead;
import dev.weft.shuffle.Messenger;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Starts INSERT statements on their initiator, and has this node write for others' too. */
public final class Inserts {
  private final Messenger messenger;
  private final ClusterView cluster;
  private final CommitLog log;
  private final LocalEngine engine;
  private final Dispatcher dispatcher;
  private final MasterClient master;
  private final Confinement confinement;
  private final Set<Transaction> transactions = ConcurrentHashMap.newKeySet();

  public Inserts(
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
    this.confinement = new Confinement(engine);
    this.master = new MasterClient(messenger, cluster);
    cluster.onNodeLost(node -> transactions.forEach(transaction -> transaction.nodeLost(node)));
    Writers.serve(messenger, cluster, engine, dispatcher);
  }

  /**
   * Prepares an INSERT; nothing happens until it is run.
   *
   * @param sql the head, and any rows that came as text
   * @param data the bytes that follow {@code sql}
   */
  public RunningInsert start(
      String sql, @Nullable InputStream data, SessionState session, long connectionId) {
    InsertHead head = InsertHead.parse(sql, session.settings().get(Settings.SQL_DIALECT));
    Cancellation cancellation = new Cancellation();
    return new RunningInsert() {
      @Override
      public long run() {
        try {
          InputStream rows = InputText.joined(sql.substring(head.dataStart()), data);
          return insert(head, rows, session, connectionId, cancellation);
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

  /** The columns of a query that is to feed a table. */
  public List<Field> fields(String select, SessionState session) {
    return plan(select, session, false).plan().fields();
  }

  private long insert(
      InsertHead head,
      InputStream data,
      SessionState session,
      long connectionId,
      Cancellation cancellation)
      throws IOException {
    String database = Objects.requireNonNullElse(head.database(), session.database());
    MasterReply.InsertTarget target =
        master.send(new MasterRequest.Insert(database, head.table(), head.columns(), session));
    String id = UUID.randomUUID().toString().replace("-", "");
    cancellation.onCancel(_ -> engine.cancel(id));
    InsertContext context =
        InsertContext.of(
            id, target, cluster, session, new Calculator(engine, id, session), cancellation);
    Transaction transaction = new Transaction(context, messenger, cluster, log);
    transactions.add(transaction);
    try (transaction) {
      long rows =
          switch (head.source()) {
            case InsertHead.Source.Values _ -> transaction.write(source(context, "Values", data));
            case InsertHead.Source.Format(String name) ->
                transaction.write(source(context, name, data));
            case InsertHead.Source.Select(String sql) ->
                transaction.write(query(context, target, sql, connectionId));
          };
      if (rows > 0) {
        transaction.commit(rows);
      }
      return rows;
    } finally {
      transactions.remove(transaction);
    }
  }

  private RowSource source(InsertContext context, String format, InputStream data)
      throws IOException {
    return format.equalsIgnoreCase("Values")
        ? new ValuesSource(context, confinement, InputText.whole(data))
        : new FormatSource(context, engine, format, data);
  }

  private WritingQuery query(
      InsertContext context, MasterReply.InsertTarget target, String sql, long connectionId) {
    MasterReply.Planned planned = plan(sql, context.session(), target.oneSender());
    PhysicalPlan plan = planned.plan();
    if (plan.fields().size() != context.given().size()) {
      throw new WeftException(
          ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
          "The SELECT gives %s values for %s columns"
              .formatted(plan.fields().size(), context.given().size()));
    }
    QueryRequest.Run run = dispatcher.prepare(planned, context.session(), connectionId);
    return new WritingQuery(
        new IngestRequest.Write(context.id(), target, run), messenger, context.cancellation());
  }

  private MasterReply.Planned plan(String sql, SessionState session, boolean gathered) {
    if (!session.settings().get(Settings.USE_MPP_ENGINE)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "SELECT cannot run on ClickHouse's own engine (use_mpp_engine = 0) yet; set use_mpp_engine = 1");
    }
    MasterRequest<MasterReply.Planned> request =
        gathered
            ? new MasterRequest.Plan(sql, session, cluster.catalog().version())
            : new MasterRequest.PlanUngathered(sql, session);
    return master.send(request);
  }
}
