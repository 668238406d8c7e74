package dev.weft.ittests.sql;

import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.workload.Workload;
import dev.weft.ckbridge.server.RigLayout;
import dev.weft.ittests.Attached;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** TPC-H and the SQL files on an attached cluster, through ClickHouse's Java client. */
@Tag("full")
class AttachedSqlTest {
  private static Attached withoutReplica;

  private static SqlSession whole(Switches switches, String database) throws SQLException {
    return switches.attached(Attached.get().weft(), database);
  }

  @TestFactory
  Stream<DynamicTest> files() throws IOException {
    return SqlFilesTest.each(AttachedSqlTest::whole, Switches.DEFAULTS, Switches.WORKERS_ONLY);
  }

  /** The plain tables of this cluster take an insert on one replica, as Replicated ones do. */
  @TestFactory
  Stream<DynamicTest> filesWithOneReplicaStopped() throws IOException {
    withoutReplica = Attached.start(RigLayout.ONE_WRITE_CLUSTER);
    withoutReplica.servers().stop(0);
    return SqlFilesTest.each(
        (switches, database) -> switches.attached(withoutReplica.weft(), database),
        Switches.DEFAULTS);
  }

  @TestFactory
  Stream<DynamicTest> tpch(@TempDir Path generated) throws SQLException {
    Workload workload = Workload.tpch(0.01).storedIn(generated);
    Attached attached = Attached.get();
    WeftLoader.load(
        workload,
        attached.weft().processes().httpUrl(0),
        new PrintStream(OutputStream.nullOutputStream()));
    List<DynamicTest> queries =
        BenchmarkQueriesTest.each(workload, AttachedSqlTest::whole, Switches.DEFAULTS).toList();
    DynamicTest analyze =
        DynamicTest.dynamicTest(
            "check the keys",
            () ->
                attached
                    .weft()
                    .execute(
                        "USE tpch",
                        "ANALYZE TABLE customer, orders, lineitem, part, partsupp, supplier"));
    DynamicTest stop = DynamicTest.dynamicTest("stop a replica", () -> attached.servers().stop(0));
    return Stream.of(queries, List.of(analyze), queries, List.of(stop), queries)
        .flatMap(List::stream)
        .onClose(() -> attached.servers().restart(0));
  }

  @AfterAll
  static void stop() {
    if (withoutReplica != null) {
      withoutReplica.close();
    }
  }
}
