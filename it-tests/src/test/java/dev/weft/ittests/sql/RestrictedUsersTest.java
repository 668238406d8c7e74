package dev.weft.ittests.sql;

import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.workload.Workload;
import dev.weft.ittests.Attached;
import dev.weft.ittests.TestCluster;
import dev.weft.plan.trust.Login;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * TPC-H on an attached cluster, for users whose servers cannot run Weft's statements as they are.
 */
@Tag("full")
@Tag("attached-restricted")
class RestrictedUsersTest {
  @TestFactory
  Stream<DynamicNode> tpch(@TempDir Path generated) throws SQLException {
    Workload workload = Workload.tpch(0.01).storedIn(generated);
    TestCluster weft = Attached.get().weft();

    WeftLoader.load(
        workload, weft.processes().httpUrl(0), new PrintStream(OutputStream.nullOutputStream()));
    weft.execute("USE tpch", "ANALYZE TABLE orders, lineitem");
    List<DynamicNode> users = new ArrayList<>();
    for (String user : List.of("viewing", "older", "constrained")) {
      users.add(
          DynamicContainer.dynamicContainer(
              user,
              BenchmarkQueriesTest.each(
                  workload,
                  (_, database) -> SqlSession.byHttp(weft, 1, database, new Login(user, "")),
                  Switches.DEFAULTS)));
    }
    return users.stream();
  }
}
