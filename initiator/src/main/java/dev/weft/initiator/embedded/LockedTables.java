package dev.weft.initiator.embedded;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.store.SessionLocks;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.initiator.dispatch.Broadcast;
import dev.weft.initiator.expand.TableNames;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.Session;
import dev.weft.plan.message.ClientRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Obeys LOCK TABLES on one node, for the tables that statements name. A lock is announced to every
 * node before it is granted, so while none is known a statement need not ask ZooKeeper. Safe for
 * many threads.
 */
final class LockedTables {
  /** A statement that has passed the locks, or is about to. */
  private static final class Use {
    final Supplier<SessionLocks.Tables> tables;
    volatile boolean waits;

    Use(Supplier<SessionLocks.Tables> tables) {
      this.tables = Suppliers.memoize(tables::get);
    }
  }

  private final Messenger messenger;
  private final ZooKeeperCluster cluster;
  private final SessionLocks locks;
  private final Signal changes = new Signal();
  private final Signal writesPaused = new Signal();
  private final Set<Use> writes = ConcurrentHashMap.newKeySet();
  private volatile NavigableMap<String, SessionLocks.Tables> known =
      Collections.emptyNavigableMap();

  LockedTables(Messenger messenger, ZooKeeperCluster cluster) {
    this.messenger = messenger;
    this.cluster = cluster;
    this.locks = new SessionLocks(cluster.curator());
    messenger.handle(
        ClientRequest.ObeyLock.class,
        request -> CompletableFuture.supplyAsync(() -> obey(request.lock()), Pools.BLOCKING));
  }

  /** Call it once the node is among the live ones, and before it serves. */
  @CanIgnoreReturnValue
  synchronized NavigableMap<String, SessionLocks.Tables> refresh() {
    known = locks.all(changes);
    return known;
  }

  /** A lock keeps others from writing, so even one for reading takes a writer's privilege. */
  void lock(Statement.Lock statement, Session session, SessionState state, Execution execution) {
    Catalog catalog = cluster.latestCatalog();
    SessionLocks.Tables tables =
        new SessionLocks.Tables(
            resolved(statement.read().stream(), state),
            resolved(statement.written().stream(), state));
    for (ObjectName name : Sets.union(tables.read(), tables.written())) {
      catalog
          .accounts()
          .rights(state.login())
          .require(new Scope(name.database(), name.name()), Privilege.SELECT, Privilege.INSERT);
      var _ = name.resolve(catalog);
    }
    SessionLocks.Held held = locks.request(tables);
    session.holdLocks(held);
    try {
      await(
          state,
          execution,
          () -> refresh().headMap(held.id()).values().stream().noneMatch(tables::conflictsWith));
      var _ =
          execution.await(
              () ->
                  Broadcast.toLiveNodes(messenger, cluster, new ClientRequest.ObeyLock(held.id())));
    } catch (RuntimeException | Error failure) {
      session.holdLocks(null);
      throw failure;
    }
  }

  void awaitReadable(
      Statement.Select query, Session session, SessionState state, Execution execution) {
    if (!known.isEmpty()) {
      pass(
          new Use(() -> new SessionLocks.Tables(resolved(Query.tablesIn(query), state), Set.of())),
          session,
          state,
          execution);
    }
  }

  /** Runs a statement that may write, once no other session's lock is in its way. */
  Result writing(
      Statement statement,
      Session session,
      SessionState state,
      Execution execution,
      Supplier<Result> work) {
    Use use =
        new Use(
            () ->
                new SessionLocks.Tables(
                    resolved(TableNames.allReadBy(statement), state),
                    resolved(TableNames.changedBy(statement), state)));
    writes.add(use);
    try {
      if (!known.isEmpty() || session.locks() != null) {
        pass(use, session, state, execution);
      }
      return work.get();
    } finally {
      writes.remove(use);
      writesPaused.signalAll();
    }
  }

  private void pass(Use use, Session session, SessionState state, Execution execution) {
    SessionLocks.Held own = session.locks();
    SessionLocks.Tables wanted = use.tables.get();
    if (own != null) {
      if (!refresh().containsKey(own.id())) {
        throw new WeftException(
            ErrorCode.ABORTED,
            "The node lost its lease, and with it the session's LOCK TABLES; lock them again");
      }
      Sets.intersection(
              wanted.written(), Sets.difference(own.tables().read(), own.tables().written()))
          .forEach(
              name -> {
                throw new WeftException(
                    ErrorCode.READONLY,
                    "The table " + name + " was locked for reading, and cannot be changed");
              });
    }
    // A later request waits for this session's lock, and so is not in its way.
    await(
        state,
        execution,
        () -> {
          use.waits = false;
          boolean free =
              (own == null ? refresh() : refresh().headMap(own.id()))
                  .values().stream().noneMatch(wanted::conflictsWith);
          use.waits = !free;
          writesPaused.signalAll();
          return free;
        });
  }

  private Reply.Done obey(String lock) {
    SessionLocks.Tables locked = refresh().get(lock);
    writesPaused.await(
        () ->
            locked == null
                || writes.stream()
                    .noneMatch(use -> !use.waits && use.tables.get().conflictsWith(locked)));
    return Reply.DONE;
  }

  private void await(SessionState state, Execution execution, BooleanSupplier free) {
    Duration limit =
        Duration.ofSeconds(
            Long.parseLong(MySqlVariables.value("lock_wait_timeout", state.settings())));
    if (!execution.await(() -> changes.await(limit, free))) {
      throw new WeftException(
          ErrorCode.LOCK_WAIT_TIMEOUT,
          "Lock wait timeout exceeded: another session holds a LOCK TABLES on one of the statement's tables");
    }
  }

  private Set<ObjectName> resolved(Stream<Expression.Name> names, SessionState state) {
    Catalog catalog = cluster.catalog();
    return names
        .filter(name -> name.parts().size() <= 2)
        .map(name -> ObjectName.of(name, state.database()))
        .map(name -> name.find(catalog).orElse(name))
        .collect(Collectors.toSet());
  }
}
