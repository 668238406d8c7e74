package dev.weft.ittests.tables;

import static dev.weft.ittests.tables.OneProcessCluster.CLICKHOUSE;
import static dev.weft.ittests.tables.OneProcessCluster.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.plan.settings.SessionState;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionTest extends OneProcessTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      ORDER BY (a, b)                                                     | Hash[columns=[a, b], buckets=6, collations=[BINARY, BINARY]]
      ENGINE = MergeTree                                                  | Random[buckets=6]
      PRIMARY KEY b SETTINGS buckets = 2                                  | Hash[columns=[b], buckets=2, collations=[BINARY]]
      ORDER BY a SETTINGS distribution = 'hash(B)', index_granularity = 9, buckets = 3 COMMENT 'x' | Hash[columns=[b], buckets=3, collations=[BINARY]]
      ORDER BY a SETTINGS distribution = 'broadcast'                      | Broadcast[]
      ENGINE = ReplacingMergeTree ORDER BY (a, toDate(t))                 | Hash[columns=[a], buckets=6, collations=[BINARY]]
      ENGINE = SummingMergeTree ORDER BY toDate(t)                        | Random[buckets=1]
      ORDER BY (a, b) TTL t + INTERVAL 1 DAY GROUP BY a                   | Hash[columns=[a], buckets=6, collations=[BINARY]]
      """)
  void choosesTheDistribution(String clauses, String distribution) {
    weft.define("CREATE OR REPLACE TABLE chosen (a Int64, b String, t DateTime) " + clauses);
    assertThat(weft.table("chosen").distribution()).hasToString(distribution);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      (a Int8) ENGINE = Join(ANY, LEFT, a)                         | engine Join is not supported
      (a Int8) ENGINE = File(CSV)                                  | engine File is not supported
      (a Int8, b Int8) ENGINE = ReplacingMergeTree ORDER BY a SETTINGS distribution = 'hash(b)' | must merge
      (a Int8) ENGINE = SummingMergeTree ORDER BY a SETTINGS distribution = 'random' | must merge
      (a Int8) SETTINGS distribution = 'hash(z)'                   | unknown column z
      (a Array(Int8)) SETTINGS distribution = 'hash(a)'            | scalar type
      (a Int8) SETTINGS distribution = 'hash()'                    | takes 'hash(column
      (a Int8) SETTINGS buckets = 0                                | from 1 to 1024
      (a Int8) SETTINGS bucket = 2                                 | did you mean buckets
      (a Int8) SETTINGS distribution = 'broadcast', buckets = 2    | has no buckets
      (a Int8) SETTINGS storage_policy = 'cold'                    | storage_policy cannot be
      (a Int8) COMMENT 'c' SETTINGS disk = 'default'               | disk cannot be
      (a String DEFAULT file('absent'))                            | function file is not allowed
      (a String DEFAULT `file`('absent'))                          | function file is not allowed
      (a Array(String) DEFAULT arrayMap(file, ['absent']))         | function file is not allowed
      (a Int8 DEFAULT (SELECT 1))                                  | subquery
      (a Int8 DEFAULT 1 IN system.one)                             | IN with a table
      (a Int8 DEFAULT 1 IN (numbers(1)))                           | function numbers is not allowed
      (a Int8) ORDER BY a PARALLEL WITH DROP TABLE absent          | PARALLEL WITH
      (a Int8); DROP TABLE absent                                  | end of the statement
      AS numbers(1)                                                | only a query after AS
      (a Int8,, b Int8)                                            | (line 1, column 26)
      (a Foo)                                                      | Foo
      (a Int8, a Int8)                                             | already exists
      (a Int8) ORDER BY z                                          | 'z'
      (a Int8 DEFAULT z)                                           | does not have
      """)
  void refusesABadTable(String rest, String message) {
    refuses("CREATE TABLE bad " + rest, message);
  }

  @Test
  void createsDropsAndRenames() {
    weft.define(
        "CREATE DATABASE d",
        "CREATE DATABASE IF NOT EXISTS d",
        "CREATE TABLE d.a (x Int8) ORDER BY x SETTINGS buckets = 2",
        "CREATE TABLE IF NOT EXISTS d.a (y Int8)",
        "CREATE TABLE d.b AS d.a",
        "CREATE TABLE d.c AS d.a ENGINE = MergeTree ORDER BY tuple()",
        "RENAME TABLE d.b TO d.z",
        "DROP TABLE IF EXISTS d.b, absent.b",
        "TRUNCATE TABLE IF EXISTS d.b");
    Catalog catalog = weft.cluster.latestCatalog();
    assertThat(catalog.table("d", "z").distribution())
        .isEqualTo(new Distribution.Hash(List.of("x"), 2));
    assertThat(catalog.table("d", "c").distribution()).isEqualTo(new Distribution.Random(6));
    refuses("CREATE DATABASE d", "already exists");
    refuses("CREATE TABLE d.a (x Int8)", "d.a already exists");
    refuses("RENAME TABLE d.a TO d.z", "d.z already exists");
    refuses("DROP TABLE d.a, d.absent", "d.absent doesn't exist");
    refuses("DROP VIEW d.a", "not a view");
    refuses("DROP DATABASE default", "cannot be dropped");
    refuses("CREATE MATERIALIZED VIEW m TO d.absent AS SELECT 1", "d.absent doesn't exist");
    refuses("CREATE DATABASE e ENGINE = SQLite", "engine SQLite");
    assertThat(weft.show(CLICKHOUSE, "SHOW TABLES FROM d")).containsExactly("name", "a", "c", "z");
    assertThat(weft.show(CLICKHOUSE, "SHOW TABLES FROM d NOT LIKE '%c%'"))
        .containsExactly("name", "a", "z");
    assertThat(weft.show(MYSQL, "SHOW FULL TABLES IN d LIKE \"z\""))
        .containsExactly("Tables_in_d|Table_type", "z|BASE TABLE");
    assertThat(weft.show(MYSQL, "SHOW DATABASES LIKE '_'")).containsExactly("Database", "d");
    assertThat(weft.show(CLICKHOUSE, "EXISTS TABLE d.a")).containsExactly("result", "1");
    weft.define("DROP DATABASE d");
    assertThat(weft.show(CLICKHOUSE, "EXISTS d.a")).containsExactly("result", "0");
  }

  @Test
  void showCreateRunsAgainInEitherDialect() {
    weft.define(
        """
        CREATE TABLE `o'dd\\`` (`k\\` é` Int64 COMMENT 'it''s\\n', s String DEFAULT 'a\\\\%\\xFF\\f' CODEC(ZSTD(3)),
          e Enum8('é' = -1), n Nested(x Int8), settings Int8 DEFAULT 1 - -1, INDEX i s TYPE minmax,
          PROJECTION p (SELECT s ORDER BY e), CONSTRAINT c CHECK settings IN (1, 2))
        PARTITION BY e ORDER BY (`k\\` é`, settings) SETTINGS buckets = 2 COMMENT 'SETTINGS, )'""");
    Table original = weft.table("o'dd`");
    assertThat(original.distribution())
        .isEqualTo(new Distribution.Hash(List.of("k` é", "settings"), 2));
    for (SessionState session : List.of(CLICKHOUSE, MYSQL)) {
      String shown = weft.show(session, "SHOW CREATE TABLE `o'dd```").getLast();
      weft.define("DROP TABLE `o'dd```");
      String create = shown.substring(shown.indexOf("CREATE"));
      weft.define(session, create);
      assertThat(weft.table("o'dd`").emptied(original.id())).isEqualTo(original);
    }
  }

  @Test
  void bracketsHideNoKeyColumn() {
    weft.define(
        "CREATE TABLE bracketed (id Int64) ENGINE = ReplacingMergeTree ORDER BY (id) SETTINGS buckets = 2");
    assertThat(weft.table("bracketed").distribution())
        .isEqualTo(new Distribution.Hash(List.of("id"), 2));
  }

  @Test
  void describesColumnsInEitherShape() {
    weft.define(
        MYSQL,
        "CREATE TABLE m (id BIGINT PRIMARY KEY, # why\n s VARCHAR(9) NULL DEFAULT \"a\" COMMENT \"c\" CODEC(LZ4))");
    assertThat(weft.show(CLICKHOUSE, "DESC m"))
        .containsExactly(
            "name|type|default_type|default_expression|comment|codec_expression|ttl_expression",
            "id|Int64|||||",
            "s|Nullable(String)|DEFAULT|'a'|c|LZ4|");
    assertThat(weft.show(MYSQL, "DESCRIBE m"))
        .containsExactly(
            "Field|Type|Null|Key|Default|Extra", "id|bigint|NO|PRI|NULL|", "s|varchar(9)|YES||a|");
    assertThat(weft.show(MYSQL, "SHOW FULL COLUMNS FROM m FROM default LIKE 's'").getLast())
        .isEqualTo("s|varchar(9)|utf8mb4_general_ci|YES||a||select,insert,update|c");
  }
}
