package dev.weft.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.trust.Trust;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A running {@code weft local} or {@code weft attach}. It stops when it is closed, or when this
 * process ends in any way. A process that dies stays down, unless the options have {@code
 * --restart}.
 */
public final class LocalCluster implements AutoCloseable {
  public static final String HOST = "127.0.0.1";
  private static final int HTTP_PORT = 8123;
  private static final int TCP_PORT = 9000;
  private static final int MYSQL_PORT = 9004;

  /** Each node's ports are this much higher than those of the node before. */
  public static final int NODE_STEP = 10;

  /** Keeps the ports below those that the system hands out to outgoing connections. */
  private static final int MOST_OFFSET = 23_000;

  private static final int LEAST_OFFSET = 2_000;
  private static final int OFFSET_TRIES = 100;
  private static final Duration MOST_STOPPING = Duration.ofMinutes(1);

  private final Path folder;
  private final int nodes;
  private final int portOffset;
  private final List<String> options;
  private final Map<String, String> environment;
  private final Process process;
  private final List<String> output = new CopyOnWriteArrayList<>();

  private LocalCluster(
      Path folder,
      int nodes,
      int portOffset,
      List<String> options,
      Map<String, String> environment) {
    this.environment = environment;
    this.folder = folder;
    this.nodes = nodes;
    this.portOffset = portOffset;
    this.options = options;
    List<String> arguments = new ArrayList<>(options);
    if (!options.contains("--restart")) {
      arguments.add("--no-restart");
    }
    arguments.addAll(
        List.of("--stop-with-input", "--dir", folder.toString(), "--port-offset", "" + portOffset));
    try {
      ProcessBuilder builder =
          new ProcessBuilder(WeftProcess.command(WeftProcess.LIGHT_FLAGS, arguments));
      builder.environment().putAll(environment);
      process = builder.redirectErrorStream(true).start();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Starts on free ports, and returns once the cluster is ready. The options go to the command. */
  public static LocalCluster start(Path folder, int nodes, String... options) {
    return startAt(folder, nodes, freePortOffset(nodes), options);
  }

  /** The same, with more variables in the command's environment. */
  public static LocalCluster start(
      Path folder, int nodes, Map<String, String> environment, String... options) {
    return startAt(folder, nodes, freePortOffset(nodes), environment, options);
  }

  public static LocalCluster startAt(Path folder, int nodes, int portOffset, String... options) {
    return startAt(folder, nodes, portOffset, Map.of(), options);
  }

  private static LocalCluster startAt(
      Path folder, int nodes, int portOffset, Map<String, String> environment, String... options) {
    return new LocalCluster(
            folder,
            nodes,
            portOffset,
            Stream.concat(Stream.of("local", "--nodes", "" + nodes), Stream.of(options)).toList(),
            environment)
        .awaitReady();
  }

  /** Starts a node for each of a cluster's shards. */
  public static LocalCluster attach(
      Path folder, URI server, String cluster, int shards, String... options) {
    return attach(
        folder,
        shards,
        Stream.concat(Stream.of(server.toString(), "--cluster", cluster), Stream.of(options))
            .toList());
  }

  /** The same, given the arguments of {@code weft attach}. */
  public static LocalCluster attach(Path folder, int shards, List<String> arguments) {
    return new LocalCluster(
            folder,
            shards,
            freePortOffset(shards),
            Stream.concat(Stream.of("attach"), arguments.stream()).toList(),
            Map.of())
        .awaitReady();
  }

  /** An offset at which the ports of so many nodes are free now. */
  public static int freePortOffset(int nodes) {
    return ThreadLocalRandom.current()
        .ints(OFFSET_TRIES, LEAST_OFFSET, MOST_OFFSET)
        .filter(offset -> portsFree(offset, nodes))
        .findFirst()
        .orElseThrow(() -> new WeftException(ErrorCode.NETWORK_ERROR, "No free ports were found"));
  }

  public static boolean portsFree(int portOffset, int nodes) {
    return IntStream.range(0, nodes)
        .map(node -> portOffset + NODE_STEP * node)
        .allMatch(
            offset ->
                free(HTTP_PORT + offset) && free(TCP_PORT + offset) && free(MYSQL_PORT + offset));
  }

  /** Stops this cluster, and starts another on the same folder and ports. */
  public LocalCluster reopen() {
    close();
    return new LocalCluster(folder, nodes, portOffset, options, environment).awaitReady();
  }

  public Path folder() {
    return folder;
  }

  public int nodes() {
    return nodes;
  }

  public int portOffset() {
    return portOffset;
  }

  public int httpPort(int node) {
    return HTTP_PORT + portOffset + NODE_STEP * node;
  }

  public int tcpPort(int node) {
    return TCP_PORT + portOffset + NODE_STEP * node;
  }

  public int mysqlPort(int node) {
    return MYSQL_PORT + portOffset + NODE_STEP * node;
  }

  /** A master's HTTP port, which its log names. */
  public URI masterUrl(String name) throws IOException {
    List<MatchResult> starts =
        Pattern.compile("Started .*HTTP port (\\d+)")
            .matcher(Files.readString(folder.resolve(name + ".log")))
            .results()
            .toList();
    return URI.create("http://" + HOST + ":" + starts.getLast().group(1));
  }

  public URI httpUrl(int node) {
    return URI.create("http://" + HOST + ":" + httpPort(node));
  }

  public String jdbcUrl(int node) {
    return "jdbc:mysql://" + HOST + ":" + mysqlPort(node) + "/?user=default";
  }

  /** The process id of {@code master}, or of {@code node-0} and the like. */
  public long pid(String name) {
    try {
      return Long.parseLong(Files.readString(folder.resolve(name + ".pid")).strip());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** What lets another process speak to the cluster's. */
  public Trust trust() throws IOException {
    return Trust.read(folder.resolve(Trust.FILE), null);
  }

  /** Where nodes reach the master. */
  public NodeAddress master() throws IOException {
    try (ZooKeeperCluster view = view()) {
      return view.liveMasters().getFirst();
    }
  }

  /** The catalog and the leases. The caller closes it. */
  public ZooKeeperCluster view() throws IOException {
    String key = "zookeeper: ";
    String zooKeeper =
        Files.readAllLines(folder.resolve("node-0.yaml")).stream()
            .filter(line -> line.startsWith(key))
            .findFirst()
            .orElseThrow()
            .substring(key.length());
    return ZooKeeperCluster.connect(zooKeeper, trust());
  }

  /** The {@code weft local} process itself. */
  public Process process() {
    return process;
  }

  /** The lines that it has printed so far. */
  public List<String> output() {
    return List.copyOf(output);
  }

  /** Returns once every process has ended. The folder stays. */
  @Override
  public void close() {
    process.toHandle().destroy();
    process.onExit().completeOnTimeout(process, MOST_STOPPING.toSeconds(), TimeUnit.SECONDS).join();
    process.destroyForcibly();
  }

  private LocalCluster awaitReady() {
    CompletableFuture<Boolean> ready = new CompletableFuture<>();
    Thread.ofPlatform().name("weft-local-output").daemon().start(() -> readOutput(ready));
    if (!ready.join()) {
      close();
      String reason = String.join(" ", output).replaceFirst("^weft: ", "");
      throw new WeftException(
          ErrorCode.NETWORK_ERROR, reason.isEmpty() ? "The cluster was stopped" : reason);
    }
    return this;
  }

  private void readOutput(CompletableFuture<Boolean> ready) {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        output.add(line);
        if (line.startsWith("ready")) {
          ready.complete(true);
        }
      }
    } catch (IOException failure) {
      output.add("Cannot read its output: " + failure.getMessage());
    } finally {
      ready.complete(false);
    }
  }

  private static boolean free(int port) {
    try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.ofLiteral(HOST))) {
      return true;
    } catch (IOException _) {
      return false;
    }
  }
}
