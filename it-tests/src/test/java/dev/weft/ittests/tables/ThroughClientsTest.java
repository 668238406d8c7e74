package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** DDL on real processes, as clients send it. */
class ThroughClientsTest {
  private final TestCluster cluster = SharedCluster.get();

  @BeforeEach
  void createDatabase() throws SQLException {
    cluster.execute("CREATE DATABASE IF NOT EXISTS ddl");
  }

  @Test
  void eachNodeSeesWhatAnotherDefined() {
    for (int node = 0; node < 3; node++) {
      assertThat(
              cluster.http(node, "CREATE OR REPLACE TABLE ddl.passed (c" + node + " Int8)").body())
          .isEmpty();
      assertThat(cluster.http((node + 1) % 3, "DESCRIBE ddl.passed").body())
          .startsWith("c" + node + "\tInt8");
      assertThat(cluster.http((node + 2) % 3, "INSERT INTO ddl.passed VALUES (1)").body())
          .isEmpty();
      assertThat(cluster.http(node, "SELECT count(*) FROM ddl.passed").body()).isEqualTo("1\n");
    }
  }

  @Test
  void aViewIsCheckedListedAndRead() throws SQLException {
    cluster.execute(
        "USE ddl",
        "CREATE TABLE base (k Int32, s String) ORDER BY k",
        "INSERT INTO base VALUES (1, 'a'), (2, 'b')",
        "CREATE VIEW seen (id) AS SELECT k FROM base WHERE s = \"b\"");
    assertThat(cluster.http(1, "SELECT id FROM ddl.seen").body()).isEqualTo("2\n");
    assertThat(cluster.rows("SHOW FULL TABLES FROM ddl LIKE 'seen'")).containsExactly("seen\tVIEW");
    assertThat(cluster.http(2, "DESCRIBE ddl.seen").body()).startsWith("id\tInt32");
    assertThatThrownBy(() -> cluster.execute("CREATE VIEW ddl.bad AS SELECT absent FROM ddl.base"))
        .hasMessageContaining("absent");
    assertThatThrownBy(
            () -> cluster.execute("CREATE OR REPLACE VIEW ddl.seen AS SELECT id FROM ddl.seen"))
        .hasMessageContaining("seen");
    cluster.execute("DROP VIEW ddl.seen");
    assertThat(cluster.rows("SHOW TABLES FROM ddl LIKE 'seen'")).isEmpty();
  }

  @Test
  void aViewWithAStarIsReadByBothEngines() throws SQLException {
    cluster.execute(
        "USE ddl",
        "CREATE TABLE sales (shop String, id Int32) ORDER BY id",
        "INSERT INTO sales VALUES ('a', 1), ('b', 3)",
        "CREATE VIEW busy AS SELECT * FROM sales WHERE id > 2",
        "CREATE VIEW paired (k, mine, theirs) AS SELECT * FROM sales JOIN busy USING (id)");
    for (String engine : List.of("0", "1")) {
      String settings = " SETTINGS use_mpp_engine = " + engine;
      assertThat(cluster.http(1, "SELECT * FROM ddl.busy" + settings).body()).isEqualTo("b\t3\n");
      assertThat(cluster.http(1, "SELECT theirs, k FROM ddl.paired" + settings).body())
          .isEqualTo("b\t3\n");
    }
  }

  @Test
  void updatesCastAsQueriesDo() throws SQLException {
    cluster.execute(
        "USE ddl",
        "CREATE TABLE casts (k Int32, text Nullable(String), old Date32, zero Float64, small UInt8, day Date, time DateTime, price Decimal(5, 2), real Float32, list Array(UInt8), pairs Map(String, Tuple(Int8, Date))) ORDER BY k",
        "INSERT INTO casts (k, text, old, zero) VALUES (1, '300', '1960-01-01', -0.0), (2, NULL, '2024-01-01', 1)");
    for (String change :
        List.of(
            "small = '300'",
            "small = text",
            "day = '2024-02-30'",
            "day = old",
            "time = old",
            "price = concat(text, '00')",
            "real = 1e300",
            "list = [300]",
            "list = [k + 299]",
            "pairs = map('a', (1, old))")) {
      assertThatThrownBy(
              () -> cluster.execute("UPDATE ddl.casts SET " + change + " WHERE k = 1"), change)
          .hasMessageMatching("(?is).*(range|cannot parse).*");
    }
    cluster.execute(
        "UPDATE ddl.casts SET price = concat(text, '.005'), list = [k + 0.5] WHERE zero IN (0, 5)",
        "UPDATE ddl.casts SET day = old, time = concat(old, ' 10:00:00'), pairs = map('a', (k, old)), small = coalesce(CAST(text AS UInt8), 7) WHERE k = 2");
    assertThat(
            cluster.rows("SELECT price, list, small, day, time, pairs FROM ddl.casts ORDER BY k"))
        .containsExactly(
            "300.01\t[2]\t0\t1970-01-01\t1970-01-01 00:00:00\t{}",
            "0.00\t[]\t7\t2024-01-01\t2024-01-01 10:00:00\t{'a':(2,'2024-01-01')}");
  }

  @Test
  void aFixedStringHasItsLengthOnClickHousesOwnEngine() throws SQLException {
    cluster.execute(
        "CREATE TABLE ddl.digests (k Int32, digest FixedString(4)) ORDER BY k",
        "INSERT INTO ddl.digests VALUES (1, 'ab')");
    String sql =
        "SELECT length(digest), length(d.digest) AS n FROM ddl.digests AS d WHERE length(digest) = 4 ORDER BY k FORMAT TSVWithNames";
    assertThat(cluster.http(1, Map.of("use_mpp_engine", "0"), sql).body())
        .isEqualTo("length(digest)\tn\n4\t4\n");
  }

  @Test
  void updatesHaveTheStandardMeaningOnEveryCopy() throws SQLException {
    cluster.execute(
        "USE ddl",
        "CREATE TABLE prices (k Int64, small UInt8, big Int64, price Decimal(5, 2), note Nullable(String)) SETTINGS distribution = 'broadcast'",
        "INSERT INTO prices VALUES (1, 250, 9223372036854775807, 1.05, NULL), (2, 1, 1, 2, 'x'), (3, 1, 1, 3, 'y')",
        "UPDATE prices SET price = price * 1.1, small = small + 5 WHERE k = 1",
        "UPDATE prices SET big = big + 1 WHERE k = 2",
        "DELETE FROM prices WHERE note <> \"x\"");
    for (String change :
        List.of(
            "small = small + 1",
            "small = -1",
            "big = big + 1",
            "price = price * 1000",
            "small = k / 0")) {
      assertThatThrownBy(() -> cluster.execute("UPDATE ddl.prices SET " + change), change)
          .hasMessageMatching("(?is).*(range|overflow|NULL).*");
    }
    for (int node = 0; node < 3; node++) {
      assertThat(
              cluster
                  .http(node, "SELECT k, small, big, price = 1.16 FROM ddl.prices ORDER BY k")
                  .body())
          .isEqualTo("1\t255\t9223372036854775807\ttrue\n2\t1\t2\tfalse\n");
    }
  }
}
