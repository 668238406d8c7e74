package dev.weft.initiator.insert;

import static java.util.Objects.requireNonNull;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.Confinement;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.InsertHead;
import dev.weft.shuffle.Messenger;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Starts INSERT statements on their initiator. */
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
          InsertContext context = resolve(head, session, cancellation);
          InputStream rows = InputText.joined(sql.substring(head.dataStart()), data);
          return write(context, source(head, rows, context, connectionId));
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

  private InsertContext resolve(InsertHead head, SessionState session, Cancellation cancellation) {
    String database = Objects.requireNonNullElse(head.database(), session.database());
    MasterReply.InsertTarget target =
        master.send(new MasterRequest.Insert(database, head.table(), head.columns(), session));
    Catalog catalog = cluster.catalog();
    if (catalog.version() < target.catalogVersion()) {
      catalog = cluster.latestCatalog();
    }
    Table table =
        catalog.tables().stream()
            .filter(each -> each.id() == target.tableId())
            .findAny()
            .orElseThrow(Transaction::aborted);
    String id = UUID.randomUUID().toString().replace("-", "");
    cancellation.onCancel(_ -> engine.cancel(id));
    Map<String, TableColumn> byName =
        table.columns().stream().collect(Collectors.toMap(TableColumn::name, column -> column));
    List<TableColumn> given =
        target.columns().stream().map(name -> requireNonNull(byName.get(name))).toList();
    return new InsertContext(
        id, catalog, table, given, session, new Calculator(engine, id, session), cancellation);
  }

  private RowSource source(
      InsertHead head, InputStream data, InsertContext context, long connectionId)
      throws IOException {
    return switch (head.source()) {
      case InsertHead.Source.Values _ ->
          new ValuesSource(context, confinement, InputText.whole(data));
      case InsertHead.Source.Format(String name) ->
          name.equalsIgnoreCase("Values")
              ? new ValuesSource(context, confinement, InputText.whole(data))
              : new FormatSource(context, engine, name, data);
      case InsertHead.Source.Select(String sql) -> {
        PhysicalPlan plan = plan(sql, context.session());
        yield new QuerySource(
            context, plan.fields(), () -> dispatcher.start(plan, context.session(), connectionId));
      }
    };
  }

  /** Plans the query that feeds a table. */
  public PhysicalPlan plan(String sql, SessionState session) {
    if (!session.settings().get(Settings.USE_MPP_ENGINE)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "SELECT cannot run on ClickHouse's own engine (use_mpp_engine = 0) yet; set use_mpp_engine = 1");
    }
    return master.send(new MasterRequest.Plan(sql, session)).plan();
  }

  private long write(InsertContext context, RowSource source) throws IOException {
    Completion completion = new Completion(context);
    Transaction transaction = new Transaction(context, messenger, cluster, log);
    Router router = new Router(context, transaction);
    AtomicLong rows = new AtomicLong();
    transactions.add(transaction);
    try (transaction) {
      source.read(
          batch -> {
            context.cancellation().check();
            router.route(completion.complete(batch));
            rows.addAndGet(batch.rows());
          });
      if (rows.get() > 0) {
        transaction.commit(rows.get());
      }
      return rows.get();
    } finally {
      transactions.remove(transaction);
    }
  }
}
