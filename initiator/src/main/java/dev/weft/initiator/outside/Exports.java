package dev.weft.initiator.outside;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.weft.block.Field;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.HiddenExpressions;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.outside.FileSet;
import dev.weft.ckbridge.outside.FileWriter;
import dev.weft.initiator.dispatch.AdmissionTicket;
import dev.weft.initiator.dispatch.Attempt;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.RunningQuery;
import dev.weft.initiator.dispatch.TaskReports;
import dev.weft.initiator.dispatch.Waiting;
import dev.weft.initiator.engine.UserFiles;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.initiator.session.SubmittedStatement;
import dev.weft.plan.message.EngineReply;
import dev.weft.plan.message.EngineRequest;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.outside.Source;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.OnDuplicate;
import dev.weft.sql.tree.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * {@code INSERT INTO FUNCTION s3(...)} or {@code file(...)}, and INSERT into an outside S3 table.
 * Where the file's name has a star, each node that makes rows writes them to a file of its own.
 */
public final class Exports {
  /**
   * @param columns empty for the query's own
   */
  private record Target(FileSet files, List<Field> columns, UnaryOperator<WeftException> explain) {}

  private final Messenger messenger;
  private final ClusterView cluster;
  private final LocalEngine engine;
  private final Dispatcher dispatcher;
  private final UserFiles userFiles;

  /** Has this node write for other nodes' exports too. */
  public Exports(
      Messenger messenger,
      ClusterView cluster,
      LocalEngine engine,
      Dispatcher dispatcher,
      UserFiles userFiles) {
    this.messenger = messenger;
    this.cluster = cluster;
    this.engine = engine;
    this.dispatcher = dispatcher;
    this.userFiles = userFiles;
    messenger.handle(
        EngineRequest.Export.class,
        request -> CompletableFuture.supplyAsync(() -> writeShare(request), Pools.BLOCKING));
  }

