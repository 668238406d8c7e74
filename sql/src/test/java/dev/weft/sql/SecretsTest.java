package dev.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE t ENGINE = MySQL('h:1', 'd', 't', 'u', 'hush')",
        "CREATE TABLE t ENGINE = MySQL /* the shop */ ('h:1', 'd', 't', 'u', 'hush')",
        "CREATE DATABASE d ENGINE = `PostgreSQL` -- the shop\n('h:1', 'd', 'u', 'hush')",
        "SELECT * FROM s3Cluster('main', 'https://h/a', 'key', 'hush')",
        "BACKUP DATABASE d TO S3('https://h/a', 'key', 'hush')"
      })
  void aListedStatementEndsBeforeItsPassword(String sql) {
    assertThat(Secrets.hide(sql)).doesNotContain("hush").endsWith("[HIDDEN]");
  }

  @Test
  void aColumnOfSuchANameHidesNothing() {
    assertThat(Secrets.mayBeIn("SELECT url, count(*) FROM hits GROUP BY url -- by page")).isFalse();
  }
}
