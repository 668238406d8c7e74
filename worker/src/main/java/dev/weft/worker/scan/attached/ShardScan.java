package dev.weft.worker.scan.attached;

import com.google.common.base.Utf8;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.attached.Profile;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.ShardStream;
import dev.weft.ckbridge.attached.UserSettings;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.SqlTemplate.ServerTable;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.worker.scan.ScanCall;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses how one replica is read. It gets the whole statement if it has every function in it, and
 * the user may have every setting that the statement depends on. Otherwise it gets a {@link
 * PlainScan}.
 */
record ShardScan(ShardReader reader, ScanCall call) implements ShardStream.Scan {
  private static final Logger LOG = LoggerFactory.getLogger(ShardScan.class);

  /**
   * The errors by which a server says that it does not understand a statement, which another
   * release may: of syntax, names, types, arguments, aliases and aggregation.
   */
  private static final Set<Integer> NOT_UNDERSTOOD =
      Set.of(
          8, 10, 36, 42, 43, 44, 46, 47, 48, 49, 50, 53, 62, 63, 70, 174, 179, 184, 215, 352, 386,
          403);

  @Override
  public BlockStream open(Server server, String id) {
    Servers servers = reader.servers();
    SessionState session = call.run().session();
    Profile profile = servers.profile(server, session.login());
    requireWholeView(server, profile);
    Map<String, String> wanted = wanted(profile);
    UserSettings user = profile.settings();
    String database =
        call.template().readsDictionary() || !profile.filtered().isEmpty()
            ? session.database()
            : "";
    Function<Map<String, String>, EngineCall> calls =
        settings -> new EngineCall(id, session.login(), database, sent(user, settings), List.of());

    String sql = statement(user);
    Set<String> unattainable = user.unattainable(wanted);
    boolean proven =
        servers.isCurrent(server)
            && (user.hasAnalyzer()
                || calls.apply(wanted).settings().containsKey("enable_analyzer"));
    Optional<String> obstacle =
        servers.isCurrent(server) && unattainable.isEmpty()
            ? Optional.empty()
            : new StatementNeeds(call.template(), sql).findObstacle(user, unattainable);
    if (obstacle.isEmpty()) {
      try {
        return servers.engine(server).stream(calls.apply(wanted), sql);
      } catch (WeftException refusal) {
        if (proven
            || call.template().readsDictionary()
            || !NOT_UNDERSTOOD.contains(refusal.clickHouseNumber())) {
          throw refusal;
        }
        obstacle = Optional.of(refusal.getMessage());
      }
    }
    if (call.template().readsDictionary()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "%s cannot run a statement that reads a dictionary: %s"
              .formatted(server.name(), obstacle.get()));
    }
    LOG.debug("{} gets a plain scan: {}", server.name(), obstacle.get());
    Map<String, String> plain = new HashMap<>(session.settings().ofClickHouse());
    plain.keySet().removeAll(SqlTemplate.OF_WHOLE_QUERY);
    plain.putAll(Profile.WHOLE_RESULTS);
    plain.putAll(Profile.NO_RESULT_CAPS);
    return new PlainScan(call, reader.engine()).open(servers.engine(server), calls.apply(plain));
  }

  private void requireWholeView(Server server, Profile profile) {
    Settings session = call.run().session().settings();
    if (session.get(Settings.SQL_DIALECT) != Dialect.CLICKHOUSE) {
      profile.requireNoLimit(session.ofClickHouse());
    }
    profile.requireLifted(Profile.WHOLE_RESULTS);
    for (ServerTable table : call.template().tables(ServerTable.class)) {
      // The master plans by the profile that one server had, and reads a filtered table whole.
      if (!table.shownName().equals(table.database() + "." + table.name())
          && profile.filtered().stream()
              .anyMatch(key -> ("." + table.shownName()).endsWith("." + key))) {
        throw Profile.notObeyed("additional_table_filters on " + server.name());
      }
    }
  }

  /** The settings that the whole statement is written for. */
  private Map<String, String> wanted(Profile profile) {
    Map<String, String> wanted = new HashMap<>(profile.pins());
    if (call.run().session().settings().get(Settings.SQL_DIALECT) == Dialect.CLICKHOUSE) {
      // The user's expressions are to mean what they do in the user's own queries there.
      wanted.keySet().removeIf(Profile.OF_ANALYZER.asMatchPredicate());
    }
    wanted.put("session_timezone", ServerZone.name());
    wanted.putAll(call.settings());
    wanted.putAll(Profile.WHOLE_RESULTS);
    wanted.putAll(Profile.NO_RESULT_CAPS);
    return wanted;
  }

  private static Map<String, String> sent(UserSettings user, Map<String, String> wanted) {
    Map<String, String> sent = new HashMap<>(user.sendable(wanted));
    if (!Collections.disjoint(wanted.keySet(), ReadCounts.CAPS)) {
      // A server reports what it has read in a header, which must then wait for the end.
      sent.put("wait_end_of_query", "1");
    }
    return sent;
  }

  /** It makes no temporary table, for which its user may lack the grant. */
  private String statement(UserSettings user) {
    String full = call.sql(ServerTable.class, ShardScan::name, null);
    return user.server().reinterpretsArrays() && user.takesLength(Utf8.encodedLength(full))
        ? full
        : call.sql(
            call.template(),
            table -> name((ServerTable) table),
            test -> call.filter(test).simpleCondition(test));
  }

  static String name(ServerTable table) {
    return SqlText.qualified(table.database(), table.name());
  }

  /** The statement has chosen its parts by now, so the master finds all their rows. */
  @Override
  public void verify(Server server) {
    call.template().tables(ServerTable.class).stream()
        .filter(ServerTable::checked)
        .map(ServerTable::tableId)
        .distinct()
        .forEach(
            tableId ->
                reader.master().accept(new MasterRequest.CheckParts(tableId, server.name())));
  }

  @Override
  public void cancel(String id) {
    reader.cancel(id);
  }
}
