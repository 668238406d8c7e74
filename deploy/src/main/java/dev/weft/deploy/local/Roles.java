package dev.weft.deploy.local;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Joiner;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Names;
import dev.weft.catalog.Server;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.master.attached.Attachment;
import dev.weft.plan.settings.TimeZones;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The configuration that differs between an embedded and an attached local cluster.
 *
 * @param master more lines of the master's file
 * @param nodes the same for each node
 * @param description of the cluster, for the line that says that it is ready
 * @param users who can log in, for the same line
 */
public record Roles(String master, List<String> nodes, String description, String users) {
  /**
   * The roles of a cluster of embedded nodes.
   *
   * @param keys more configuration keys for each node
   * @param zone null for the one that the cluster has
   */
  public static Roles embedded(int nodes, Map<String, String> keys, @Nullable String zone) {
    for (String key : keys.keySet()) {
      if (!NodeConfig.KEYS.contains(key)) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS,
            "A node has no key '" + key + "'" + Names.suggestion(key, NodeConfig.KEYS));
      }
    }
    String lines =
        keys.entrySet().stream()
            .map(key -> line(key.getKey(), key.getValue()))
            .collect(Collectors.joining());
    return new Roles(
        zone == null ? "" : line("timezone", TimeZones.name(zone)),
        Collections.nCopies(nodes, lines),
        nodes + (nodes == 1 ? " node" : " nodes"),
        "user default");
  }

  /** A node for each of some servers. */
  public static Roles attached(Attachment attachment, List<Server> servers) {
    Path authority = attachment.access().authority();
    String user =
        line("clickhouse_user", attachment.access().account().user())
            + (authority == null
                ? ""
                : line("clickhouse_authority", authority.toAbsolutePath().toString()));
    return new Roles(
        line("clickhouse_url", Joiner.on(',').join(attachment.urls()))
            + line("clickhouse_cluster", attachment.cluster())
            + user,
        servers.stream().map(server -> line("clickhouse_server", server.name()) + user).toList(),
        "%d %s attached to the cluster %s"
            .formatted(
                servers.size(), servers.size() == 1 ? "node" : "nodes", attachment.cluster()),
        "ClickHouse's own users");
  }

  /** A line of YAML. The value is quoted as JSON, which YAML accepts. */
  public static String line(String key, String text) {
    return key + ": " + new TextNode(text) + "\n";
  }
}
