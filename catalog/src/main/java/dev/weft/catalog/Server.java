package dev.weft.catalog;

/**
 * One server of an attached cluster.
 *
 * @param shard from 0
 * @param port the port of its TCP protocol
 * @param url the URL of its HTTP port
 */
public record Server(int shard, long weight, String host, int port, String url) {
  /** Its {@code host:port}, as in {@code system.clusters}. */
  public String name() {
    return host + ":" + port;
  }

  public Server at(String otherUrl) {
    return new Server(shard, weight, host, port, otherUrl);
  }
}
