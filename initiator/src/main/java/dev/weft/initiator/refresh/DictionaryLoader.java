package dev.weft.initiator.refresh;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Dictionary;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineDictionaries;
import dev.weft.plan.message.EngineRequest;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the dictionaries in this node's ClickHouse equal to its copies of their tables. It compares
 * states, so a node that was away catches up.
 */
public final class DictionaryLoader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DictionaryLoader.class);
  private static final Duration PERIOD = Duration.ofSeconds(1);

  /** Reads this node's copy of a broadcast table. */
  @FunctionalInterface
  public interface Copies {
    /**
     * Calls the reader with a table expression, once the copy has all committed rows. It blocks.
     */
    void read(long catalogVersion, long tableId, Consumer<String> reader);
  }

  private final ClusterView cluster;
  private final EngineDictionaries engine;
  private final Copies copies;
  private final TaskGroup loading = TaskGroup.serial(Pools.BLOCKING);

  /**
   * For each name in the engine, the id of the table that it was loaded from. Only the tasks of
   * {@link #loading} touch it.
   */
  private final Map<String, Long> loaded = new HashMap<>();

  /**
   * The ids of the tables that could not be loaded, for as long as they are not tried again
   * unasked.
   */
  private final Cache<Long, Boolean> failed =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(10)).build();

  public DictionaryLoader(Messenger messenger, ClusterView cluster, Engine engine, Copies copies) {
    this.cluster = cluster;
    this.engine = new EngineDictionaries(engine);
    this.copies = copies;
    messenger.handle(
        EngineRequest.LoadDictionaries.class,
        request ->
            CompletableFuture.supplyAsync(
                () -> {
                  follow(cluster.catalogSince(request.catalogVersion()), request.id());
                  return Reply.DONE;
                },
                loading));
    loading.repeat("load dictionaries", PERIOD, () -> follow(cluster.catalog(), 0));
  }

  /** For a node that is about to serve. */
  public void catchUp() {
    CompletableFuture.runAsync(() -> follow(cluster.catalog(), 0), loading).join();
  }

  private void follow(Catalog catalog, long requiredId) {
    Set<String> wanted = new HashSet<>();
    for (Refreshable each : Refreshable.in(catalog)) {
      if (each.derivation() instanceof Dictionary dictionary) {
        wanted.add(dictionary.engineName());
        long tableId = each.name().table(catalog).id();
        if (loaded.getOrDefault(dictionary.engineName(), 0L) != tableId
            && (each.id() == requiredId || failed.getIfPresent(tableId) == null)) {
          try {
            copies.read(catalog.version(), tableId, rows -> engine.load(dictionary, rows));
            loaded.put(dictionary.engineName(), tableId);
          } catch (WeftException failure) {
            failed.put(tableId, true);
            if (each.id() == requiredId) {
              throw BucketTables.hideNames(failure, each.name().name());
            }
            LOG.warn(
                "Cannot load the dictionary {}, and will try again: {}",
                each.name(),
                failure.getMessage());
          }
        }
      }
    }
    for (String dropped : Sets.difference(loaded.keySet(), wanted).immutableCopy()) {
      engine.drop(dropped);
      loaded.remove(dropped);
    }
  }

  @Override
  public void close() {
    loading.shutdownNow();
  }
}
