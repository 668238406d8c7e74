package dev.weft.master.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.util.concurrent.Striped;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Server;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.trust.Login;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Scripts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs statements on the servers, and later on those that were away. */
final class DdlQueue {
  private static final Logger LOG = LoggerFactory.getLogger(DdlQueue.class);

  private static final int QUEUES = 256;

  /**
   * The errors by which a server says that it has no DDL queue: NO_ELEMENTS_IN_CONFIG, NO_ZOOKEEPER
   * and QUERY_IS_PROHIBITED.
   */
  private static final Set<Integer> NO_QUEUE = Set.of(139, 225, 392);

  private static final Map<String, String> AWAITED = Map.of("mutations_sync", "1");

  /**
   * Repeated under Weft's account, a statement with one of these words could read what its user may
   * not.
   */
  private static final Set<String> PERSONAL =
      Set.of("IDENTIFIED", "SELECT", "DICTIONARY", "DEFINER", "CURRENT_USER", "CURRENTUSER");

  /** What a server says if someone has already done by hand what it missed. */
  private static final Set<ErrorCode> ALREADY_DONE =
      ImmutableSet.of(
          ErrorCode.TABLE_ALREADY_EXISTS,
          ErrorCode.DATABASE_ALREADY_EXISTS,
          ErrorCode.UNKNOWN_TABLE,
          ErrorCode.UNKNOWN_DATABASE);

  /** Which servers get a statement. ClickHouse itself takes it to the others. */
  enum Reach {
    EVERY_SERVER,
    ONE_PER_SHARD,
    ONE,
    /** The server beside the node that took the statement, and no other in its place. */
    HOME
  }

  /**
   * @param subject the name of the table that it is about, or empty
   * @param onCluster the same statement for the servers' own DDL queue; null if it is not to go
   *     that way
   */
  record Step(String sql, Reach reach, String subject, @Nullable String onCluster) {
    Step(String sql, Reach reach, String subject) {
      this(sql, reach, subject, null);
    }
  }

  private final CatalogStore store;
  private final Servers servers;
  private final Striped<Lock> queues = Striped.lock(QUEUES);

  DdlQueue(CatalogStore store, Servers servers) {
    this.store = store;
    this.servers = servers;
  }

  String clusterName() {
    return servers.cluster().name();
  }

  /**
   * Runs each step as the session's user, on one server after another, and stops at the first
   * failure.
   *
   * @param home the name of the server for {@link Reach#HOME}; or empty for any
   */
  void run(List<Step> steps, SessionState session, String home) {
    // Statements on one table take turns, so that every server gets them in one order.
    List<Lock> turns =
        ImmutableList.copyOf(queues.bulkGet(steps.stream().map(Step::subject).toList()));
    turns.forEach(Lock::lock);
    try {
      runInTurn(steps, session, home);
    } finally {
      turns.forEach(Lock::unlock);
    }
  }

  private void runInTurn(List<Step> steps, SessionState session, String home) {
    Set<Server> changed = new LinkedHashSet<>();
    for (Step step : steps) {
      if (ranInServersQueue(step, session)) {
        changed.addAll(servers.cluster().servers());
        continue;
      }
      List<Server> targets = targets(step.reach(), home);
      List<Server> away =
          step.reach() == Reach.EVERY_SERVER
              ? servers.cluster().servers().stream()
                  .filter(server -> !targets.contains(server))
                  .toList()
              : List.of();
      if (!away.isEmpty() && Scripts.hasAnyWord(step.sql(), PERSONAL)) {
        throw new WeftException(
            ErrorCode.NETWORK_ERROR,
            "The statement has a password, or depends on who runs it, so Weft will not keep it for "
                + Adopter.listed(away)
                + "; run it when every server is up");
      }
      for (Server server : targets) {
        try {
          servers.engine(server).execute(call(server, session), step.sql());
          changed.add(server);
        } catch (WeftException failure) {
          throw changed.isEmpty() ? failure : halfWay(failure, step, server, targets, changed);
        }
      }
      // The servers that are up have checked the user's grants, so Weft's own account may repeat
      // it.
      Map<String, String> settings = call(targets.getFirst(), session).settings();
      edit(
          missed ->
              away.forEach(
                  server ->
                      missed.add(
                          new AttachedCluster.Missed(
                              server.name(), session.database(), step.sql(), settings))));
    }
  }

  /** In the standard's dialects a change is awaited, where the server can do that. */
  private EngineCall call(Server server, SessionState session) {
    Map<String, String> settings =
        new HashMap<>(
            session.settings().meanStandard()
                ? servers.profile(server, session.login()).settings().sendable(AWAITED)
                : Map.of());
    settings.putAll(session.settings().forOwnEngine());
    return new EngineCall("ddl", session.login(), session.database(), settings, List.of());
  }

  /**
   * A change of all shards that share one Keeper path is left out, since that queue would make it
   * once for each shard.
   */
  private boolean ranInServersQueue(Step step, SessionState session) {
    if (step.onCluster() == null
        || (step.reach() != Reach.EVERY_SERVER && step.reach() != Reach.ONE_PER_SHARD)
        || !servers.cluster().missed().isEmpty()) {
      return false;
    }
    Server server = anyLive();
    try {
      servers.engine(server).execute(call(server, session), step.onCluster());
      return true;
    } catch (WeftException failure) {
      if (!NO_QUEUE.contains(failure.clickHouseNumber())) {
        throw failure;
      }
      return false;
    }
  }

