package dev.weft.deploy.local;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.deploy.config.ConfigFile;
import dev.weft.deploy.config.NodeFlags;
import dev.weft.deploy.config.Sizes;
import dev.weft.deploy.output.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts the processes of a local cluster, starts those again that die, and stops the rest when it
 * stops.
 */
public final class Supervisor {
  private static final Duration MOST_STARTING = Duration.ofMinutes(5);

  /** Ctrl-C reaches the children too, and one of them may end before this process has noticed. */
  private static final Duration AFTER_SIGNALS = Duration.ofMillis(500);

  /** A process that fails to start this often in a row stays down. The pause doubles each time. */
  private static final int MOST_FAILED_STARTS = 5;

  private final Path folder;
  private final Roles roles;
  private final LocalPorts ports;
  private final MachineShares shares;
  private final boolean restarts;
  private final List<Child> masters = new ArrayList<>();
  private final List<Child> nodes = new ArrayList<>();
  private final AtomicBoolean stopping = new AtomicBoolean();

  public Supervisor(
      Path folder, LocalPorts ports, MachineShares shares, Roles roles, boolean restarts) {
    this.restarts = restarts;
    this.roles = roles;
    this.folder = folder;
    this.ports = ports;
    this.shares = shares;
  }

  /** Returns, with the status to exit with, only if the cluster fails. A signal exits with 0. */
  public int run() throws IOException {

    Runtime.getRuntime().addShutdownHook(new Thread(this::stopOnSignal, "stop"));
    try {
      List<Child> children = start();
      awaitReady(children);
      Console.ready(summary());
      children.stream()
          .map(
              child ->
                  Thread.ofPlatform()
                      .name(child.name() + "-watch")
                      .daemon()
                      .start(() -> watch(child)))
          .toList()
          .forEach(Uninterruptibles::joinUninterruptibly);
      return 1;
    } finally {
      if (!stop()) {
        // A signal ended the children, so that is no failure, and its hook ends this process.
        Uninterruptibles.awaitUninterruptibly(new CountDownLatch(1));
      }
    }
  }

  /** Returns once the process has ended for good. */
  private void watch(Child first) {
    int failedStarts = 0;
    for (Child child = first; child != null; child = restart(child)) {
      int status = child.awaitEnd();
      Uninterruptibles.sleepUninterruptibly(AFTER_SIGNALS);
      failedStarts = child.ready().state() == Future.State.SUCCESS ? 0 : failedStarts + 1;
      if (!restarts || status == 0 || failedStarts == MOST_FAILED_STARTS) {
        tell(
            child.describeEnd()
                + (failedStarts == MOST_FAILED_STARTS
                    ? ". It failed to start " + failedStarts + " times, and stays down"
                    : ""));
        return;
      }
      tell(child.describeEnd() + ". Starting it again");
      Uninterruptibles.sleepUninterruptibly(AFTER_SIGNALS.multipliedBy((1L << failedStarts) - 1));
    }
  }

  /** Gives the new process, or null if there is none. */
  private synchronized @Nullable Child restart(Child ended) {
    if (stopping.get()) {
      return null;
    }
    try {
      Child next = ended.again();
      Collections.replaceAll(masters, ended, next);
      Collections.replaceAll(nodes, ended, next);
      var _ = next.ready().thenRun(() -> tell(next.name() + " is back"));
      return next;
    } catch (IOException failure) {
      Console.error(failure);
      return null;
    }
  }

  private synchronized List<Child> start() throws IOException {
    List<String> zooKeepers = startMasters();
    List<String> flags = NodeFlags.of(shares.nodeHeap(), shares.threads(), folder);
    for (int node = 0; node < roles.nodes().size(); node++) {
      String configuration =
          """
          port: 0
          zookeeper: %s
          http_port: %d
          tcp_port: %d
          mysql_port: %d
          threads: %d
          memory: %s
          heap: %s
          """
              .formatted(
                  String.join(",", zooKeepers),
                  ports.http(node),
                  ports.tcp(node),
                  ports.mysql(node),
                  shares.threads(),
                  Sizes.format(shares.nodeMemory()),
                  Sizes.format(shares.nodeHeap()));
      nodes.add(
          Child.start(
              folder, "node", "node-" + node, configuration + roles.nodes().get(node), flags));
    }
    return Stream.concat(masters.stream(), nodes.stream()).toList();
  }

  /** Starts the masters, and returns the addresses of their ZooKeeper servers. */
  private List<String> startMasters() throws IOException {
    List<List<Integer>> own = Lists.partition(LocalPorts.anyFree(3 * shares.masters()), 3);
    String ensemble =
        own.size() == 1
            ? ""
            : Roles.line(
                "masters",
                own.stream()
                    .map(three -> ConfigFile.LOOPBACK + ":" + Joiner.on(':').join(three))
                    .collect(Collectors.joining(",")));
    for (int master = 0; master < own.size(); master++) {
      masters.add(
          Child.start(
              folder,
              "master",
              own.size() == 1 ? "master" : "master-" + master,
              "port: 0\nhttp_port: "
                  + ports.masterHttp(master)
                  + "\nzookeeper_port: "
                  + own.get(master).getFirst()
                  + "\n"
                  + ensemble
                  + roles.master(),
              shares.masterFlags()));
    }
    return own.stream().map(three -> ConfigFile.LOOPBACK + ":" + three.getFirst()).toList();
  }

  private static void awaitReady(List<Child> children) {
    CompletableFuture<Void> all =
        CompletableFuture.allOf(
            children.stream().map(Child::ready).toArray(CompletableFuture<?>[]::new));
    for (Child child : children) {
      var _ = child.ready().exceptionally(failure -> failNow(all, failure));
    }
    try {
      Uninterruptibles.getUninterruptibly(all, MOST_STARTING);
    } catch (ExecutionException failure) {
      throw WeftException.from(failure);
    } catch (TimeoutException late) {
      throw new WeftException(
          ErrorCode.TIMEOUT_EXCEEDED, "The cluster did not start in time; see its logs", late);
    }
  }

  private static @Nullable Void failNow(CompletableFuture<Void> all, Throwable failure) {
    all.completeExceptionally(failure);
    return null;
  }

  private String summary() {
    String host = ConfigFile.LOOPBACK;
    return "%1$s; HTTP at %8$s://%2$s:%3$d, console at %8$s://%2$s:%3$d/console, MySQL at %2$s:%4$d, TCP at %2$s:%5$d, %6$s; data and logs in %7$s"
        .formatted(
            roles.description(),
            host,
            ports.http(0),
            ports.mysql(0),
            ports.tcp(0),
            roles.users(),
            folder,
            roles.nodes().getFirst().lines().anyMatch(line -> line.startsWith("tls_certificate:"))
                ? "https"
                : "http");
  }

  private void tell(String news) {
    if (!stopping.get()) {
      Console.error(news);
    }
  }

  private void stopOnSignal() {
    if (stop()) {
      Runtime.getRuntime().halt(0);
    }
  }

  /**
   * Whether this call was the one that stopped the cluster. Nodes go first, while ZooKeeper is up.
   */
  private synchronized boolean stop() {
    if (stopping.getAndSet(true)) {
      return false;
    }
    Child.stop(nodes);
    Child.stop(masters);
    return true;
  }
}
