package dev.weft.deploy.config;

import com.google.common.base.Splitter;
import dev.weft.catalog.store.Ensemble;
import dev.weft.master.attached.Attachment;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.settings.TimeZones;
import dev.weft.plan.trust.Trust;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a master runs. docs/operations.md explains each key.
 *
 * @param zooKeeper an external ZooKeeper; without one the master runs its own
 * @param httpPort if none is given, the usual one is tried
 */
public record MasterConfig(
    NodeAddress address,
    Path dataFolder,
    Optional<String> zooKeeper,
    boolean plainZooKeeper,
    int zooKeeperPort,
    Ensemble ensemble,
    String httpHost,
    OptionalInt httpPort,
    long engineMemory,
    Trust trust,
    Optional<String> zone,
    Optional<Attachment> attachment) {
  public static final List<String> KEYS =
      List.of(
          "name",
          "data_dir",
          "host",
          "port",
          "http_host",
          "http_port",
          "zookeeper",
          "zookeeper_plain",
          "zookeeper_port",
          "masters",
          "engine_memory",
          "timezone",
          "secret_file",
          "tls_certificate",
          "tls_key",
          "tls_authority",
          "clickhouse_url",
          "clickhouse_cluster",
          "clickhouse_user",
          "clickhouse_authority");

  /** The master's engine holds no table data. */
  public static final long ENGINE_MEMORY = 1L << 30;

  public static final int ZOOKEEPER_PORT = 2181;
  public static final int HTTP_PORT = 9183;
  private static final int PORT = 9180;

  private static final Pattern MEMBER =
      Pattern.compile("\\[?(.+?)]?:(\\d{1,5}):(\\d{1,5}):(\\d{1,5})");

  public static MasterConfig read(Path path) throws IOException {
    ConfigFile file = new ConfigFile(path, KEYS);
    for (String own : List.of("zookeeper_port", "masters")) {
      if (file.text("zookeeper").isPresent() && file.text(own).isPresent()) {
        throw file.invalid("give zookeeper, for an external one, or " + own + ", but not both");
      }
    }
    if (file.text("timezone").isPresent() && file.text("clickhouse_url").isPresent()) {
      throw file.invalid("an attached cluster has its servers' time zone, so it takes no timezone");
    }
    if (file.flag("zookeeper_plain") && file.text("zookeeper").isEmpty()) {
      throw file.invalid(
          "zookeeper_plain is only for an external ZooKeeper, which zookeeper names");
    }
    return new MasterConfig(
        new NodeAddress(
            file.text("name").orElse("master"),
            file.reachableHost("host"),
            file.port("port", PORT)),
        file.path("data_dir"),
        file.text("zookeeper"),
        file.flag("zookeeper_plain"),
        file.port("zookeeper_port", ZOOKEEPER_PORT),
        file.text("masters").map(list -> ensemble(list, file)).orElse(Ensemble.NONE),
        file.text("http_host").orElse(ConfigFile.LOOPBACK),
        file.text("http_port").isPresent()
            ? OptionalInt.of(file.port("http_port", HTTP_PORT))
            : OptionalInt.empty(),
        file.size("engine_memory", ENGINE_MEMORY),
        file.trust(),
        file.text("timezone").map(TimeZones::name),
        file.text("clickhouse_url")
            .or(() -> file.text("clickhouse_cluster"))
            .map(
                _ ->
                    new Attachment(
                        Splitter.on(',')
                            .trimResults()
                            .splitToStream(file.required("clickhouse_url"))
                            .map(Account::url)
                            .toList(),
                        file.required("clickhouse_cluster"),
                        Account.in(file))));
  }

  /**
   * The master's session timeout. A lone master gets a longer one: its ZooKeeper stalls with it,
   * and there is no master to fail over to.
   */
  public Duration lease() {
    return zooKeeper.isEmpty() && ensemble.members().isEmpty()
        ? Duration.ofSeconds(10)
        : Duration.ofSeconds(4);
  }

  private static Ensemble ensemble(String list, ConfigFile file) {
    List<Ensemble.Member> members = new ArrayList<>();
    for (String item : Splitter.on(',').trimResults().split(list)) {
      Matcher member = MEMBER.matcher(item);
      if (!member.matches()) {
        throw file.invalid(
            "each of masters is a host and three ports, as in 10.0.0.1:2181:2888:3888, not '"
                + item
                + "'");
      }
      members.add(
          new Ensemble.Member(
              member.group(1),
              Integer.parseInt(member.group(2)),
              Integer.parseInt(member.group(3)),
              Integer.parseInt(member.group(4))));
    }
    Ensemble ensemble = new Ensemble(members);
    if (members.size() < 3
        || ensemble.idOf(file.reachableHost("host"), file.port("zookeeper_port", ZOOKEEPER_PORT))
            == 0) {
      throw file.invalid(
          "masters must list at least three, and one that begins with this host and zookeeper_port");
    }
    return ensemble;
  }
}
