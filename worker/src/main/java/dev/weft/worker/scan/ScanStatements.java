package dev.weft.worker.scan;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.ShardStream;
import dev.weft.ckbridge.outside.SourceReader;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.outside.SourceRead;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.Settings;
import dev.weft.storage.snapshot.ScanHedge;
import dev.weft.storage.snapshot.Snapshot;
import dev.weft.worker.filter.KeyFilter;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.scheduling.QueryThreads;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Completes and runs one query's statements on the node's ClickHouse. */
public final class ScanStatements {
  /**
   * What a template's holes are filled with, besides the query's parameters.
   *
   * @param lag starts what tells if a statement falls behind
   * @param share which of so many {@code shares} of an outside table is read
   */
  record Bindings(
      List<Integer> buckets,
      Map<Integer, KeyFilter> filters,
      String input,
      Supplier<CompletableFuture<Void>> lag,
      int share,
      int shares) {
    Bindings(List<Integer> buckets, Map<Integer, KeyFilter> filters, String input) {
      this(buckets, filters, input, CompletableFuture::new, 0, 1);
    }
  }

  private static final Pattern BUCKET_TABLE =
      Pattern.compile(
          "merge\\('%1$s', '\\^\\(t(\\d{1,18})_[^']*'\\)|`?%1$s`?\\.`?t(\\d{1,18})_\\d+`?|\\bt(\\d{1,18})_\\d+\\b"
              .formatted(BucketTables.DATABASE));

  /** Each statement has an id of its own, so that a LIMIT can cancel it alone. */
  private static final AtomicLong STARTED = new AtomicLong();

  private final LocalEngine engine;
  private final @Nullable Servers servers;
  private final @Nullable ScanHedge scanHedge;
  private final QueryRequest.Run run;
  private final Supplier<Catalog> catalog;
  private final Executor threads;
  private final QueryThreads.Share queryThreads;
  private final Snapshot snapshot;
  private final Map<String, String> settings = new HashMap<>();

  /**
   * Prepares a query's statements.
   *
   * @param threads runs a job that blocks, and fails the query if the job throws
   */
  public ScanStatements(
      LocalEngine engine,
      @Nullable Servers servers,
      @Nullable ScanHedge scanHedge,
      QueryRequest.Run run,
      Supplier<Catalog> catalog,
      Executor threads,
      QueryThreads.Share queryThreads,
      Snapshot snapshot) {
    this.engine = engine;
    this.servers = servers;
    if (servers != null) {
      servers.cluster().requireOwnZone();
    }
    this.scanHedge = scanHedge;
    this.run = run;
    this.catalog = catalog;
    this.threads = threads;
    Settings session = run.session().settings();
    settings.putAll(ScanTuning.settings(session.get(Settings.BLOCK_ROWS).intValue()));
    this.queryThreads = queryThreads;
    this.snapshot = snapshot;
    settings.putAll(session.ofClickHouse());
    if (session.get(Settings.MAX_MEMORY_USAGE) > 0) {
      settings.put(
          Settings.MAX_MEMORY_USAGE.name(), session.get(Settings.MAX_MEMORY_USAGE).toString());
    }
    settings.putAll(SqlTemplate.PINNED_SETTINGS);
  }

  void inBackground(Runnable job) {
    threads.execute(job);
  }

  LocalEngine.Feed feed(List<Field> fields) {
    return engine.feed("Native", ClickHouseForm.fields(fields));
  }

  /**
   * Runs a statement into a sink, waiting for room, until its rows end or are unwanted.
   *
   * @return the nanoseconds that it took, without those waits
   */
  long pump(
      SqlTemplate template,
      Bindings bindings,
      Map<String, String> moreSettings,
      List<Type> types,
      Sink sink,
      LongConsumer onRows) {
    if (sink.unwanted().isDone()) {
      return 0;
    }
    long start = System.nanoTime();
    String id = run.query() + "/" + STARTED.incrementAndGet();
    Servers remote = template.serverTables().isEmpty() ? null : requireNonNull(servers);
    CompletableFuture<?> cancelling =
        sink.unwanted().thenRun(remote == null ? () -> engine.cancel(id) : () -> remote.cancel(id));
    try (BlockStream stream =
        remote == null
            ? openHere(id, template, bindings, moreSettings, sink.unwanted())
            : openOn(remote, id, template, bindings, sink.unwanted())) {
      while (!sink.unwanted().isDone()) {
        CompletableFuture<?> room = sink.ready();
        if (!room.isDone()) {
          long paused = System.nanoTime();
          room.join();
          start += System.nanoTime() - paused;
          continue;
        }
        Block block = stream.next();
        if (block == null) {
          break;
        }
        onRows.accept(block.rows());
        sink.add(WireTypes.conform(block, stream.fields(), types));
      }
    } catch (WeftException failure) {
      if (!sink.unwanted().isDone()) {
        throw inUsersTerms(failure, template);
      }
    } finally {
      cancelling.cancel(false);
    }
    return System.nanoTime() - start;
  }

