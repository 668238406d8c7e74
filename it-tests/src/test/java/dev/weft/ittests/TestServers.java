package dev.weft.ittests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.server.ListeningServer;
import dev.weft.ckbridge.server.TestClusterLayout;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;

/**
 * Four listening ClickHouse servers: three shards, the first of which has two replicas. They are
 * containers of the official image where Docker runs, and else processes of the embedded library.
 */
public final class TestServers implements AutoCloseable {
  private static final String IMAGE = "clickhouse/clickhouse-server:26.7";

  /**
   * An analyst who sees some rows and columns of one table, a user whose profile turns Weft's
   * engine on, and one for each profile that limits or changes what queries give.
   */
  private static final String USERS =
      """
    <profiles>
      <default/><use_mpp_engine/>
      <tenant>
        <additional_table_filters>{'limited.orders':'tenant = 1', 'bills':'tenant = 1', 'limited.totals':'tenant = 1', 'limited.rates':'tenant = 1'}</additional_table_filters>
        <constraints><additional_table_filters><const/></additional_table_filters></constraints>
      </tenant>
      <sieved>
        <additional_result_filter>tenant = 1</additional_result_filter>
        <constraints><additional_result_filter><const/></additional_result_filter></constraints>
      </sieved>
      <capped><limit>2</limit></capped>
      <frugal><max_rows_to_read>9000</max_rows_to_read></frugal>
      <skipping><offset>1</offset></skipping>
      <dated>
        <compatibility>23.8</compatibility><enable_analyzer>0</enable_analyzer><final>1</final>
        <splitby_max_substrings_includes_remaining_string>1</splitby_max_substrings_includes_remaining_string>
        <session_timezone>Asia/Tokyo</session_timezone>
      </dated>
      <viewing><readonly>1</readonly><use_variant_as_common_type>0</use_variant_as_common_type></viewing>
        <rationed><max_result_rows>5</max_result_rows></rationed>
        <locked><readonly>1</readonly><max_result_rows>5</max_result_rows><max_execution_time>30</max_execution_time></locked>
        <cutting><readonly>1</readonly><max_result_rows>5</max_result_rows><result_overflow_mode>break</result_overflow_mode></cutting>
        <constrained>
          <constraints><join_use_nulls><const/></join_use_nulls><prefer_column_name_to_alias><const/></prefer_column_name_to_alias><max_block_size><max>8192</max></max_block_size></constraints>
        </constrained>
        <older><compatibility>23.8</compatibility></older>

        <strict>
        <max_replica_delay_for_distributed_queries>10</max_replica_delay_for_distributed_queries>
        <fallback_to_stale_replicas_for_distributed_queries>0</fallback_to_stale_replicas_for_distributed_queries>
      </strict>
    </profiles>
    <quotas><default/></quotas>
    <users>
      <default><password/><networks replace="replace"><ip>127.0.0.1</ip></networks><profile>default</profile></default>
      <watcher><password>s\u00e9same ouvre</password><profile>default</profile><grants><query>GRANT SELECT ON watched.shops</query><query>GRANT SELECT ON watched.shops_local</query></grants></watcher>
      <leaver><password>bye</password><profile>default</profile></leaver>
      <modern><password>p:\u00e4ss</password><profile>use_mpp_engine</profile></modern>
      <tenant><password/><profile>tenant</profile></tenant>
      <sieved><password/><profile>sieved</profile></sieved>
      <frugal><password/><profile>frugal</profile></frugal>
      <capped><password/><profile>capped</profile></capped>
      <skipping><password/><profile>skipping</profile></skipping>
      <dated><password/><profile>dated</profile></dated>
      <strict><password/><profile>strict</profile></strict>
      <viewing><password/><profile>viewing</profile></viewing>
        <rationed><password/><profile>rationed</profile></rationed>
        <locked><password/><profile>locked</profile></locked>
        <cutting><password/><profile>cutting</profile></cutting>
        <constrained><password/><profile>constrained</profile></constrained>
        <older><password/><profile>older</profile></older>
        <bare><password/><profile>default</profile><grants><query>GRANT SELECT ON system.clusters</query></grants></bare>
        <analyst>
        <password>secret</password><profile>default</profile>
        <grants>
          <query>GRANT SELECT(id, team) ON guarded.notes</query>
          <query>GRANT SELECT(id, team) ON guarded.notes_local</query>
        </grants>
        <databases><guarded><notes_local><filter>team = 'red'</filter></notes_local></guarded></databases>
      </analyst>
    </users>""";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final TestClusterLayout layout;
  private final List<ListeningServer> processes;
  private final List<GenericContainer<?>> containers = new ArrayList<>();

