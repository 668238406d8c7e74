package dev.weft.initiator.embedded;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.access.TemporaryDatabases;
import dev.weft.catalog.refresh.RefreshLog;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.initiator.dispatch.Broadcast;
import dev.weft.initiator.dispatch.Waiting;
import dev.weft.initiator.refresh.Refreshable;
import dev.weft.initiator.refresh.Refreshes;
import dev.weft.initiator.session.Execution;
import dev.weft.plan.message.EngineRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.settings.SessionState;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.Statement.Maintenance.Action;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Carries out the SYSTEM statements that Weft shares with ClickHouse, on all nodes. */
record Maintenance(Messenger messenger, ClusterView cluster, Refreshes refreshes) {
  /** Has this node do its share of other nodes' statements. */
  static void serve(Messenger messenger, Engine engine) {
    messenger.handle(
        EngineRequest.Run.class,
        request ->
            CompletableFuture.supplyAsync(
                () -> {
                  request.statements().forEach(sql -> engine.execute(EngineCall.internal(), sql));
                  return Reply.DONE;
                },
                Pools.BLOCKING));
  }

  void execute(Statement.Maintenance statement, SessionState state, Execution execution) {
    if (statement.action() == Action.FLUSH) {
      // An acknowledged row is stored and visible everywhere, and nothing is logged late.
      return;
    }
    Catalog catalog = cluster.latestCatalog();
    Rights rights = catalog.accounts().rights(state.login());
    Privilege needed = statement.action() == Action.WAIT_VIEW ? Privilege.SELECT : Privilege.ALTER;
    if (statement.names().isEmpty()) {
      rights.require(Scope.ALL, needed);
    }
    List<ObjectName> names =
        statement.names().stream()
            .map(
                written -> {
                  ObjectName name = ObjectName.of(written, state.database());
                  name = name.find(catalog).orElse(name);
                  rights.require(new Scope(name.database(), name.name()), needed);
                  return name.resolve(catalog.readableBy(rights));
                })
            .toList();
    switch (statement.action()) {
      case CLEAR_CACHE -> {
        var _ =
            execution.await(
                () ->
                    Broadcast.toLiveNodes(
                        messenger,
                        cluster,
                        new EngineRequest.Run(List.of("SYSTEM " + statement.words()))));
      }
      case SWITCH_MERGES ->
          switchMerges(
              statement.words(),
              names.isEmpty()
                  ? catalog.tables()
                  : names.stream().map(name -> name.table(catalog)).toList(),
              catalog,
              execution);
      default ->
          chosen(statement, names, catalog)
              .forEach(each -> refresh(statement.action(), each, execution));
    }
  }

  private void switchMerges(
      String words, List<Table> tables, Catalog catalog, Execution execution) {
    for (NodeAddress node : cluster.liveNodes()) {
      List<String> statements =
          tables.stream()
              .flatMap(
                  table ->
                      catalog.bucketsOn(node.name(), table).stream()
                          .map(
                              bucket ->
                                  "SYSTEM "
                                      + words
                                      + " "
                                      + BucketTables.qualifiedName(table.id(), bucket)))
              .toList();
      var _ =
          execution.await(
              () -> Waiting.on(messenger.send(node, new EngineRequest.Run(statements))));
    }
  }

  private static List<Refreshable> chosen(
      Statement.Maintenance statement, List<ObjectName> names, Catalog catalog) {
    boolean dictionaries = statement.action() == Action.RELOAD_DICTIONARY;
    List<Refreshable> all =
        Refreshable.in(catalog).stream()
            .filter(
                each ->
                    each.derivation() instanceof Dictionary == dictionaries
                        && !TemporaryDatabases.is(each.name().database()))
            .toList();
    return names.isEmpty()
        ? all
        : names.stream()
            .map(
                name ->
                    all.stream()
                        .filter(each -> each.name().equals(name))
                        .findAny()
                        .orElseThrow(
                            () ->
                                new WeftException(
                                    ErrorCode.BAD_ARGUMENTS,
                                    name
                                        + " is not a "
                                        + (dictionaries ? "dictionary" : "refreshable view"))))
            .toList();
  }

  private void refresh(Action action, Refreshable view, Execution execution) {
    if (action == Action.STOP_VIEW || action == Action.START_VIEW) {
      refreshes.log().setStopped(view.id(), action == Action.STOP_VIEW);
      return;
    }
    // A first refresh that has yet to be started is as good as running.
    RefreshLog.Outcome outcome =
        refreshes.run(
            view.id(),
            last ->
                action != Action.WAIT_VIEW
                    || (view.dueMillis(last) == 0 && !refreshes.log().isStopped(view.id())),
            execution);
    if (!outcome.error().isEmpty()) {
      throw new WeftException(
          ErrorCode.ofClickHouseNumber(outcome.errorCode()),
          "The last refresh of " + view.name() + " failed: " + outcome.error());
    }
  }
}
