package dev.weft.initiator.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.settings.Dialect;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.Statement;
import dev.weft.plan.statement.Statements;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingRulesTest {
  private static EmbeddedEngine engine;
  private static SettingRules rules;

  private final Session session =
      Session.open("default", false, Settings.DEFAULTS.with("use_mpp_engine", "1"));

  @BeforeAll
  static void open(@TempDir Path folder) {
    engine = EmbeddedEngine.open(folder, 1L << 30, 1);
    rules = new SettingRules(engine);
  }

  @AfterAll
  static void close() {
    engine.close();
  }

  private void set(String items) {
    rules.assign(
        session,
        ((Statement.Assign) Statements.parse("SET " + items, Dialect.MYSQL)).assignments());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      NAMES utf8 COLLATE utf8_general_ci, autocommit = OFF | @@autocommit | 0
      character_set_results = NULL | @@character_set_results | ""
      sql_mode = CONCAT(@@sql_mode, ',TRADITIONAL') | @@SQL_MODE | ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,TRADITIONAL
      SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED | @@tx_isolation | READ-COMMITTED
      @@session.sql_select_limit := 5 | @@global.sql_select_limit | 18446744073709551615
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
      time_zone = '+03:00' | only UTC
      NAMES latin1 | only UTF-8
      sql_mode = 'ANSI_QUOTES' | sql_mode
      version = 'x' | read-only
      GLOBAL autocommit = 1 | leave out GLOBAL
      """)
  void refusesAndChangesNothing(String items, String message) {
    SessionState before = session.state();
    assertThatThrownBy(() -> set("mpp_block_rows = 7, " + items))
        .isInstanceOf(WeftException.class)
        .hasMessageContaining(message);
    assertThat(session.state()).isEqualTo(before);
  }
}
