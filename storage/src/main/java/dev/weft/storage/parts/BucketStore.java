package dev.weft.storage.parts;

import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.SetMultimap;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.StoredBucket;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Where a node's buckets outlive its process: its disk, or an object store. Its methods block. */
public interface BucketStore {
  /** Whether other nodes can have the buckets too, so that the engine's tables are only a cache. */
  boolean isShared();

  /** The id of the node's data folder; empty if it is shared. */
  String folderId();

  /** Refuses a catalog that is older than what is kept here. Call it before any change. */
  void admit(Catalog catalog);

  /** The same while the node runs. It is quick. */
  void requireCurrent();

  /** Takes note of a catalog that is about to be applied. */
  void advance(Catalog catalog);

  /**
   * Runs the step that makes a table's buckets, unless rows are missing that they should have.
   *
   * @param settle given a table's id, returns once its committed inserts are in its buckets
   */
  default void guard(Table table, List<Integer> buckets, LongConsumer settle, Runnable making) {
    making.run();
  }

  /** Runs that step with whatever is left of the table. */
  default void acceptLoss(Table table, List<Integer> buckets, Runnable making) {
    making.run();
  }

  /** The damaged buckets, by their tables' ids. The engine does not have them. */
  default SetMultimap<Long, Integer> damaged() {
    return ImmutableSetMultimap.of();
  }

  /** Whether it has a bucket that the engine may lack. */
  default boolean has(StoredBucket slot) {
    return false;
  }

  /**
   * Gives the parts of such a bucket to a step that makes the engine's table, which then stands for
   * it.
   */
  default void open(StoredBucket slot, Consumer<List<? extends Part.Writer>> making) {}

  /** Keeps a new bucket, whose table the engine has just made. */
  default void create(Table table, StoredBucket slot) {}

  /** Keeps a bucket that the engine has just made from another node's parts. */
  default void receive(Table table, int bucket) {}

  /** The engine's table no longer stands for its bucket. */
  void forget(long tableId, int bucket);

  /** All buckets of a table are about to be dropped. */
  default void forget(long tableId) {}

  /** Forgets what is left of the tables that a catalog no longer stores. */
  default void tidy(Catalog catalog) {}

  /** Keeps an insert's staged rows of one bucket. False if the engine's disk does that. */
  default boolean stage(String insert, long tableId, int bucket, String from) {
    return false;
  }

  /**
   * Runs the step that moves an insert's rows into their buckets.
   *
   * @param staged the buckets for which {@link #stage} was true
   */
  void publish(String insert, long tableId, long time, Collection<Integer> staged, Runnable step);
}
