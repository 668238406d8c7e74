package dev.weft.storage.parts;

import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.SetMultimap;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.StorageKind;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.StoredBucket;
import dev.weft.plan.message.IngestRequest;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** The durable home of a node's buckets: its disk, or an object store. Its methods block. */
public interface BucketStore {
  StorageKind kind();

  /** Whether the engine's tables are only a cache, so that dropping one loses no rows. */
  default boolean isCache() {
    return false;
  }

  /** The id of the node's data folder; empty if no rows depend on it. */
  String folderId();

  /** Why a node that is not yet a member with this store cannot join with it. */
  default Optional<String> objectionToJoining(Catalog catalog) {
    return Optional.empty();
  }

  /** Refuses a catalog that is older than the stored data. Call it before any change. */
  void admit(Catalog catalog);

  /** A cheap check, while the node runs, that ZooKeeper has not been replaced by an older copy. */
  void requireCurrent();

  /** Records that a catalog is about to be applied. */
  void advance(Catalog catalog);

  /**
   * Runs {@code making}, which creates a table's buckets, unless rows that they should have are
   * missing.
   *
   * @param settle given a table's id, returns once its committed inserts are in its buckets
   */
  default void guard(Table table, List<Integer> buckets, LongConsumer settle, Runnable making) {
    making.run();
  }

  /** Runs {@code making} with whatever is left of the table, for ACCEPT LOSS. */
  default void acceptLoss(Table table, List<Integer> buckets, Runnable making) {
    making.run();
  }

  /** The damaged buckets, by their tables' ids. The engine does not have them. */
  default SetMultimap<Long, Integer> damaged() {
    return ImmutableSetMultimap.of();
  }

  /** Whether the store has a bucket, which the engine may lack. */
  default boolean has(StoredBucket slot) {
    return false;
  }

  /**
   * Has {@code making} create the engine's table for a stored bucket. It is given what fills an
   * empty table with the bucket's rows.
   */
  default void open(StoredBucket slot, Consumer<Consumer<EngineTable>> making) {}

  /** Records a new bucket, whose table the engine has just created. */
  default void create(Table table, StoredBucket slot) {}

  /** Records a bucket that the engine has just created from another node's parts. */
  default void receive(Table table, int bucket) {}

  /** Stops tracking a bucket, whose table in the engine is about to be dropped. */
  void forget(long tableId, int bucket);

  /** All buckets of a table are about to be dropped. */
  default void forget(long tableId) {}

  /** Forgets what is left of the tables that a catalog no longer stores. */
  default void tidy(Catalog catalog) {}

  /**
   * Makes an insert's staged rows of one bucket durable. Returns false if the engine's disk already
   * does.
   *
   * @param replaced the partitions whose rows they replace
   */
  default boolean stage(
      String insert, long tableId, int bucket, EngineTable from, List<String> replaced) {
    return false;
  }

  /**
   * Makes a small insert's rows durable, and gives the buckets for which they are in the object
   * store.
   */
  List<Integer> append(String insert, long tableId, IngestRequest.Rows rows);

  /** Records the commit of appended rows, so that the commit log may forget it. */
  default void markCommitted(long tableId, CommitOrder commit) {}

  /** Forgets appended rows that were published or aborted. */
  default void release(long tableId, Collection<String> inserts) {}

  /**
   * Rows that an earlier run of the node appended and did not release.
   *
   * @param time that of their commit; 0 if none was recorded
   */
  record Appended(String insert, long tableId, IngestRequest.Rows rows, long time) {}

  default List<Appended> leftOver() {
    return List.of();
  }

  /** The last commit that each table's buckets are known to have from an earlier run, by its id. */
  default Map<Long, CommitOrder> published() {
    return Map.of();
  }

  /** The attempts that an earlier run began and did not finish, by their tables' ids. */
  default Map<Long, Attempt> attempts() {
    return Map.of();
  }

  /** Runs the step that writes committed rows into their buckets. */
  void publish(Publication publication, Runnable step);
}
