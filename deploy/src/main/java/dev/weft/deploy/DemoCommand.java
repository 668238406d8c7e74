package dev.weft.deploy;

import com.google.common.base.Strings;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.oracle.Answer;
import dev.weft.bench.run.WeftClient;
import dev.weft.bench.workload.Workload;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Start three nodes in a temporary folder, load TPC-H and run its Q21.")
final class DemoCommand implements Callable<Integer> {
  private static final int NODES = 3;
  private static final double SCALE = 0.05;
  private static final int SHOWN_ROWS = 10;

  @Option(names = "--exit", description = "Stop after the query, instead of waiting for Ctrl-C.")
  private boolean exit;

  @Option(
      names = "--port-offset",
      paramLabel = "K",
      description = "Node i listens on 8123 (HTTP) and 9004 (MySQL), each plus K + 10 i.")
  private int portOffset;

  @Override
  public Integer call() throws IOException, InterruptedException {
    System.out.println("Starting a master and " + NODES + " nodes");
    try (Workspace workspace = new Workspace(null);
        LocalCluster cluster =
            LocalCluster.startAt(workspace.folder(), NODES, portOffset, "--restart")) {
      Workload tpch = Workload.tpch(SCALE);
      System.out.println("Loading TPC-H at scale " + SCALE);
      WeftLoader.load(tpch, cluster.httpUrl(0), System.out);
      showQuery(cluster, tpch);
      showHowToConnect(cluster);
      if (exit) {
        return ExitCode.OK;
      }
      System.out.println("Ctrl-C stops the cluster and deletes its data.");
      return cluster.process().waitFor();
    }
  }

  private static void showQuery(LocalCluster cluster, Workload tpch) {
    String sql = tpch.query("21").sql();
    try (Connection connection = WeftClient.connect(cluster.mysqlPort(0), tpch.name())) {
      System.out.println(
          "\nQ21 joins six tables, to find the suppliers who kept orders waiting:\n");
      Answer answer = Answer.of(connection, sql);
      for (List<@Nullable Object> row : answer.rows().stream().limit(SHOWN_ROWS).toList()) {
        System.out.println(
            "  " + row.getFirst() + Strings.padStart(String.valueOf(row.getLast()), 6, ' '));
      }
      System.out.println("  (" + answer.rows().size() + " rows in all)");
      System.out.println("\nIts stages, from EXPLAIN:\n");
      Answer.of(connection, "EXPLAIN " + sql)
          .rows()
          .forEach(row -> System.out.println("  " + row.getFirst()));
    } catch (SQLException failure) {
      throw new WeftException(
          ErrorCode.ENGINE_ERROR, "Q21 failed: " + failure.getMessage(), failure);
    }
  }

  private void showHowToConnect(LocalCluster cluster) {
    System.out.printf(
        "%n%1$s%n%n  %4$s/console in a browser%n  weft sql --url %4$s --database tpch%n"
            + "  mariadb --host %2$s --port %3$s --user default tpch%n"
            + "  curl '%4$s/' --data 'SELECT count(*) FROM tpch.lineitem'%n%n",
        exit ? "Without --exit the cluster stays up, and you can connect:" : "Connect to any node:",
        LocalCluster.HOST,
        cluster.mysqlPort(0),
        cluster.httpUrl(0));
  }
}