  public Result toFunction(
      Statement.Export statement,
      SessionState state,
      StatementExecutor executor,
      Execution execution) {
    Expression.Call function = statement.function();
    if (!function.is("s3") && !function.is("file")) {
      throw function
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "INSERT INTO FUNCTION takes s3() or file(), and not " + function.name() + "()");
    }
    cluster
        .catalog()
        .accounts()
        .rights(state.login())
        .require(Scope.ALL, function.is("s3") ? Privilege.URL : Privilege.FILE);
    List<String> arguments = Source.arguments(function.arguments());
    // The function takes its columns among the arguments of its engine.
    int place =
        IntStream.range(2, arguments.size())
            .filter(index -> arguments.get(index).contains(" "))
            .findFirst()
            .orElse(-1);
    List<Field> columns = place < 0 ? List.of() : declared(arguments.remove(place));
    if (function.is("s3")) {
      return export(
          target(Source.of(Source.Kind.S3, arguments), columns, "s3()"),
          statement.query(),
          state,
          executor,
          execution);
    }
    if (arguments.isEmpty() || arguments.size() > 3) {
      throw function
          .span()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "file() takes ('path'[, format][, 'columns'][, 'compression'])");
    }
    arguments.addAll(List.of(FileSet.AUTO, FileSet.AUTO));
    return export(
        new Target(
            new FileSet(
                FileSet.Place.FILE,
                arguments.get(0),
                List.of(),
                arguments.get(1),
                arguments.get(2)),
            columns,
            UnaryOperator.identity()),
        statement.query(),
        state,
        executor,
        execution);
  }

  private List<Field> declared(String columns) {
    HiddenExpressions.checkColumns(Parser.expression(SqlText.string(columns)));
    return EngineSql.columns(engine, columns);
  }

  /** Empty, with nothing done, unless it writes a query's rows into an S3 table. */
  public Optional<Result> toTable(
      InsertHead head, SessionState state, StatementExecutor executor, Execution execution) {
    if (!(head.source() instanceof InsertHead.Source.Select(Statement.Select query))) {
      return Optional.empty();
    }
    Catalog catalog = cluster.catalog();
    Table table =
        ObjectName.of(head.table(), state.database())
            .find(catalog)
            .map(name -> catalog.database(name.database()).tables().get(name.name()))
            .orElse(null);
    Source source =
        table == null
            ? null
            : table.source().filter(found -> found.kind() == Source.Kind.S3).orElse(null);
    if (table == null || source == null) {
      return Optional.empty();
    }
    Rights rights = catalog.accounts().rights(state.login());
    rights.require(new Scope(table.database(), table.name()), Privilege.INSERT);
    rights.require(Scope.ALL, Privilege.URL);
    if (!head.onDuplicate().equals(OnDuplicate.FAIL)) {
      throw new WeftException(ErrorCode.NOT_IMPLEMENTED, "An S3 table has no unique keys");
    }
    if (!head.columns().isEmpty()
        && !head.columns().equals(table.fields().stream().map(Field::name).toList())) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "An INSERT into an S3 table gives all its columns, in their order");
    }
    source.requireSecrets();
    return Optional.of(
        export(
            target(source, table.fields(), table.shownName()),
            query,
            executor.overlay(state, head.clauses().settings()),
            executor,
            execution));
  }

  private static Target target(Source source, List<Field> columns, String name) {
    return new Target(
        FileSet.of(source),
        columns,
        failure -> {
          WeftException hidden = source.explain(failure, name);
          return new WeftException(
              hidden.clickHouseNumber(),
              hidden.clickHouseName(),
              hidden.getMessage().replaceFirst("^Cannot read (.*?) from ", "Cannot write $1 to "));
        });
  }

  private Result export(
      Target target,
      Statement.Select query,
      SessionState state,
      StatementExecutor executor,
      Execution execution) {
    FileSet files = target.files();
    if (!files.address().matches("[^*?{]*(\\*[^*?{/]*)?")) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "An export's address may have one star, in the file's name, and no other pattern");
    }
    if (files.namedFormat().equalsIgnoreCase(FileSet.AUTO)) {
      throw new WeftException(
          ErrorCode.UNKNOWN_FORMAT,
          "An export needs a format, or a file's name that ends in one, such as .parquet");
    }
    String statement = execution.trace().sql();
    SubmittedStatement select =
        executor.submitRows(
            query,
            state.with(state.settings().without(Settings.MIN_SCAN_PERCENT.name())),
            execution);
    execution.trace().describe(statement, state);
    try {
      long rows;
      if (files.address().contains("*") && !select.forClickHouse()) {
        rows = onAllNodes(target, select, execution);
      } else {
        try (Result.Rows all = executor.rows(select, execution)) {
          rows =
              write(
                  files,
                  UUID.randomUUID().toString(),
                  target.columns().isEmpty() ? all.fields() : target.columns(),
                  all,
                  select.state(),
                  true);
        }
      }
      execution.trace().wrote(rows);
      return new Result.Done(rows);
    } catch (WeftException failure) {
      execution.check();
      throw target.explain().apply(failure);
    }
  }

  private long onAllNodes(Target target, SubmittedStatement select, Execution execution) {
    SessionState state = select.state();
    MasterReply.Planned planned =
        execution.await(
            () ->
                dispatcher
                    .master()
                    .send(
                        new MasterRequest.PlanUngathered(
                            ((Statement.Select) select.statement()).sql(), state)));
    try (AdmissionTicket ticket = dispatcher.enter(planned.plan(), state)) {
      execution.trace().queued(ticket);
      var _ =
          execution.await(
              () -> {
                ticket.awaitTurn();
                return ticket;
              });
      QueryRequest.Run run = dispatcher.prepare(planned, state, execution.origin(), Attempt.FIRST);
      List<NodeAddress> writers =
          run.tasks().getFirst().stream().map(QueryRequest.Task::node).toList();
      List<NodeAddress> others =
          run.nodes().stream().filter(node -> !writers.contains(node)).toList();
      FileSet files = target.files();
      TaskReports reports = new TaskReports(run, run.nodes(), messenger);
      execution.trace().dispatched(reports);
      List<CompletableFuture<EngineReply.Exported>> written =
          messenger.sendAll(
              writers,
              new EngineRequest.Export(
                  files.address(),
                  files.place() == FileSet.Place.FILE ? null : files.credentials(),
                  files.format(),
                  files.compression(),
                  target.columns().isEmpty() ? planned.plan().fields() : target.columns(),
                  run));
      List<CompletableFuture<?>> ends = new ArrayList<>();
      Streams.forEachPair(
          writers.stream(),
          written.stream(),
          (node, reply) ->
              ends.add(
                  reply.thenAccept(
                      share ->
                          reports.finished(
                              node, new QueryReply.Reports(share.tasks(), ReadCounts.NONE)))));
      Streams.forEachPair(
          others.stream(),
          messenger.sendAll(others, run).stream(),
          (node, reply) -> ends.add(reply.thenAccept(ended -> reports.finished(node, ended))));
      CompletableFuture<Void> outcome =
          CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new));
      ends.forEach(
          end -> {
            var _ =
                end.exceptionally(
                    failure -> {
                      outcome.completeExceptionally(failure);
                      return null;
                    });
          });
      try {
        var _ = execution.await(() -> Waiting.on(outcome.thenApply(_ -> true)));
      } catch (WeftException failure) {
        var _ = messenger.sendAll(run.nodes(), new QueryRequest.Cancel(run.query()));
        throw failure;
      }
      return written.stream().mapToLong(share -> share.join().rows()).sum();
    }
  }

  private EngineReply.Exported writeShare(EngineRequest.Export request) {
    QueryRequest.Run run = request.run();
    List<String> credentials = request.credentials();
    FileSet files =
        new FileSet(
            credentials == null ? FileSet.Place.FILE : FileSet.Place.S3,
            request.address(),
            credentials == null ? List.of() : credentials,
            request.format(),
            request.compression());
    int task =
        run.tasks().getFirst().stream()
            .map(QueryRequest.Task::node)
            .toList()
            .indexOf(messenger.address());
    try (RunningQuery query = dispatcher.startHere(run)) {
      return new EngineReply.Exported(
          write(files, run.query() + "-" + task, request.columns(), query, run.session(), false),
          query.reports().ended());
    }
  }

  /**
   * @param name takes the place of any star
   */
  private long write(
      FileSet files,
      String name,
      List<Field> columns,
      BlockStream rows,
      SessionState state,
      boolean evenEmpty) {
    String address = files.address().replace("*", name);
    FileSet file =
        new FileSet(
            files.place(),
            files.place() == FileSet.Place.FILE ? userFiles.resolve(address).toString() : address,
            files.credentials(),
            files.format(),
            files.compression());
    Map<String, String> settings =
        Maps.filterKeys(
            state.settings().ofClickHouse(),
            setting ->
                setting.matches(
                    "(output_)?format_\\w+|date_time_output_format|bool_\\w+|session_timezone|\\w+_truncate_on_insert"));
    settings.forEach(HiddenExpressions::checkSetting);
    return new FileWriter(
            engine,
            new EngineCall(UUID.randomUUID().toString(), state.login(), settings, List.of()))
        .write(file, columns, rows, evenEmpty);
  }
}
