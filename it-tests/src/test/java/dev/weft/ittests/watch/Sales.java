package dev.weft.ittests.watch;

import dev.weft.ittests.Attached;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Set;

/** Tables for the tests that watch queries, made once on each shared cluster. */
final class Sales {
  static final int ROWS = 300_000;

  /** It shuffles one side, since only the other is distributed by the key. */
  static final String JOIN =
      "SELECT count(*) FROM watched.sales a JOIN watched.sales b ON a.id = b.previous";

  static final String ENDLESS =
      "SELECT count(*) FROM watched.sales a JOIN watched.sales b ON a.shop = b.shop JOIN watched.sales c ON b.shop = c.shop"
          + " WHERE a.id + b.id < c.id + c.previous SETTINGS mpp_pushdown = 'scan'";

  private static final Set<Deployment> LOADED = EnumSet.noneOf(Deployment.class);

  private Sales() {}

  static synchronized TestCluster cluster() throws SQLException {
    TestCluster cluster = SharedCluster.get();
    if (LOADED.add(Deployment.EMBEDDED)) {
      load(cluster);
      cluster.execute(
          "CREATE USER watcher IDENTIFIED BY 'sésame ouvre'",
          "GRANT SELECT ON watched.shops TO watcher",
          "CREATE USER leaver IDENTIFIED BY 'bye'",
          "GRANT ALL ON watched.* TO leaver");
    }
    return cluster;
  }

  /** The servers have the same two users. */
  static synchronized TestCluster attached() throws SQLException {
    TestCluster cluster = Attached.get().weft();
    if (LOADED.add(Deployment.ATTACHED)) {
      load(cluster);
    }
    return cluster;
  }

  static void load(TestCluster cluster) throws SQLException {
    cluster.execute(
        "CREATE DATABASE watched",
        "CREATE TABLE watched.sales (id Int64, previous Int64, shop Int32) ENGINE = MergeTree ORDER BY id",
        "CREATE TABLE watched.shops (shop Int32, town String) ENGINE = MergeTree ORDER BY shop",
        "INSERT INTO watched.shops VALUES (0, 'Bergen'), (1, 'Porto'), (7, 'Turku')",
        "SET use_mpp_engine = 0",
        "INSERT INTO watched.sales SELECT number, number - 1, number % 5 FROM numbers("
            + ROWS
            + ")",
        "SET use_mpp_engine = 1",
        "ANALYZE TABLE watched.sales");
  }
}
