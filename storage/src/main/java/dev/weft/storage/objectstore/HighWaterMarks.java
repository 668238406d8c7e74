package dev.weft.storage.objectstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.commit.BucketLog;
import dev.weft.catalog.store.FolderLog;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells whether ZooKeeper is as new as the object store. Only the {@link BucketLog} says which
 * objects make up a bucket, so with an old one rows would be missing, and their objects swept.
 * After each change, a node raises a count in the {@link FolderLog}, and then in an object of its
 * own.
 */
final class HighWaterMarks implements AutoCloseable {
  static final String FOLDER = "marks/";

  private static final Logger LOG = LoggerFactory.getLogger(HighWaterMarks.class);
  private static final Duration PERIOD = Duration.ofMillis(100);

  private final String own;
  private final ObjectStore store;
  private final FolderLog log;
  private final AtomicBoolean changed = new AtomicBoolean();
  private final TaskGroup timer = TaskGroup.serial(Pools.BLOCKING);
  private volatile long kept;

  HighWaterMarks(String node, ObjectStore store, FolderLog log) {
    this.own = "store-" + HexFormat.of().formatHex(node.getBytes(UTF_8));
    this.store = store;
    this.log = log;
    timer.repeat("raise the high-water mark", PERIOD, this::raise);
  }

  /** Asks the store, for every node that has ever run. */
  void requireAll() {
    for (String name : store.namesUnder(FOLDER)) {
      log.requireMark(
          name.substring(FOLDER.length()), Long.parseLong(new String(store.get(name), UTF_8)));
    }
  }

  void requireOwn() {
    log.requireMark(own, kept);
  }

  /** It does not block, so no statement waits for the store on its account. */
  void noteChange() {
    changed.set(true);
  }

  private synchronized void raise() {
    if (!changed.getAndSet(false)) {
      return;
    }
    try {
      requireOwn();
      long next = log.mark(own) + 1;
      log.setMark(own, next);
      kept = next;
      store.put(FOLDER + own, Long.toString(next).getBytes(UTF_8));
    } catch (WeftException failure) {
      LOG.debug("Cannot raise the mark, and will try again: {}", failure.getMessage());
      changed.set(true);
    }
  }

  @Override
  public void close() {
    timer.shutdown();
    raise();
  }
}
