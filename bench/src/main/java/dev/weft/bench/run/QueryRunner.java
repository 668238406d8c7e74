package dev.weft.bench.run;

import dev.weft.bench.oracle.Answer;
import java.sql.SQLException;
import java.time.Duration;

/** Runs a query on one system, and fetches every row. */
interface QueryRunner {
  Duration TIMEOUT = Duration.ofMinutes(2);

  Answer run(String sql) throws SQLException;
}
