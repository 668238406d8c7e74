package dev.weft.ittests.sql;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Settings that no answer may depend on. Between them, these use every value of each. */
public enum Switches {
  DEFAULTS(),
  WORKERS_ONLY("mpp_pushdown = 'scan'", "mpp_rows_per_slot = 1"),
  SHUFFLED("mpp_join_distribution = 'shuffle'", "mpp_tree_fan_in = 2"),
  BROADCAST_IN_SMALL_BLOCKS(
      "mpp_pushdown = 'aggregate'", "mpp_join_distribution = 'broadcast'", "mpp_block_rows = 7"),
  SPILLED("mpp_pushdown = 'scan'", "mpp_force_spill = 1", "mpp_rows_per_slot = 1"),
  UNFILTERED_ROW_BY_ROW(
      "mpp_pushdown = 'scan'",
      "mpp_join_distribution = 'shuffle'",
      "mpp_runtime_filters = 0",
      "mpp_block_rows = 1",
      "mpp_rows_per_slot = 1",
      "mpp_tree_fan_in = 2");

  private final ImmutableList<String> assignments;

  Switches(String... assignments) {
    this.assignments = ImmutableList.copyOf(assignments);
  }

  /** By name, as the HTTP port takes them. */
  public Map<String, String> settings() {
    return assignments.stream()
        .map(assignment -> Splitter.on(" = ").splitToList(assignment.replace("'", "")))
        .collect(Collectors.toMap(List::getFirst, List::getLast));
  }

  /** Opens a session under some switches. */
  @FunctionalInterface
  interface Opener {
    SqlSession open(Switches switches, String database) throws SQLException;
  }

  SqlSession embedded(String database) throws SQLException {
    return using(SharedCluster.get().connect(node()), database);
  }

  SqlSession inOneProcess(SharedEngineCluster cluster, String database) throws SQLException {
    return using(cluster.connect(node()), database);
  }

  private SqlSession using(Connection connection, String database) throws SQLException {
    SqlSession session = SqlSession.byMySql(connection);
    session.execute("USE " + database);
    return set(session);
  }

  SqlSession attached(TestCluster cluster, String database) throws SQLException {
    return set(SqlSession.byHttp(cluster, node(), database));
  }

  /** Between them, they go through every node. */
  private int node() {
    return name().length() % 3;
  }

  private SqlSession set(SqlSession session) throws SQLException {
    for (String assignment : assignments) {
      session.execute("SET " + assignment);
    }
    return session;
  }
}
