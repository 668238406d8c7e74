package dev.weft.initiator.insert;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.ckbridge.input.InputText;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.Unrounded;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.LoadedFile;
import dev.weft.sql.tree.OnDuplicate;
import dev.weft.sql.tree.Statement;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Starts INSERT statements on their initiator. */
public final class Inserts {
  private final ClusterView cluster;
  private final LocalEngine engine;
  private final MasterClient master;
  private final TableWriter writer;
  private final ExpressionChecker confinement;

  /** Resolved heads, by the catalog's version and all that the request had of its session. */
  private final Cache<List<Object>, MasterReply.InsertTarget> targets =
      CacheBuilder.newBuilder().maximumSize(1_000).build();

  public Inserts(ClusterView cluster, LocalEngine engine, MasterClient master, TableWriter writer) {
    this.writer = writer;
    this.cluster = cluster;
    this.engine = engine;
    this.confinement = new ExpressionChecker(engine);
    this.master = master;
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
    if (head.source() instanceof LoadedFile && data == null) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "LOAD DATA LOCAL needs a client of the MySQL port that sends files; give it --local-infile, or allowLoadLocalInfile=true");
    }
    Cancellation cancellation = new Cancellation();
    return new RunningInsert() {
      @Override
      public InsertOutcome run() {
        try {
          String text =
              head.source() instanceof InsertHead.Source.Row(String values)
                  ? values
                  : statement.sql().substring(head.dataStart());
          if (!(head.source() instanceof InsertHead.Source.Values)) {
            return insert(
                head, new InsertData(text, data), session, origin, gathered, watcher, cancellation);
          }
          // What becomes of the rows may stand after them.
          String all = data == null ? text : InputText.whole(InputText.joined(text, data));
          int end = Parser.updateStart(all, session.settings().get(Settings.SQL_DIALECT));
          return insert(
              head.withUpdate(all.substring(end)),
              new InsertData(all.substring(0, end), null),
              session,
              origin,
              gathered,
              watcher,
              cancellation);
        } catch (IOException failure) {
          throw InputText.broken(failure);
        } catch (RuntimeException failure) {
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
      IntFunction<String> places,
      Cancellation cancellation,
      DoubleConsumer progress) {
    MasterReply.InsertTarget target =
        master.send(new MasterRequest.Insert(database, table, List.of(), session));
    writer.restore(context(target, session, cancellation), storedId, places, progress);
  }

  /** The columns that an INSERT gives values for. */
  public List<TableColumn> columns(InsertHead head, SessionState session) {
    while (true) {
      try {
        return context(target(head, session), session, new Cancellation()).given();
      } catch (TableWriter.Outdated _) {
        // The next target is of the newer catalog.
      }
    }
  }

  /**
   * Where the catalog has the grants too, a head means the same for as long as its version is the
   * newest.
   */
  private MasterReply.InsertTarget target(InsertHead head, SessionState session) {
    MasterRequest.Insert request =
        new MasterRequest.Insert(
            head.table().databaseOr(session.database()),
            head.table().last(),
            head.columns(),
            session);
    Catalog catalog = cluster.catalog();
    if (!catalog.kind().keepsAccounts()) {
      return master.send(request);
    }
    List<Object> key =
        List.of(
            catalog.version(),
            request.database(),
            request.table(),
            request.columns(),
            session.user());
    MasterReply.InsertTarget target = targets.getIfPresent(key);
    if (target == null) {
      target = master.send(request);
      targets.put(key, target);
    }
    return target;
  }

  private InsertContext context(
      MasterReply.InsertTarget target, SessionState session, Cancellation cancellation) {
    return writer.vetted(
        InsertContext.begin(target, cluster, engine, master, session, cancellation));
  }

  private InsertOutcome insert(
      InsertHead written,
      InsertData data,
      SessionState session,
      Origin origin,
      Function<Statement.Select, BlockStream> gathered,
      QueryWatcher watcher,
      Cancellation cancellation)
      throws IOException {
    while (true) {
      cancellation.check();
      // What fails one try need not fail the next.
      Cancellation attempt = new Cancellation();
      cancellation.onCancel(attempt::cancel);
      try {
        MasterReply.InsertTarget target = target(written, session);
        InsertContext context = context(target, session, attempt);
        InsertHead head =
            written.source() instanceof InsertHead.Source.Select(Statement.Select query)
                    && context.isOfMySql()
                    && context.onStages()
                ? written.with(new InsertHead.Source.Select(Unrounded.of(query)))
                : written;
        requireOverwriting(head.onDuplicate(), context);
        return writer.write(
            context,
            target,
            head,
            new TableWriter.Rows() {
              @Override
              public RowSource open(InsertContext reading) throws IOException {
                return source(reading, head, data.open(), gathered);
              }

              @Override
              public boolean areRepeatable() throws IOException {
                return data.areKept();
              }

              @Override
              public boolean areFew() {
                return (head.source() instanceof InsertHead.Source.Values
                        || head.source() instanceof InsertHead.Source.Row)
                    && data.isShort();
              }
            },
            origin,
            watcher);
      } catch (TableWriter.Outdated _) {
        // The next target is of the newer catalog.
      } catch (IOException | RuntimeException failure) {
        // What a cancellation breaks on its way is not the cause.
        attempt.check();
        throw failure;
      }
    }
  }

  /** The master has checked the right to insert. */
  private static void requireOverwriting(OnDuplicate onDuplicate, InsertContext context) {
    if (onDuplicate.overwrites() && context.catalog().kind().keepsAccounts()) {
      Scope scope = new Scope(context.table().database(), context.table().name());
      Rights rights = context.catalog().accounts().rights(context.session().login());
      if (onDuplicate.updates()) {
        rights.require(scope, Privilege.UPDATE, Privilege.SELECT);
      } else {
        rights.require(scope, Privilege.DELETE);
      }
    }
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
      case LoadedFile file -> new LoadSource(context, file, data);
      case InsertHead.Source.Format(String name) when !name.equalsIgnoreCase("Values") ->
          new FormatSource(context, engine, name, data);
      case InsertHead.Source.Format _, InsertHead.Source.Values _, InsertHead.Source.Row _ ->
          new ValuesSource(context, confinement, gathered, InputText.whole(data));
    };
  }
}
