package dev.weft.initiator.engine;

import com.google.common.collect.Maps;
import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Names;
import dev.weft.ckbridge.Confinement;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.lexer.Lexer;
import dev.weft.plan.lexer.Phrase;
import dev.weft.plan.lexer.Token;
import dev.weft.plan.message.Login;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.Statement;
import dev.weft.plan.statement.Statements;
import dev.weft.shuffle.Messenger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs queries on the node's own ClickHouse, which reads the whole cluster's tables through {@link
 * Mirrors}.
 */
public final class EmbeddedQueries implements OwnEngine {
  private static final Map<String, String> FIXED =
      Map.of(
          "readonly", "2",
          // Other nodes could not look such a value up.
          "enable_scalar_subquery_optimization", "0");

  private static final Pattern IN =
      Pattern.compile("(?i)(global)?(not)?(null)?in(IgnoreSet)?|exists");

  private final LocalEngine engine;
  private final ClusterView cluster;
  private final Confinement confinement;
  private final Mirrors mirrors;
  private final SystemTables systemTables;
  private final Identity identity;

  public EmbeddedQueries(LocalEngine engine, ClusterView cluster, Messenger messenger) {
    this.engine = engine;
    this.cluster = cluster;
    confinement = new Confinement(engine);
    mirrors = new Mirrors(engine, new WholeTables(cluster, messenger), this::rewritten);
    systemTables = new SystemTables(engine);
    identity = Identity.of(engine, Login.DEFAULT);
  }

  @Override
  public SessionState admit(Login login, Settings portDefaults) {
    if (!login.equals(Login.DEFAULT)) {
      throw new WeftException(
          ErrorCode.AUTHENTICATION_FAILED,
          "Access denied for user "
              + SqlText.string(login.user())
              + ": the only user is default, without a password");
    }
    return new SessionState(login, Catalog.DEFAULT_DATABASE, portDefaults);
  }

  @Override
  public Identity identity() {
    return identity;
  }

  @Override
  public String database(SessionState state, String name) {
    return name.equals("system")
        ? name
        : Names.find(name, cluster.catalog().databases())
            .orElseGet(() -> cluster.latestCatalog().database(name))
            .name();
  }

  /** The catalog answers for its own tables. */
  @Override
  public boolean takes(Statement statement, SessionState state) {
    return switch (statement) {
      case Statement.Query _ -> true;
      case Statement.Show(String sql, _) -> {
        Phrase words =
            new Phrase(sql, Lexer.tokens(sql, state.settings().get(Settings.SQL_DIALECT)));
        yield Catalog.isSystem(state.database())
            || words.mentions("system")
            || (!words.has(0, "SHOW") && !words.find("(").isEmpty())
            || Stream.of("FUNCTIONS", "ENGINES", "SETTING")
                .anyMatch(subject -> words.has(0, "SHOW", subject));
      }
      default -> false;
    };
  }

  @Override
  public Prepared prepare(
      String sql, SessionState state, String callId, List<EngineCall.TemporaryTable> tables) {
    Catalog catalog = cluster.catalog();
    Map<String, String> settings = state.settings().forOwnEngine();
    settings.putAll(FIXED);
    mirrors.ensureDatabase(catalog, state.database());
    String rewritten = rewritten(sql, state.database(), catalog, settings);
    if (mayTestSubquery(Phrase.of(rewritten), catalog)) {
      settings.put("allow_push_predicate_ast_for_distributed_subqueries", "0");
    }
    return new Prepared(
        engine,
        new EngineCall(callId, state.login(), state.database(), settings, tables),
        rewritten);
  }

  /**
   * ClickHouse would send such a condition to the nodes, where IN finds no table, and GLOBAL IN has
   * its set on only one. Any view may hold one.
   */
  private static boolean mayTestSubquery(Phrase query, Catalog catalog) {
    return catalog.databases().values().stream()
            .anyMatch(database -> database.views().keySet().stream().anyMatch(query::mentions))
        || IntStream.range(0, query.size())
            .anyMatch(
                index ->
                    query.at(index).isName()
                        && IN.matcher(query.at(index).text()).matches()
                        && !(query.has(index, "IN") && startsLiteral(query, index + 1)));
  }

  private static boolean startsLiteral(Phrase query, int start) {
    int index = start;
    while (query.has(index, "(") || query.has(index, "[") || query.has(index, "-")) {
      index++;
    }
    return query.at(index).kind() == Token.Kind.NUMBER
        || query.at(index).kind() == Token.Kind.STRING;
  }

  /**
   * The checks read ClickHouse's own print of a query, and that is what runs, so nothing can hide
   * in a comment or a quote.
   */
  private String rewritten(
      String sql, String database, Catalog catalog, Map<String, String> settings) {
    Map<String, String> limits =
        new HashMap<>(Maps.filterKeys(settings, name -> name.startsWith("max_parser_")));
    limits.put("max_query_size", Integer.toString(4 * Statements.LONGEST_SQL));
    Value printed;
    try {
      printed =
          engine
              .rows(
                  new EngineCall("format", Login.DEFAULT, limits, List.of()),
                  "SELECT formatQuerySingleLine(" + SqlText.string(sql) + ")")
              .getFirst()
              .getFirst();
    } catch (WeftException failure) {
      throw new WeftException(
          failure.clickHouseNumber(),
          failure.clickHouseName(),
          failure
              .getMessage()
              .replaceFirst(
                  "(?s):? (In scope SELECT formatQuery|while executing 'FUNCTION formatQuery).*",
                  ""));
    }
    Phrase query = Phrase.of(SqlText.printed(printed));
    confinement.checkQuery(query);
    Map<Integer, Edit> edits = new TreeMap<>(mirrors.prepare(query, database, catalog));
    edits.putAll(systemTables.prepare(query, catalog));
    return Edit.apply(query, edits);
  }

  @Override
  public long rowsRead(String callId) {
    return engine.rowsRead(callId);
  }

  @Override
  public void checkSetting(Login login, String name, String text) {
    engine.rows(new EngineCall("setting", login, Map.of(name, text), List.of()), "SELECT 1");
  }

  /** Every call of this engine belongs to a statement that Weft knows. */
  @Override
  public void kill(Login login, String queryId) {}
}
