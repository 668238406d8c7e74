package dev.weft.ckbridge.server;

import dev.weft.block.type.ServerZone;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/**
 * The configuration of some servers on this machine that form one cluster, for tests and baselines.
 */
public record TestClusterLayout(List<Member> members, String users, String otherClusters) {
  /** Its replicas are plain tables, which a Distributed insert writes one by one. */
  public static final String CLUSTER = "shards";

  /**
   * The same servers, where an insert goes to one replica of a shard, as it does for Replicated
   * tables.
   */
  public static final String ONE_WRITE_CLUSTER = "shards_written_once";

  public static final String HOST = "127.0.0.1";

  public record Member(int shard, int httpPort, int tcpPort, String zone) {
    public URI url() {
      return URI.create("http://" + HOST + ":" + httpPort);
    }
  }

  /**
   * Finds free ports.
   *
   * @param replicas how many servers each shard has
   * @param users more of the users' XML: profiles, users and quotas
   */
  public static TestClusterLayout of(List<Integer> replicas, String users) throws IOException {
    Set<Integer> free = new LinkedHashSet<>();
    while (free.size() < 2 * replicas.stream().mapToInt(count -> count).sum()) {
      try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
        free.add(socket.getLocalPort());
      }
    }
    Iterator<Integer> ports = free.iterator();
    List<Member> members = new ArrayList<>();
    for (int shard = 0; shard < replicas.size(); shard++) {
      for (int replica = 0; replica < replicas.get(shard); replica++) {
        members.add(new Member(shard, ports.next(), ports.next(), ServerZone.UTC));
      }
    }
    return new TestClusterLayout(members, users, "");
  }

  /** The same servers, each in the time zone that its index gives. */
  public TestClusterLayout inZones(IntFunction<String> zones) {
    List<Member> zoned = new ArrayList<>();
    for (Member member : members) {
      zoned.add(
          new Member(
              member.shard(), member.httpPort(), member.tcpPort(), zones.apply(zoned.size())));
    }
    return new TestClusterLayout(zoned, users, otherClusters);
  }

  /** The same servers, with more elements in {@code <remote_servers>}. */
  public TestClusterLayout withClusters(String elements) {
    return new TestClusterLayout(members, users, elements);
  }

  /** What stands within {@code <clickhouse>} in a server's configuration. */
  public String configuration(Member member) {
    return "<listen_host>%s</listen_host><http_port>%s</http_port><tcp_port>%s</tcp_port><remote_servers>%s%s%s</remote_servers><macros><main>%s</main><cluster>%s</cluster></macros>"
        .formatted(
            HOST,
            member.httpPort(),
            member.tcpPort(),
            cluster(CLUSTER, false),
            cluster(ONE_WRITE_CLUSTER, true),
            otherClusters,
            CLUSTER,
            ONE_WRITE_CLUSTER);
  }

  private String cluster(String name, boolean oneWrite) {
    return members.stream()
        .collect(
            Collectors.groupingBy(
                Member::shard,
                TreeMap::new,
                Collectors.mapping(
                    member ->
                        "<replica><host>%s</host><port>%s</port></replica>"
                            .formatted(HOST, member.tcpPort()),
                    Collectors.joining())))
        .values()
        .stream()
        .map(
            replicas ->
                "<shard><internal_replication>%s</internal_replication>%s</shard>"
                    .formatted(oneWrite, replicas))
        .collect(Collectors.joining("", "<" + name + ">", "</" + name + ">"));
  }
}
