package dev.weft.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.Arrays;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;

/** Assigns each node's name a small, unique and permanent number. */
public final class NodeNumbers {
  private NodeNumbers() {}

  /** The number that the name has, or else the lowest free one. */
  public static int claim(CuratorFramework curator, String name) {
    byte[] owner = name.getBytes(UTF_8);
    try {
      int number = 0;
      while (!claim(curator, "/node-numbers/v1/" + number, owner)) {
        number++;
      }
      return number;
    } catch (Exception failure) {
      throw new WeftException(
          ErrorCode.KEEPER_EXCEPTION, "Cannot assign a number in ZooKeeper to " + name, failure);
    }
  }

  private static boolean claim(CuratorFramework curator, String path, byte[] owner)
      throws Exception {
    try {
      curator.create().creatingParentsIfNeeded().forPath(path, owner);
      return true;
    } catch (KeeperException.NodeExistsException _) {
      return Arrays.equals(curator.getData().forPath(path), owner);
    }
  }
}
