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
 * @param authority the PEM file by which they are checked; null if they are called in the clear
 */
public record ZooKeeperAddress(String servers, @Nullable Path authority) {
  /**
   * Over TLS wherever the cluster's own processes would speak it. A caller never falls back to the
   * clear, since whoever is on the way could then make it.
   *
   * @param plain whether the operator has said that they have no TLS
   * @param folder the process's own, for a file that this may write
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
