package dev.weft.initiator.attached;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Database;
import dev.weft.catalog.Names;
import dev.weft.catalog.Server;
import dev.weft.catalog.Table;
import dev.weft.catalog.View;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.attached.Capabilities;
import dev.weft.ckbridge.attached.Profile;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.sql.Dialect;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Inquiry;
import dev.weft.sql.tree.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The servers of an attached cluster, which check logins and run what is passed through. */
public final class ServerQueries implements OwnEngine {
  /**
   * A changed password or a dropped user gets past Weft this long at most, and never past
   * ClickHouse.
   */
  private static final Duration ADMITTED = Duration.ofSeconds(2);

  private static final int MOST_ADMITTED = 10_000;

  /**
   * A profile cannot hold a setting that ClickHouse does not know, so it is the profile's name that
   * counts.
   */
  private static final String SWITCHED_ON = "has(enabledProfiles(), 'use_mpp_engine')";

  /** The limits on a query as a whole, which Weft obeys in every dialect. */
  private static final Set<String> LIMITS =
      Set.of(
          "max_result_rows",
          "max_result_bytes",
          "result_overflow_mode",
          "max_execution_time",
          "max_memory_usage");

  /** The name that {@code distributed_foreground_insert} has in all releases. */
  private static final String FOREGROUND = "insert_distributed_sync";

  private final Servers servers;
  private final ClusterView cluster;

  private final Supplier<Identity> identity;
  private final Cache<Login, List<String>> profiles =
      CacheBuilder.newBuilder().expireAfterWrite(ADMITTED).maximumSize(MOST_ADMITTED).build();

  public ServerQueries(Servers servers, ClusterView cluster) {
    this.cluster = cluster;
    this.servers = servers;

    identity =
        Suppliers.memoize(
            () -> servers.onAny(server -> Identity.of(servers.engine(server), servers.account())));
  }

  @Override
  public boolean runsAsUser() {
    return true;
  }

  @Override
  public Optional<Servers> relayTarget() {
    return Optional.of(servers);
  }

  @Override
  public Optional<Admission> admission(Statement.Reading query, SessionState state) {
    return Optional.empty();
  }

  @Override
  public void define(MasterClient master, String sql, SessionState state) {
    master.change(new MasterRequest.Define(sql, state, servers.home()));
    // The next INSERT is routed by this node's catalog.
    var _ = cluster.latestCatalog();
  }

  @Override
  public SessionState admit(Login login, Settings portDefaults) {
    List<String> profile = profiles.getIfPresent(login);
    if (profile == null) {
      profile =
          servers.onAny(
              server -> {
                Capabilities has = servers.capabilities(server);
                return Profile.evaluate(
                    servers.engine(server),
                    login,
                    has,
                    List.of(
                        "currentDatabase()",
                        has.hasFunction("enabledProfiles") ? SWITCHED_ON : "0"));
              });
      profiles.put(login, profile);
    }
    SessionState state = new SessionState(login, profile.getFirst(), portDefaults);
    return profile.getLast().equals("0") ? state : state.with(Settings.USE_MPP_ENGINE, "1");
  }

  @Override
  public Identity identity() {
    return identity.get();
  }

  @Override
  public String database(SessionState state, String name) {
    if (name.equals(state.database())) {
      return name;
    }
    String sql =
        "SELECT name FROM system.databases WHERE lowerUTF8(name) = lowerUTF8("
            + SqlText.string(name)
            + ")";
    List<String> names =
        servers
            .onAny(server -> servers.engine(server).rows(EngineCall.as(state.login()), sql))
            .stream()
            .map(row -> row.getFirst().toString())
            .toList();
    List<String> found = Names.matches(name, names, Function.identity());
    if (found.size() != 1) {
      throw new WeftException(
          ErrorCode.UNKNOWN_DATABASE, "Unknown database " + SqlText.string(name));
    }
    return found.getFirst();
  }

  @Override
  public boolean takes(Statement statement, SessionState state) {
    boolean mysql = state.settings().get(Settings.SQL_DIALECT) == Dialect.MYSQL;
    return switch (statement) {
      case Statement.Insert insert -> !namesOwn(Stream.of(insert.head().table()), state);
      case Statement.Select _,
          Statement.InsertFile _,
          Statement.Export _,
          Statement.Maintenance _,
          Statement.Opaque _ ->
          true;
      case Statement.Show show ->
          !mysql && !(show.inquiry() instanceof Inquiry.Listing listing && listing.isOfVariables());
      case Statement.ShowState _, Statement.Transacting _ -> !mysql;
      case Statement.Definition definition ->
          !OwnSyntax.isIn(definition.ddl())
              && !namesOwn(OwnSyntax.targets(definition.ddl()), state);
      default -> false;
    };
  }

