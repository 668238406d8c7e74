package dev.weft.ittests.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A node with a small heap. It ends if that runs out, and reports each buffer that it loses. */
final class Target implements AutoCloseable {
  static final List<String> STRICT =
      List.of("-XX:+ExitOnOutOfMemoryError", "-Dio.netty.leakDetection.level=paranoid");

  private static final String NODE = "node-0";
  private static final int CLIENTS = 8;

  /** After it, the server is taken to wait for bytes that a damaged length has promised. */
  private static final Duration QUIET = Duration.ofMillis(400);

  private static final Duration HANG = Duration.ofSeconds(30);

  /** What lives as long as a connection or a statement. */
  private static final Pattern WATCHED =
      Pattern.compile(
          "(\\d+) +\\d+ +\\S+\\.(NioSocketChannel|ClientConnection|Execution|Prepared|Peer|RunningQuery)\\s");

  final TestCluster cluster;
  private final Map<String, Integer> atRest;
  private int logRead;

  Target(Path folder) throws Exception {
    cluster =
        new TestCluster(
            LocalCluster.start(
                folder,
                1,
                Map.of("WEFT_JAVA_OPTIONS", String.join(" ", STRICT)),
                "--node-heap",
                "160m",
                "--threads",
                "2"));
    try {
      cluster.execute(
          "CREATE DATABASE fuzz",
          "CREATE TABLE fuzz.pairs (n Int64, s String) ENGINE = MergeTree ORDER BY n SETTINGS buckets = 1",
          "INSERT INTO fuzz.pairs VALUES (1, 'one'), (2, 'two')",
          Samples.FIELDS.stream()
              .map(field -> field.name() + " " + field.type().sql())
              .collect(
                  Collectors.joining(
                      ", ",
                      "CREATE TABLE fuzz.sink (",
                      ") ENGINE = MergeTree ORDER BY tuple() SETTINGS buckets = 1")));
      cluster.rows("SELECT * FROM fuzz.pairs");
      atRest = liveObjects();
    } catch (Exception failure) {
      close();
      throw failure;
    }
  }

  static Socket connect(int port) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout((int) HANG.toMillis());
    return socket;
  }

  /** Sends bytes, and reads up to some words or to the end of the connection. */
  static String ask(int port, byte[] bytes, String lastWords) throws IOException {
    try (Socket socket = connect(port)) {
      return talk(socket, bytes, lastWords);
    }
  }

  /** Opens a connection for each seed. Once its bytes have ended, the server must end it too. */
  static void fuzz(
      Callable<Socket> connector,
      long first,
      int count,
      Function<Mutator, byte[]> traffic,
      String lastWords)
      throws Exception {
    try (ExecutorService clients = Executors.newFixedThreadPool(CLIENTS)) {
      List<Future<Integer>> outcomes = new ArrayList<>();
      for (long seed = first; seed < first + count; seed++) {
        Mutator mutator = new Mutator(seed);
        outcomes.add(clients.submit(() -> attempt(connector, traffic.apply(mutator), lastWords)));
      }
      for (int index = 0; index < count; index++) {
        assertThat(outcomes.get(index))
            .as("the seed %d", first + index)
            .succeedsWithin(HANG.multipliedBy(2));
      }
    }
  }

  private static int attempt(Callable<Socket> connector, byte[] bytes, String lastWords)
      throws Exception {
    try (Socket socket = connector.call()) {
      try {
        socket.setSoTimeout((int) QUIET.toMillis());
        talk(socket, bytes, lastWords);
      } catch (SocketTimeoutException _) {
        // The end of the bytes tells it that no more will come.
      }
      try {
        socket.setSoTimeout((int) HANG.toMillis());
        socket.shutdownOutput();
        return socket.getInputStream().readAllBytes().length;
      } catch (SocketException _) {
        return 0;
      }
    }
  }

  static String talk(Socket socket, byte[] bytes, String lastWords) throws IOException {
    StringBuilder answer = new StringBuilder();
    try {
      socket.getOutputStream().write(bytes);
      byte[] piece = new byte[1 << 16];
      for (int count = 0;
          count >= 0 && answer.indexOf(lastWords) < 0;
          count = socket.getInputStream().read(piece)) {
        answer.append(new String(piece, 0, count, ISO_8859_1));
      }
    } catch (SocketException _) {
      // A server that closes on unread bytes resets the connection.
    }
    return answer.toString();
  }

  /**
   * Checks that the node serves, and keeps nothing of its clients. Gives what it has logged since
   * the last check.
   */
  String checkHealth() throws Exception {
    assertThat(ProcessHandle.of(pid()).flatMap(process -> process.info().command()))
        .as(this::log)
        .isPresent();
    Eventually.until(
        "the node lets go of its clients",
        () ->
            liveObjects().entrySet().stream()
                .allMatch(live -> live.getValue() <= atRest.getOrDefault(live.getKey(), 0)));
    Eventually.until(
        "no thread serves a client",
        () -> !diagnose("Thread.print").contains("at dev.weft.initiator."));
    // Netty reports the buffers that the collector has found when it next allocates one.
    assertThat(cluster.rows("SELECT s FROM fuzz.pairs ORDER BY n")).containsExactly("one", "two");
    String log = log();
    String recent = log.substring(logRead);
    logRead = log.length();
    assertThat(recent).doesNotContain("LEAK", "OutOfMemoryError", "Exception in thread");
    return recent;
  }

  /** After a full collection. */
  private Map<String, Integer> liveObjects() throws IOException, InterruptedException {
    return WATCHED
        .matcher(diagnose("GC.class_histogram"))
        .results()
        .collect(
            Collectors.toMap(
                found -> found.group(2), found -> Integer.valueOf(found.group(1)), Integer::sum));
  }

  private String diagnose(String command) throws IOException, InterruptedException {
    Clients.Outcome outcome =
        Clients.run(
            new byte[0],
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                Long.toString(pid()),
                command));
    assertThat(outcome.status()).as(outcome.output()).isZero();
    return outcome.output();
  }

  private long pid() {
    return cluster.processes().pid(NODE);
  }

  private String log() {
    try {
      return Files.readString(cluster.processes().folder().resolve(NODE + ".log"), ISO_8859_1);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public void close() {
    cluster.close();
  }
}
