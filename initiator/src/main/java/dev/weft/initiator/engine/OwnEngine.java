package dev.weft.initiator.engine;

import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.sql.tree.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The ClickHouse behind a node. Its methods block. */
public interface OwnEngine {
  /** A statement that is ready to run, and what to do once it has. */
  record Prepared(Engine engine, EngineCall call, String sql, Runnable release) {
    public Prepared(Engine engine, EngineCall call, String sql) {
      this(engine, call, sql, () -> {});
    }
  }

  /** What clients are told of the server. */
  record Identity(String version, String timeZone) {
    public static Identity of(Engine engine, Login login) {
      List<Value> row =
          engine.rows(EngineCall.as(login), "SELECT version(), timezone()").getFirst();
      return new Identity(row.getFirst().toString(), row.getLast().toString());
    }
  }

  /** A wait for room in the engine. */
  interface Admission {
    EngineQueue.Place enter() throws InterruptedException;
  }

  /**
   * Whether statements run under the user's own ClickHouse account, so that ClickHouse checks
   * passwords, grants and settings. Otherwise Weft must.
   */
  boolean runsAsUser();

  /** The servers to which a port may relay a client's statement as it came, if there are any. */
  Optional<Servers> relayTarget();

  /** What a query must wait for before it runs, unless ClickHouse limits its own load. */
  Optional<Admission> admission(Statement.Reading query, SessionState state);

  /** Has the leading master run DDL, and returns once this node can use the result. */
  void define(MasterClient master, String sql, SessionState state);

  /** Checks a login, and gives the state that its sessions start in. */
  SessionState admit(Login login, Settings portDefaults);

  Identity identity();

  /** The exact name of a database that the user may choose. */
  String database(SessionState state, String name);

  /** Whether ClickHouse runs a statement that does not go to the stages. Weft runs the others. */
  boolean takes(Statement statement, SessionState state);

  /**
   * Whether Weft can write the rows of an INSERT's or a CREATE TABLE's query where ClickHouse would
   * put them.
   */
  boolean takesRowsOfStages(Statement statement, SessionState state);

  /**
   * The settings under which the stages mean what ClickHouse does to this user. It throws if there
   * are none such.
   */
  Map<String, String> profile(Login login);

  /** Those of the profile's settings that limit a query as a whole. */
  default Map<String, String> limits(Login login) {
    return Map.of();
  }

  /** The state under which an INSERT is passed to ClickHouse. */
  default SessionState forInsert(SessionState state) {
    return state;
  }

  /** The text may have a FORMAT clause only if the engine is a server. */
  Prepared prepare(
      String sql,
      Statement statement,
      SessionState state,
      String callId,
      List<EngineCall.TemporaryTable> tables);

  /** What a prepared call has read so far. */
  ReadCounts readSoFar(String callId);

  /** Refuses a value that the user could not give one of ClickHouse's settings. */
  void checkSetting(Login login, String name, String text);

  /** Stops what the user runs under this id on ClickHouse without Weft's knowing. */
  void kill(Login login, String queryId);
}