  private static WeftException halfWay(
      WeftException failure, Step step, Server failed, List<Server> targets, Set<Server> changed) {
    List<Server> done = targets.subList(0, targets.indexOf(failed));
    List<Server> untried = targets.subList(done.size() + 1, targets.size());
    return new WeftException(
        failure.clickHouseNumber(),
        failure.clickHouseName(),
        "The statement stopped half way. %s, failed on %s%s: %s"
            .formatted(
                done.isEmpty()
                    ? "Its earlier steps ran on "
                        + Adopter.listed(List.copyOf(changed))
                        + ". The step "
                        + step.sql()
                    : "It ran on " + Adopter.listed(done),
                failed.name(),
                untried.isEmpty() ? "" : ", and was not tried on " + Adopter.listed(untried),
                failure.getMessage()));
  }

  private List<Server> targets(Reach reach, String home) {
    AttachedCluster cluster = servers.cluster();
    return switch (reach) {
      case ONE -> List.of(anyLive());
      case HOME -> List.of(home.isEmpty() ? anyLive() : current(home));
      case ONE_PER_SHARD -> IntStream.range(0, cluster.shards()).mapToObj(servers::live).toList();
      case EVERY_SERVER -> {
        List<Server> live =
            cluster.servers().stream()
                .filter(server -> !cluster.lags(server) && servers.answers(server))
                .toList();
        yield live.isEmpty() ? List.of(anyLive()) : live;
      }
    };
  }

  /** A server that has missed DDL must run that first. */
  private Server current(String name) {
    AttachedCluster cluster = servers.cluster();
    return cluster
        .server(name)
        .filter(server -> !cluster.lags(server))
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.NETWORK_ERROR,
                    "The statement is for the server "
                        + name
                        + ", which has left the cluster or has yet to run DDL that it missed"));
  }

  private Server anyLive() {
    return servers.onAny(
        server -> {
          servers.ask(server, "SELECT 1");
          return server;
        });
  }

  /** That of a Distributed table. */
  String shardingKey(ObjectName table) {
    String sql =
        "SELECT engine_full FROM system.tables WHERE database = %s AND name = %s"
            .formatted(SqlText.string(table.database()), SqlText.string(table.name()));
    return SqlPrinter.sql(
        Parser.engine(
                SqlText.printed(
                    servers.onAny(server -> servers.ask(server, sql)).getFirst().getFirst()))
            .arguments()
            .getLast());
  }

  /** For what Weft does without running it as the user. */
  void requireGrant(SessionState session, String privilege, ObjectName table) {
    requireGrant(
        session, privilege, SqlText.qualified(table.database(), table.name()), table.toString());
  }

  void requireGrant(SessionState session, String privilege, String scope, String shownScope) {
    if (!servers.onAny(server -> hasGrant(server, session.login(), privilege, scope))) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "%s: Not enough privileges. It takes the grant %s ON %s%s"
              .formatted(
                  session.user(),
                  privilege,
                  shownScope,
                  servers.onAny(servers::capabilities).hasCheckGrant()
                      ? ""
                      : "; a server before 24.11 cannot confirm that, so log in with Weft's own account"));
    }
  }

  /**
   * Where a server cannot be asked, SELECT is tried, and only Weft's own account counts as having
   * any other privilege.
   */
  private boolean hasGrant(Server server, Login login, String privilege, String scope) {
    Function<String, List<List<Value>>> ask =
        sql -> servers.engine(server).rows(EngineCall.as(login), sql);
    if (servers.capabilities(server).hasCheckGrant()) {
      return Value.whole(
              ask.apply("CHECK GRANT " + privilege + " ON " + scope).getFirst().getFirst())
          != 0;
    }
    return privilege.equals("SELECT")
        ? ask.apply("SELECT * FROM " + scope + " WHERE 0").isEmpty()
        : login.user().equals(servers.account().user());
  }

  /** Gives each server what it missed, in order, up to the first statement that it cannot run. */
  synchronized void catchUp() {
    AttachedCluster cluster = servers.cluster();
    Set<String> stuck = new HashSet<>();
    for (AttachedCluster.Missed statement : cluster.missed()) {
      try {
        if (stuck.contains(statement.server())) {
          continue;
        }
        cluster
            .server(statement.server())
            .ifPresent(
                server ->
                    servers
                        .engine(server)
                        .execute(
                            new EngineCall(
                                "ddl",
                                servers.account(),
                                statement.database(),
                                statement.settings(),
                                List.of()),
                            statement.sql()));
      } catch (WeftException failure) {
        if (!ALREADY_DONE.contains(failure.code())) {
          stuck.add(statement.server());
          if (failure.code() != ErrorCode.NETWORK_ERROR) {
            LOG.warn(
                "{} cannot catch up with {}: {}",
                statement.server(),
                statement.sql(),
                failure.getMessage());
          }
          continue;
        }
      }
      edit(missed -> missed.remove(statement));
    }
  }

  private void edit(Consumer<List<AttachedCluster.Missed>> change) {
    store.update(
        draft -> {
          AttachedCluster cluster = requireNonNull(draft.catalog().attached());
          List<AttachedCluster.Missed> missed = new ArrayList<>(cluster.missed());
          change.accept(missed);
          draft.attach(
              new AttachedCluster(cluster.name(), cluster.servers(), missed, cluster.zone()));
        });
  }
}
