package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.oracle.Answer;
import dev.weft.bench.workload.Workload;
import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.Attached;
import dev.weft.ittests.Eventually;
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

/** TPC-H and the SQL files on an attached cluster, through the HTTP port. */
@Tag("full")
@Tag("attached-sql")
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
    withoutReplica = Attached.start(TestClusterLayout.ONE_WRITE_CLUSTER);
    withoutReplica.servers().stop(0);
    return SqlFilesTest.each(
        (switches, database) -> withCopies(switches.attached(withoutReplica.weft(), database)),
        Switches.DEFAULTS);
  }

  /**
   * A broadcast table takes rows only while every server is up, so the replica returns for that.
   */
  private static SqlSession withCopies(SqlSession session) {
    return new SqlSession() {
      @Override
      public void execute(String sql) {
        if (!runs(sql)) {
          withoutReplica.servers().restart(0);
          assertThatCode(() -> Eventually.until("the replica has caught up", () -> runs(sql)))
              .doesNotThrowAnyException();
          withoutReplica.servers().stop(0);
        }
      }

      private boolean runs(String sql) {
        Throwable failure = catchThrowable(() -> session.execute(sql));
        if (failure != null) {
          assertThat(failure).hasMessageContainingAll("keeps a copy", "No row was written");
        }
        return failure == null;
      }

      @Override
      public Answer answer(String sql) throws SQLException {
        return session.answer(sql);
      }

      @Override
      public List<String> expected(SqlFile.Block block) {
        return session.expected(block);
      }

      @Override
      public void close() throws SQLException {
        session.close();
      }
    };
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