  /**
   * With the switch on, Weft keeps the tables and views that it made whole: a server knows only its
   * own part of them.
   */
  private boolean namesOwn(Stream<Expression.Name> names, SessionState state) {
    Catalog catalog = cluster.catalog();
    return state.settings().get(Settings.USE_MPP_ENGINE)
        && names.anyMatch(
            name -> {
              Database home = catalog.databases().get(name.databaseOr(state.database()));
              View view = home == null ? null : home.views().get(name.last());
              return (view != null && !view.adopted())
                  || table(name, state)
                      .filter(table -> AttachedStorage.of(table).paired())
                      .isPresent();
            });
  }

  private Optional<Table> table(Expression.Name name, SessionState state) {
    return Optional.ofNullable(cluster.catalog().databases().get(name.databaseOr(state.database())))
        .map(home -> home.tables().get(name.last()));
  }

  /**
   * The rows for a server's own table must go to that server, and only it can tell whether a
   * Distributed table would take them.
   */
  @Override
  public boolean takesRowsOfStages(Statement statement, SessionState state) {
    return !takes(statement, state)
        || (statement instanceof Statement.Insert insert
            && table(insert.head().table(), state)
                .filter(table -> AttachedStorage.of(table).problem().isEmpty())
                .isPresent());
  }

  @Override
  public Map<String, String> profile(Login login) {
    Profile profile = servers.onAny(server -> servers.profile(server, login));
    profile.requireLifted(Profile.WHOLE_RESULTS);
    profile.requireLifted(Profile.NO_RESULT_CAPS);
    return profile.meaning();
  }

  @Override
  public Map<String, String> limits(Login login) {
    return Maps.filterKeys(
        servers.onAny(server -> servers.profile(server, login)).meaning(), LIMITS::contains);
  }

  @Override
  public SessionState forInsert(SessionState state) {
    return inForeground(servers, state);
  }

  /** Has an INSERT wait for the shards, unless the session says otherwise or the user may not. */
  static SessionState inForeground(Servers servers, SessionState state) {
    boolean free =
        Collections.disjoint(
            state.settings().changed().keySet(),
            Set.of(FOREGROUND, "distributed_foreground_insert"));
    try {
      return free
              && !servers
                  .onOwn(false, server -> servers.profile(server, state.login()))
                  .settings()
                  .sendable(Map.of(FOREGROUND, "1"))
                  .isEmpty()
          ? state.with(state.settings().with(FOREGROUND, "1"))
          : state;
    } catch (WeftException failure) {
      // A profile that the stages cannot obey is no reason to refuse an INSERT.
      if (failure.code() != ErrorCode.NOT_IMPLEMENTED) {
        throw failure;
      }
      return state;
    }
  }

  @Override
  public Prepared prepare(
      String sql,
      Statement statement,
      SessionState state,
      String callId,
      List<EngineCall.TemporaryTable> tables) {
    Server live =
        servers.onOwn(
            statement instanceof Statement.Definition,
            server -> {
              servers.ask(server, "SELECT 1");
              return server;
            });
    return new Prepared(
        servers.engine(live),
        new EngineCall(
            callId, state.login(), state.database(), state.settings().forOwnEngine(), tables),
        sql);
  }

  @Override
  public ReadCounts readSoFar(String callId) {
    return servers.readSoFar(callId);
  }

  @Override
  public void checkSetting(Login login, String name, String text) {
    servers.onAny(
        server ->
            servers
                .engine(server)
                .rows(
                    new EngineCall("setting", login, Map.of(name, text), List.of()),
                    "EXISTS system.one"));
  }

  @Override
  public void kill(Login login, String queryId) {
    String sql =
        "KILL QUERY WHERE query_id = "
            + SqlText.string(queryId)
            + " AND user = currentUser() ASYNC";
    for (Server server : servers.cluster().servers()) {
      try {
        servers.engine(server).execute(EngineCall.as(login), sql);
      } catch (WeftException failure) {
        if (failure.code() != ErrorCode.NETWORK_ERROR
            && failure.code() != ErrorCode.ACCESS_DENIED) {
          throw failure;
        }
      }
    }
  }
}