  public TestServers(Path folder) throws IOException {
    this(folder, usesDocker());
  }

  /** Only processes can be sent signals. */
  public TestServers(Path folder, boolean docker) throws IOException {
    this(folder, docker, _ -> "UTC");
  }

  /** Each server has the time zone that its index gives. */
  public TestServers(Path folder, boolean docker, IntFunction<String> zones) throws IOException {
    layout = TestClusterLayout.of(List.of(2, 1, 1), USERS).inZones(zones);
    processes = docker ? List.of() : ListeningServer.start(folder, layout);
    if (docker) {
      layout.members().forEach(member -> containers.add(container(member)));
    }
  }

  /** With {@code -Ddocker=false}, Docker's socket is not even looked for. */
  static boolean usesDocker() {
    return !"false".equals(System.getProperty("docker"))
        && DockerClientFactory.instance().isDockerAvailable();
  }

  /**
   * Weft reaches a server at the address in {@code system.clusters}, so the containers share this
   * machine's network.
   */
  private GenericContainer<?> container(TestClusterLayout.Member member) {
    String configuration =
        "<listen_host remove=\"1\"/><mysql_port remove=\"1\"/><postgresql_port remove=\"1\"/><interserver_http_port remove=\"1\"/>";
    GenericContainer<?> container =
        new GenericContainer<>(IMAGE)
            .withNetworkMode("host")
            .withEnv("TZ", member.zone())
            .withEnv("CLICKHOUSE_SKIP_USER_SETUP", "1")
            .withCopyToContainer(
                Transferable.of("<clickhouse>" + configuration + "</clickhouse>"),
                "/etc/clickhouse-server/config.d/x-less.xml")
            .withCopyToContainer(
                Transferable.of("<clickhouse>" + layout.configuration(member) + "</clickhouse>"),
                "/etc/clickhouse-server/config.d/y-weft.xml")
            .withCopyToContainer(
                Transferable.of("<clickhouse>" + USERS + "</clickhouse>"),
                "/etc/clickhouse-server/users.d/weft.xml")
            .waitingFor(Wait.forSuccessfulCommand("wget -qO- " + member.url() + "/ping"));
    container.start();
    return container;
  }

  public long pid(int server) {
    return processes.get(server).pid();
  }

  public URI url(int server) {
    return layout.members().get(server).url();
  }

  public int tcpPort(int server) {
    return layout.members().get(server).tcpPort();
  }

  public String name(int server) {
    return TestClusterLayout.HOST + ":" + layout.members().get(server).tcpPort();
  }

  /** Runs a statement behind Weft's back, and gives its result as TSV. */
  public String run(int server, String sql) {
    HttpResponse<String> response =
        HTTP.sendAsync(
                HttpRequest.newBuilder(url(server).resolve("/?distributed_foreground_insert=1"))
                    .POST(HttpRequest.BodyPublishers.ofString(sql))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  public void runOnAll(String... statements) {
    for (String sql : statements) {
      for (int server = 0; server < layout.members().size(); server++) {
        run(server, sql);
      }
    }
  }

  public void stop(int server) {
    if (containers.isEmpty()) {
      processes.get(server).close();
    } else {
      DockerClientFactory.instance()
          .client()
          .stopContainerCmd(containers.get(server).getContainerId())
          .exec();
    }
  }

  /** With the data that it had. */
  public void restart(int server) {
    if (containers.isEmpty()) {
      processes.get(server).restartIfDead();
    } else {
      DockerClientFactory.instance()
          .client()
          .startContainerCmd(containers.get(server).getContainerId())
          .exec();
    }
  }

  @Override
  public void close() {
    processes.forEach(ListeningServer::close);
    containers.forEach(GenericContainer::stop);
  }
}
