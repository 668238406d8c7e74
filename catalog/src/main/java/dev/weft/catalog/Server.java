package dev.weft.catalog;

/**
 * One server of an attached cluster.
 *
 * @param shard from 0
 * @param port that of its TCP protocol
 * @param url that of its HTTP port
 */
public record Server(int shard, long weight, String host, int port, String url) {
  /** As {@code system.clusters} knows it. */
  public String name() {
    return host + ":" + port;
  }

  public Server at(String otherUrl) {
    return new Server(shard, weight, host, port, otherUrl);
  }
}
