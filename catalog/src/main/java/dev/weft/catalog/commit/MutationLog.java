package dev.weft.catalog.commit;

import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.store.ZooKeeperCalls;
import dev.weft.plan.codec.MessageCodec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The running mutations and the last that succeeded, for {@code system.mutations}. No row depends
 * on it.
 *
 * <pre>
 * /mutations/mutation_NUMBER    an {@link Entry}; while it runs, it ends with its node's session
 * </pre>
 */
public record MutationLog(CuratorFramework curator) {
  private static final Logger LOG = LoggerFactory.getLogger(MutationLog.class);
  private static final String ROOT = "/mutations";
  private static final int MOST_KEPT = 500;
  private static final int LONGEST_COMMAND = 2_000;

  /**
   * @param root see {@link dev.weft.catalog.Table#root}
   */
  public record Entry(long root, String command, long beganMillis, boolean done) {}

  /**
   * Closing it takes it off the list, unless it has succeeded: one that failed has changed nothing.
   */
  public static final class Running implements AutoCloseable {
    private final MutationLog log;
    private final String path;
    private final Entry entry;
    private boolean succeeded;

    private Running(MutationLog log, String path, Entry entry) {
      this.log = log;
      this.path = path;
      this.entry = entry;
    }

    public void succeed() {
      succeeded = true;
    }

    /** It must not fail a statement that has committed. */
    @Override
    public void close() {
      try {
        ZooKeeperCalls.call(
            () ->
                succeeded
                    ? log.finish(path, entry)
                    : log.curator.delete().quietly().guaranteed().forPath(path));
      } catch (WeftException failure) {
        LOG.warn("The end of a mutation was not recorded: {}", failure.getMessage());
      }
    }
  }

  public Running begin(long root, String statement) {
    Entry entry =
        new Entry(root, Excerpt.of(statement, LONGEST_COMMAND), System.currentTimeMillis(), false);
    return new Running(
        this,
        ZooKeeperCalls.call(
            () ->
                curator
                    .create()
                    .creatingParentsIfNeeded()
                    .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
                    .forPath(ROOT + "/mutation_", MessageCodec.encode(entry))),
        entry);
  }

  private boolean finish(String path, Entry entry) throws Exception {
    curator
        .transaction()
        .forOperations(
            curator.transactionOp().delete().forPath(path),
            curator
                .transactionOp()
                .create()
                .forPath(
                    path,
                    MessageCodec.encode(
                        new Entry(entry.root, entry.command, entry.beganMillis, true))));
    List<String> names = names();
    for (String old : names.subList(0, Math.max(0, names.size() - MOST_KEPT))) {
      Stat stat = curator.checkExists().forPath(ROOT + "/" + old);
      if (stat != null && stat.getEphemeralOwner() == 0) {
        curator.delete().quietly().inBackground().forPath(ROOT + "/" + old);
      }
    }
    return true;
  }

  /** By their names, oldest first. */
  public Map<String, Entry> entries() {
    return ZooKeeperCalls.call(
        () -> {
          curator.sync().inBackground().forPath(ROOT);
          Map<String, Entry> entries = new LinkedHashMap<>();
          for (String name : names()) {
            try {
              entries.put(
                  name,
                  MessageCodec.decode(curator.getData().forPath(ROOT + "/" + name), Entry.class));
            } catch (KeeperException.NoNodeException _) {
              // It has just failed, or has been forgotten.
            }
          }
          return entries;
        });
  }

  private List<String> names() throws Exception {
    return curator.checkExists().forPath(ROOT) == null
        ? List.of()
        : curator.getChildren().forPath(ROOT).stream().sorted().toList();
  }
}