  private BlockStream openHere(
      String id,
      SqlTemplate template,
      Bindings bindings,
      Map<String, String> moreSettings,
      CompletableFuture<?> unwanted) {
    Map<String, String> all = new HashMap<>(ScanTuning.embedded(queryThreads));
    all.putAll(settings);
    all.putAll(moreSettings);
    SourceRead outside = template.outside().orElse(null);
    if (outside != null) {
      return new SourceReader(engine)
          .open(
              outside,
              bindings.share(),
              bindings.shares(),
              new EngineCall(id, run.session().login(), all, List.of()),
              (table, tables) ->
                  complete(
                      template,
                      new Bindings(List.of(), bindings.filters(), table),
                      snapshot::source,
                      tables));
    }
    Function<BiFunction<Long, List<Integer>, String>, ScanHedge.Call> statement =
        sources -> {
          List<EngineCall.TemporaryTable> tables = new ArrayList<>();
          String sql = complete(template, bindings, sources, tables);
          return new ScanHedge.Call(new EngineCall(id, run.session().login(), all, tables), sql);
        };
    BlockStream here =
        snapshot.opening(
            template.tableIds(),
            () -> {
              ScanHedge.Call own = statement.apply(snapshot::source);
              return engine.stream(own.call(), own.sql());
            });
    ScanHedge other = scanHedge;
    if (other == null || bindings.buckets().isEmpty() || template.tableIds().isEmpty()) {
      return here;
    }
    Map<Long, List<Integer>> read = new HashMap<>();
    for (SqlTemplate.Part part : template.parts()) {
      if (part instanceof SqlTemplate.Table table) {
        read.put(table.tableId(), buckets(table, bindings));
      }
    }
    return HedgedRequest.run(
        here,
        () -> engine.cancel(id),
        bindings.lag().get(),
        beaten -> other.open(snapshot, read, statement, CompletableFuture.anyOf(beaten, unwanted)));
  }

  private static List<Integer> buckets(SqlTemplate.Table table, Bindings bindings) {
    return table.broadcast() ? List.of(BucketTables.COPY) : bindings.buckets();
  }

  /** It makes no temporary table, for which its user may lack the grant. */
  private BlockStream openOn(
      Servers remote,
      String id,
      SqlTemplate template,
      Bindings bindings,
      CompletableFuture<?> unwanted) {
    Map<String, String> all = new HashMap<>(settings);
    all.putAll(ShardStream.WHOLE_RESULTS);
    all.put("session_timezone", ServerZone.name());
    boolean sharded = template.serverTables().stream().anyMatch(SqlTemplate.ServerTable::sharded);
    return ShardStream.open(
        remote,
        sharded ? bindings.buckets().getFirst() : remote.homeShard(),
        run.session(),
        new EngineCall(id, run.session().login(), all, List.of()),
        complete(template, bindings, snapshot::source, null),
        template.serverTables(),
        bindings.lag(),
        unwanted);
  }

  private String complete(
      SqlTemplate template,
      Bindings bindings,
      BiFunction<Long, List<Integer>, String> sources,
      @Nullable List<EngineCall.TemporaryTable> tables) {
    StringBuilder sql = new StringBuilder();
    for (SqlTemplate.Part part : template.parts()) {
      sql.append(
          switch (part) {
            case SqlTemplate.Text(String text) -> text;
            case SqlTemplate.Table table ->
                sources.apply(table.tableId(), buckets(table, bindings));
            case SqlTemplate.ServerTable table -> SqlText.qualified(table.database(), table.name());
            case SqlTemplate.Input _, SqlTemplate.Outside _ -> bindings.input();
            case SqlTemplate.Parameter(int slot) ->
                SqlText.literal(
                    run.plan().parameters().get(slot).type(), run.parameters().get(slot));
            case SqlTemplate.KeyTest test ->
                requireNonNull(bindings.filters().get(test.runtimeFilter()))
                    .condition(test, tables);
          });
    }
    return sql.toString();
  }

  /** The failure with each of the statement's bucket tables named as users know it. */
  private WeftException inUsersTerms(WeftException failure, SqlTemplate template) {
    SourceRead outside = template.outside().orElse(null);
    if (outside != null) {
      return outside.source().explain(failure, outside.shownName());
    }
    if (failure.code() == ErrorCode.NETWORK_ERROR && !template.serverTables().isEmpty()) {
      return new WeftException(
          failure.code(),
          template.serverTables().stream()
              .map(SqlTemplate.ServerTable::shownName)
              .collect(
                  Collectors.joining(
                      " and ", "The query needs rows of ", ". " + failure.getMessage())));
    }
    Map<String, String> names = new HashMap<>();
    for (SqlTemplate.Part part : template.parts()) {
      if (part instanceof SqlTemplate.Table(long id, _)) {
        names.put(
            Long.toString(id),
            catalog.get().tables().stream()
                .filter(table -> table.id() == id)
                .map(table -> table.database() + "." + table.name())
                .findFirst()
                .orElse("a dropped table"));
      }
    }
    String message =
        BUCKET_TABLE
            .matcher(failure.getMessage())
            .replaceAll(
                match -> {
                  String id = match.group(match.start(1) >= 0 ? 1 : match.start(2) >= 0 ? 2 : 3);
                  return Matcher.quoteReplacement(names.getOrDefault(id, match.group()));
                });
    return new WeftException(failure.clickHouseNumber(), failure.clickHouseName(), message);
  }
}
