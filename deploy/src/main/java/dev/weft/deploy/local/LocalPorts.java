package dev.weft.deploy.local;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.deploy.config.ConfigFile;
import dev.weft.deploy.config.MasterConfig;
import dev.weft.deploy.config.NodeConfig;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** The ports that clients use. Those between the processes are any that are free. */
public record LocalPorts(int offset, int nodes) {
  private static final int NODE_STEP = 10;

  public LocalPorts {
    int most = ConfigFile.HIGHEST_PORT - NodeConfig.MYSQL_PORT - NODE_STEP * (nodes - 1);
    if (offset < 0 || offset > most) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "--port-offset takes a number from 0 to " + most);
    }
  }

  public int http(int node) {
    return NodeConfig.HTTP_PORT + offset + NODE_STEP * node;
  }

  public int tcp(int node) {
    return NodeConfig.TCP_PORT + offset + NODE_STEP * node;
  }

  public int mysql(int node) {
    return NodeConfig.MYSQL_PORT + offset + NODE_STEP * node;
  }

  /** The port for a master's metrics; or 0, for any, if that is in use. */
  int masterHttp(int master) throws IOException {
    int port = MasterConfig.HTTP_PORT + offset + NODE_STEP * master;
    try {
      return port > ConfigFile.HIGHEST_PORT ? 0 : bind(port);
    } catch (BindException _) {
      return 0;
    }
  }

  public void requireFree() throws IOException {
    for (int node = 0; node < nodes; node++) {
      for (int port : List.of(http(node), tcp(node), mysql(node))) {
        try {
          bind(port);
        } catch (BindException taken) {
          throw new WeftException(
              ErrorCode.NETWORK_ERROR,
              "Port "
                  + port
                  + " is in use; stop what has it, or choose other ports with --port-offset",
              taken);
        }
      }
    }
  }

  /**
   * Finds free ports below Linux's ephemeral range, so that none is taken while its process is
   * down.
   */
  static List<Integer> anyFree(int count) throws IOException {
    Set<Integer> ports = new LinkedHashSet<>();
    while (ports.size() < count) {
      try {
        ports.add(bind(ThreadLocalRandom.current().nextInt(2_200, 8_000)));
      } catch (BindException _) {
        // Another one is tried.
      }
    }
    return List.copyOf(ports);
  }

  private static int bind(int port) throws IOException {
    try (ServerSocket socket =
        new ServerSocket(port, 1, InetAddress.ofLiteral(ConfigFile.LOOPBACK))) {
      return socket.getLocalPort();
    }
  }
}
