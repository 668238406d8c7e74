package dev.weft.catalog.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.data.Stat;

/**
 * The deduplication tokens of committed inserts, as {@code /inserts/tokens/XX/DIGEST}. The folders
 * keep each listing short.
 */
final class DeduplicationTokens {
  private static final String ROOT = "/inserts/tokens";
  private static final int FOLDERS = 256;
  private static final Duration KEPT = Duration.ofHours(1);

  private final CuratorFramework curator;
  private int swept = ThreadLocalRandom.current().nextInt(FOLDERS);

  DeduplicationTokens(CuratorFramework curator) {
    this.curator = curator;
  }

  /** Returns the path at which a token is recorded, creating its folder if needed. */
  String path(long tableRoot, String token) throws Exception {
    HashCode digest = Hashing.sha256().hashString(tableRoot + " " + token, UTF_8);
    String folder = folder(digest.asBytes()[0]);
    if (curator.checkExists().forPath(folder) == null) {
      curator.create().idempotent().creatingParentsIfNeeded().forPath(folder, new byte[0]);
    }
    return folder + "/" + digest.toString().substring(2, 34);
  }

  /**
   * Deletes the expired tokens of the next folder in turn, and returns their number. Not
   * thread-safe.
   */
  int sweep() throws Exception {
    String folder = folder((byte) ++swept);
    int dropped = 0;
    for (String name :
        curator.checkExists().forPath(folder) == null
            ? List.<String>of()
            : curator.getChildren().forPath(folder)) {
      Stat stat = curator.checkExists().forPath(folder + "/" + name);
      if (stat != null
          && Instant.ofEpochMilli(stat.getCtime()).plus(KEPT).isBefore(Instant.now())) {
        curator.delete().quietly().forPath(folder + "/" + name);
        dropped++;
      }
    }
    return dropped;
  }

  private static String folder(byte number) {
    return ROOT + "/" + HexFormat.of().toHexDigits(number);
  }
}
