package dev.weft.initiator.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.catalog.ByKind;
import dev.weft.catalog.store.EmbeddedZooKeeper;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.initiator.dispatch.BucketAssigner;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.engine.EmbeddedQueries;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.shuffle.Transport;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Statement;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingRulesTest {
  private static EmbeddedEngine engine;
  private static SettingRules rules;
  private static EmbeddedZooKeeper zooKeeper;
  private static ZooKeeperCluster cluster;
  private static Transport transport;
  private static Dispatcher dispatcher;

  private final Session session =
      new Session(
          new SessionState(
              Login.DEFAULT, "default", Settings.DEFAULTS.with("use_mpp_engine", "1").standard()));

  @BeforeAll
  static void open(@TempDir Path folder) {
    engine = EmbeddedEngine.open(folder, 1L << 30, 1);
    zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"), "127.0.0.1", 0);
    cluster = ZooKeeperCluster.connect(zooKeeper.connectString());
    transport = Transport.listen("node", "127.0.0.1", 0);
    dispatcher = new Dispatcher(transport, transport.exchanges(), cluster, new BucketAssigner());
    rules =
        new SettingRules(
            engine,
            new EmbeddedQueries(
                engine, cluster, transport, dispatcher, new ByKind<>(Map.of()), Optional.empty()));
  }

  @AfterAll
  static void close() {
    dispatcher.close();
    transport.close();
    cluster.close();
    zooKeeper.close();
    engine.close();
  }

  private void set(String items) {
    Statement statement = Parser.statement("SET " + items, Dialect.MYSQL);
    if (statement instanceof Statement.Opaque(WeftException refusal)) {
      throw refusal;
    }
    rules.assign(
        session,
        session.state(),
        ((Statement.Assign) statement).assignments(),
        sql -> {
          throw new AssertionError(sql + " is no constant");
        },
        (_, _) -> {
          throw new AssertionError("A global value was changed");
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      NAMES utf8 COLLATE utf8_general_ci, autocommit = OFF | @@autocommit | 0
      character_set_results = NULL | @@character_set_results | ""
      sql_mode = ',traditional,IGNORE_SPACE,TRADITIONAL' | @@SQL_MODE | TRADITIONAL,IGNORE_SPACE
      SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED | @@tx_isolation | READ-COMMITTED
      @@session.sql_select_limit := 5 | @@global.sql_select_limit | 18446744073709551615
      time_zone = '-3:30' | @@time_zone | -03:30
      time_zone = 'europe/berlin' | @@time_zone | Europe/Berlin
      time_zone = system | @@time_zone | SYSTEM
      use_mpp_engine = false, use_mpp_engine = DEFAULT | @@use_mpp_engine | 1
      max_threads = 3, mpp_pushdown = 'SCAN' | @@session.mpp_pushdown | scan
      """)
  void takes(String items, String variable, String expected) {
    set(items);
    Expression.Literal value = MySqlVariables.lookup(variable, session.state()).orElseThrow();
    assertThat(ValueFormatter.text(value.type(), value.value())).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      use_mpp_engin = 1 | did you mean use_mpp_engine?
      max_thraeds = 1 | did you mean max_threads?
      max_block_size = 'many' | many
      final = 1 | does not obey
      input_format_allow_errors_num = 5 | does not obey
      format_schema = 'x' | does not obey
      time_zone = '+15:00' | incorrect time zone
      time_zone = 'Mars/Olympus' | incorrect time zone
      NAMES latin1 | only UTF-8
      sql_mode = 'ANSI_QUOTES' | sql_mode
      version = 'x' | read-only
      GLOBAL autocommit = 1 | for the MySQL port
      """)
  void refusesAndChangesNothing(String items, String message) {
    SessionState before = session.state();
    assertThatThrownBy(() -> set("mpp_block_rows = 7, " + items))
        .isInstanceOf(WeftException.class)
        .hasMessageContaining(message);
    assertThat(session.state()).isEqualTo(before);
  }
}
