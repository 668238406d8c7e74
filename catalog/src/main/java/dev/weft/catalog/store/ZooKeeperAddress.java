package dev.weft.catalog.store;

import dev.weft.plan.trust.Trust;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.client.ConnectStringParser;
import org.jspecify.annotations.Nullable;

/**
 * Where a process finds ZooKeeper.
 *
 * @param servers ZooKeeper's connect string
 * @param authority the PEM file of the authority that verifies them; null for no TLS
 */
public record ZooKeeperAddress(String servers, @Nullable Path authority) {
  /**
   * Uses TLS wherever the cluster's own processes would. There is no fallback to clear text, which
   * would allow a downgrade attack.
   *
   * @param plain whether the operator has said that the servers have no TLS
   * @param folder the process's data folder, where the authority's file may be written
   */
  public static ZooKeeperAddress of(String servers, boolean plain, Trust trust, Path folder)
      throws IOException {
    boolean encrypted =
        !plain
            && sockets(servers).stream().anyMatch(server -> trust.encrypts(server.getHostString()));
    return new ZooKeeperAddress(servers, encrypted ? trust.authorityFile(folder) : null);
  }

  List<InetSocketAddress> sockets() {
    return sockets(servers);
  }

  private static List<InetSocketAddress> sockets(String servers) {
    return new ConnectStringParser(servers).getServerAddresses();
  }
}
