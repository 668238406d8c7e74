package dev.weft.catalog.store;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.concurrent.Callable;
import org.apache.zookeeper.KeeperException;

/** Turns what Curator throws into errors for users. */
public final class ZooKeeperCalls {
  private ZooKeeperCalls() {}

  public static <T> T call(Callable<T> call) {
    try {
      return call.call();
    } catch (KeeperException.AuthFailedException | KeeperException.NoAuthException failure) {
      throw new WeftException(
          ErrorCode.KEEPER_EXCEPTION,
          "ZooKeeper does not accept this process's secret; all processes need one secret_file",
          failure);
    } catch (KeeperException failure) {
      throw new WeftException(
          ErrorCode.KEEPER_EXCEPTION,
          "ZooKeeper, which holds the catalog, failed: " + failure.code(),
          failure);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new WeftException(
          ErrorCode.QUERY_WAS_CANCELLED, "Stopped while waiting for ZooKeeper", interrupted);
    } catch (Exception failure) {
      throw WeftException.from(failure);
    }
  }
}
