package dev.weft.ittests.servers;

import dev.weft.bench.client.HttpSql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.server.ZooKeeperServerMain;

/**
 * Debian's ClickHouse 18.16, the one build here that replicates: two shards of two replicas, with a
 * ZooKeeper, in Tokyo's time zone. Servers 0 and 1 are the first shard.
 */
public final class OldServers implements AutoCloseable {
  public static final String CLUSTER = "replicated";

  /** Has each of the first two servers in both of two shards. */
  public static final String CIRCULAR = "circular";

  private static final int COUNT = 4;

  private final Path folder;
  private final List<Integer> httpPorts = Stream.generate(Daemon::freePort).limit(COUNT).toList();
  private final List<Integer> tcpPorts = Stream.generate(Daemon::freePort).limit(COUNT).toList();
  private final Daemon zooKeeper;
  private final Daemon[] daemons = new Daemon[COUNT];

  public OldServers(Path folder) throws Exception {
    this.folder = folder;
    int zooKeeperPort = Daemon.freePort();
    Path settings =
        Files.writeString(
            Files.createDirectories(folder).resolve("zoo.cfg"),
            "clientPortAddress=127.0.0.1\nclientPort=%d\ndataDir=%s/zookeeper\nadmin.enableServer=false\nforceSync=no\n"
                .formatted(zooKeeperPort, folder));
    zooKeeper =
        new Daemon(
            folder.resolve("zookeeper.log"),
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ZooKeeperServerMain.class.getName(),
                settings.toString()),
            () -> listens(zooKeeperPort));
    String clusters =
        "<%1$s>%2$s%3$s</%1$s><%4$s>%5$s%6$s</%4$s>"
            .formatted(CLUSTER, shard(0, 1), shard(2, 3), CIRCULAR, shard(0, 1), shard(1, 0));
    for (int server = 0; server < COUNT; server++) {
      Path home = Files.createDirectories(folder.resolve("server-" + server));
      Files.writeString(
          home.resolve("server.xml"),
          """
    <yandex>
      <logger><level>warning</level><console>1</console></logger>
      <listen_host>127.0.0.1</listen_host>
      <http_port>%d</http_port><tcp_port>%d</tcp_port>
      <interserver_http_port>%d</interserver_http_port><interserver_http_host>127.0.0.1</interserver_http_host>
      <path>%s/data/</path><mark_cache_size>67108864</mark_cache_size><timezone>Asia/Tokyo</timezone>
      <zookeeper><node><host>127.0.0.1</host><port>%d</port></node></zookeeper>
      <distributed_ddl><path>/ddl</path></distributed_ddl>
      <macros><cluster>replicated</cluster><shard>%d</shard><replica>r%d</replica></macros>
      <remote_servers>%s</remote_servers>
      <query_log><flush_interval_milliseconds>200</flush_interval_milliseconds></query_log>
      <users_config>server.xml</users_config>
      <profiles><default><log_queries>1</log_queries></default><viewing><readonly>1</readonly></viewing></profiles>
      <quotas><default/></quotas>
      <users>
        <default><password/><networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota></default>
        <viewing><password/><networks><ip>127.0.0.1</ip></networks><profile>viewing</profile><quota>default</quota></viewing>
      </users>
    </yandex>
    """
              .formatted(
                  httpPorts.get(server),
                  tcpPorts.get(server),
                  Daemon.freePort(),
                  home,
                  zooKeeperPort,
                  server / 2,
                  server,
                  clusters));
      start(server);
    }
  }

  private String shard(int first, int second) {
    return "<shard><internal_replication>true</internal_replication>"
        + replica(first)
        + replica(second)
        + "</shard>";
  }

  private String replica(int server) {
    return "<replica><host>127.0.0.1</host><port>%d</port></replica>"
        .formatted(tcpPorts.get(server));
  }

  private static boolean listens(int port) throws IOException {
    new Socket(InetAddress.getLoopbackAddress(), port).close();
    return true;
  }

  public void start(int server) throws Exception {
    Path home = folder.resolve("server-" + server);
    daemons[server] =
        new Daemon(
            home.resolve("log"),
            List.of(
                Installed.fromDebian("clickhouse-server")
                    .resolve("usr/sbin/clickhouse-server")
                    .toString(),
                "--config-file=" + home.resolve("server.xml")),
            () -> listens(httpPorts.get(server)));
  }

  public void stop(int server) {
    daemons[server].close();
  }

  public List<String> urls() {
    return httpPorts.stream().map(port -> "http://127.0.0.1:" + port).toList();
  }

  /** Runs a statement behind Weft's back, and gives its result as TSV. */
  public String run(int server, String sql) {
    try (HttpSql client = new HttpSql(URI.create(urls().get(server)), "default", "")) {
      return client.text(
          client.request("", Map.of()).POST(HttpRequest.BodyPublishers.ofString(sql)));
    }
  }

  public List<String> runOnAll(String sql) {
    return IntStream.range(0, COUNT).mapToObj(server -> run(server, sql).strip()).toList();
  }

  @Override
  public void close() {
    Stream.of(daemons).forEach(Daemon::close);
    zooKeeper.close();
  }
}
