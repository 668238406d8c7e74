package dev.weft.ittests.browse;

import static dev.weft.ittests.browse.Shop.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.Attached;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What MySQL's tools are told of an existing cluster's tables. */
class AttachedBrowsingTest {
  @Test
  void listsWhatAQueryCanRead() throws Exception {
    Attached attached = Attached.get();
    attached
        .servers()
        .runOnAll(
            "CREATE DATABASE browsed",
            """
        CREATE TABLE browsed.hits_local (day Date, site LowCardinality(String) DEFAULT 'none' COMMENT 'A host', goal Nested(id UInt8),
          twice UInt64 ALIAS 2 * length(site)) ENGINE = MergeTree ORDER BY (day, cityHash64(site))""",
            "CREATE TABLE browsed.hits AS browsed.hits_local ENGINE = Distributed(shards, browsed, hits_local, rand())",
            "CREATE VIEW browsed.days AS SELECT DISTINCT day FROM browsed.hits",
            "CREATE DICTIONARY browsed.sites (id UInt64, site String) PRIMARY KEY id SOURCE(NULL()) LAYOUT(FLAT()) LIFETIME(0)");
    try (Connection connection = attached.weft().connect(1);
        Statement statement = connection.createStatement()) {
      statement.execute("USE browsed");
      assertThatThrownBy(() -> statement.execute("CREATE TABLE made (id BIGINT PRIMARY KEY)"))
          .hasMessageContaining("A PRIMARY KEY that is unique");
      assertThatThrownBy(
              () -> statement.execute("CREATE TABLE made (note TEXT COLLATE utf8mb4_general_ci)"))
          .hasMessageContaining("The collation utf8mb4_general_ci");
      statement.execute(
          "CREATE TABLE made (id BIGINT PRIMARY KEY, note VARCHAR(9)) ENGINE = MergeTree");
      DatabaseMetaData server = connection.getMetaData();
      assertThat(lines(server.getTables("browsed", null, "%", null), "TABLE_NAME", "TABLE_TYPE"))
          .containsExactly("hits|TABLE", "made|TABLE", "sites|TABLE", "days|VIEW");
      assertThat(lines(statement.executeQuery("SHOW TABLES")))
          .containsExactly("days", "hits", "made", "sites");
      assertThat(
              lines(
                  statement.executeQuery(
                      """
              SELECT table_name, column_name, column_type, column_key, column_default, column_comment, extra
              FROM information_schema.columns WHERE table_schema = 'browsed' ORDER BY table_name, ordinal_position""")))
          .containsExactly(
              "days|day|date||NULL||",
              "hits|day|date|MUL|NULL||",
              "hits|site|text||none|A host|",
              "hits|goal.id|text||NULL||",
              "hits|twice|bigint unsigned||NULL||VIRTUAL GENERATED",
              "made|id|bigint|MUL|NULL||",
              "made|note|text||NULL||",
              "sites|id|bigint unsigned||NULL||",
              "sites|site|text||NULL||");
      for (String table : List.of("hits", "made", "sites")) {
        assertThat(lines(statement.executeQuery("SHOW CREATE TABLE " + table)).getFirst())
            .startsWith(table + "|CREATE TABLE `" + table + "` (\n  `");
      }
    }
  }
}
