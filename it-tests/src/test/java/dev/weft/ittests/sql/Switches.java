package dev.weft.ittests.sql;

import com.google.common.collect.ImmutableList;
import dev.weft.ittests.SharedCluster;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Settings that no answer may depend on. Between them, these use every value of each. */
enum Switches {
  DEFAULTS(),
  WORKERS_ONLY("mpp_pushdown = 'scan'"),
  SHUFFLED("mpp_join_distribution = 'shuffle'"),
  BROADCAST_IN_SMALL_BLOCKS(
      "mpp_pushdown = 'aggregate'", "mpp_join_distribution = 'broadcast'", "mpp_block_rows = 7"),
  UNFILTERED_ROW_BY_ROW(
      "mpp_pushdown = 'scan'",
      "mpp_join_distribution = 'shuffle'",
      "mpp_runtime_filters = 0",
      "mpp_block_rows = 1");

  private final ImmutableList<String> assignments;

  Switches(String... assignments) {
    this.assignments = ImmutableList.copyOf(assignments);
  }

  /** Between them, they go through every node. */
  Connection connect(String database) throws SQLException {
    Connection connection = SharedCluster.get().connect(assignments.size() % 3);
    try (Statement statement = connection.createStatement()) {
      statement.execute("USE " + database);
      for (String assignment : assignments) {
        statement.execute("SET " + assignment);
      }
    }
    return connection;
  }
}
