package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.servers.ObjectServer;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster whose processes a test harms, and brings back. */
final class Fleet implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Pattern SOCKET = Pattern.compile("socket:\\[(\\d+)]");

  /**
   * A change waits for the table's earlier ones, and each of its steps may wait for a takeover or a
   * move.
   */
  private static final Pattern CHANGE = Pattern.compile("ALTER|DELETE|UPDATE");

  /** A status of 0 stands for a connection that failed. */
  record Answer(int status, String text) {
    boolean isGood() {
      return status == 200;
    }
  }

  final TestCluster cluster;
  private final Path folder;
  private final Map<String, String> environment;
  private final Map<String, Command> revived = new ConcurrentHashMap<>();
  private final Set<String> frozen = ConcurrentHashMap.newKeySet();

  Fleet(LocalCluster processes) {
    this(processes, Map.of());
  }

  private Fleet(LocalCluster processes, Map<String, String> environment) {
    this.environment = environment;
    cluster = new TestCluster(processes);
    folder = processes.folder();
  }

  static Fleet embedded(Path folder, String... options) {
    return embedded(folder, 3, Map.of(), Stream.of(options));
  }

  static Fleet onStore(Path folder, int nodes, String url, String... options) {
    return embedded(
        folder,
        nodes,
        ObjectServer.ENVIRONMENT,
        Stream.concat(Stream.of("--storage", url), Stream.of(options)));
  }

  static Fleet embedded(
      Path folder, int nodes, Map<String, String> environment, Stream<String> options) {
    return new Fleet(
        LocalCluster.start(
            folder,
            nodes,
            environment,
            Stream.concat(Stream.of("--node-heap", "512m", "--threads", "2"), options)
                .toArray(String[]::new)),
        environment);
  }

  /** Starts a node that is new to the cluster, configured like the first. */
  void add(int node) throws Exception {
    LocalCluster ports = cluster.processes();
    Files.writeString(
        folder.resolve("node-" + node + ".yaml"),
        Files.readString(folder.resolve("node-0.yaml"))
            .replace("node-0", "node-" + node)
            .replace("http_port: " + ports.httpPort(0), "http_port: " + ports.httpPort(node))
            .replace("tcp_port: " + ports.tcpPort(0), "tcp_port: " + ports.tcpPort(node))
            .replace("mysql_port: " + ports.mysqlPort(0), "mysql_port: " + ports.mysqlPort(node)));
    revive("node-" + node);
  }

  void stop(String name) throws Exception {
    long pid = pid(name);
    Command.signal("TERM", pid);
    Eventually.until(name + " has stopped", () -> !Command.running(pid));
  }

  Path folder() {
    return folder;
  }

  long pid(String name) {
    Command command = revived.get(name);
    return command == null ? cluster.processes().pid(name) : command.pid();
  }

  void kill(String name) throws Exception {
    long pid = pid(name);
    Command.signal("KILL", pid);
    Eventually.until(
        name + " has ended",
        () ->
            !Command.running(pid)
                && !Files.exists(Path.of("/proc/" + pid + "/task/" + pid + "/fd/0")));
    frozen.remove(name);
  }

  void revive(String name) throws Exception {
    start(name).awaitReady();
  }

  /** Starts a process that must refuse to, and gives all that it says. */
  String refusal(String name) throws Exception {
    Command command = start(name);
    assertThat(command.status()).isNotZero();
    return String.join("\n", command.lines());
  }

  private Command start(String name) throws IOException {
    Command command =
        new Command(
            folder,
            ImmutableMap.<String, String>builder()
                .putAll(environment)
                .put("JDK_JAVA_OPTIONS", "-Xmx512m -XX:TieredStopAtLevel=1")
                .buildOrThrow(),
            name.replaceFirst("-.*", ""),
            "--stop-with-input",
            "--config",
            folder.resolve(name + ".yaml").toString());
    revived.put(name, command);
    return command;
  }

  void freeze(String name) throws Exception {
    frozen.add(name);
    SystemCalls.freeze(pid(name), true);
  }

  void thaw(String name) throws Exception {
    SystemCalls.freeze(pid(name), false);
    frozen.remove(name);
  }

  /**
   * Shuts down every TCP connection that a process has, and gives how many. It takes the right to
   * debug that process.
   */
  int cut(String name) throws IOException {
    long pid = pid(name);
    Set<String> connected = new HashSet<>();
    for (String table : List.of("tcp", "tcp6")) {
      Path path = Path.of("/proc/" + pid + "/net/" + table);
      for (String line : Files.exists(path) ? Files.readAllLines(path) : List.<String>of()) {
        List<String> fields = Splitter.on(' ').omitEmptyStrings().splitToList(line);
        if (fields.get(3).equals("01")) {
          connected.add(fields.get(9));
        }
      }
    }
    int count = 0;
    for (File descriptor : new File("/proc/" + pid + "/fd").listFiles()) {
      try {
        Matcher socket = SOCKET.matcher(Files.readSymbolicLink(descriptor.toPath()).toString());
        if (socket.matches()
            && connected.contains(socket.group(1))
            && SystemCalls.shutDown(pid, Integer.parseInt(descriptor.getName()))) {
          count++;
        }
      } catch (NoSuchFileException _) {
        // It has been closed meanwhile.
      }
    }
    return count;
  }

  String leader() throws Exception {
    try (ZooKeeperCluster view = view()) {
      return view.leader().orElseThrow().name();
    }
  }

  ZooKeeperCluster view() throws IOException {
    return cluster.processes().view();
  }

  /**
   * On the stages, in the dialect {@code standard}. No answer within a minute, or for a change
   * within three, is a hang and fails the test.
   */
  Answer ask(int node, String sql) {
    return ask(node, "use_mpp_engine=1&sql_dialect=standard", sql);
  }

  Answer ask(int node, String parameters, String sql) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(cluster.processes().httpUrl(node) + "/?" + parameters))
            .POST(HttpRequest.BodyPublishers.ofString(sql))
            .build();
    try {
      HttpResponse<String> response =
          HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString())
              .get(CHANGE.matcher(sql).lookingAt() ? 3 : 1, TimeUnit.MINUTES);
      return new Answer(response.statusCode(), response.body().strip());
    } catch (ExecutionException broken) {
      return new Answer(0, broken.getCause().toString());
    } catch (TimeoutException | InterruptedException hang) {
      throw new AssertionError("node-" + node + " hangs on " + sql, hang);
    }
  }

  /** The answer, which must not be an error. */
  String run(int node, String sql) {
    Answer answer = ask(node, sql);
    assertThat(answer.status()).as("%s: %s", sql, answer.text()).isEqualTo(200);
    return answer.text();
  }

  /** A figure of {@code /proc/PID/status}, such as {@code Threads}. */
  long status(String name, String key) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + pid(name) + "/status")).stream()
        .filter(line -> line.startsWith(key + ":"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }

  /** What any process has logged as a bug. */
  List<String> internalErrors() throws IOException {
    List<String> lines = new ArrayList<>();
    try (var logs = Files.newDirectoryStream(folder, "{*.log,output*.txt}")) {
      for (Path log : logs) {
        List<String> all = Files.readAllLines(log, StandardCharsets.ISO_8859_1);
        IntStream.range(0, all.size())
            .filter(
                index ->
                    all.get(index).contains("Internal error")
                        || all.get(index).contains("Exception in thread"))
            .forEach(
                index ->
                    lines.add(
                        String.join("\n", all.subList(index, Math.min(all.size(), index + 12)))));
      }
    }
    return lines;
  }

  @Override
  public void close() throws Exception {
    for (String name : frozen) {
      thaw(name);
    }
    revived.values().forEach(Command::close);
    cluster.close();
  }
}
