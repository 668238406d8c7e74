package dev.weft.ittests.watch;

import dev.weft.ittests.Attached;
import dev.weft.ittests.TestCluster;
import java.sql.SQLException;

/** The shared clusters, with the tables of {@link Sales}. */
enum Deployment {
  EMBEDDED,
  ATTACHED;

  TestCluster cluster() throws SQLException {
    return this == EMBEDDED ? Sales.cluster() : Sales.attached();
  }

  /**
   * Runs statements as another client of the tables would: when attached, on the servers
   * themselves.
   */
  void runElsewhere(String... statements) throws SQLException {
    if (this == EMBEDDED) {
      cluster().execute(statements);
    } else {
      Attached.get().servers().runOnAll(statements);
    }
  }
}
