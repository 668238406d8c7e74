package dev.weft.worker.parts;

import dev.weft.catalog.Table;
import dev.weft.catalog.commit.Slot;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Where a node's buckets outlive it. Its methods block. */
public interface Vault {
  /** The engine's own disk, which needs no telling. */
  Vault LOCAL = new Vault() {};

  /** Whether it has a bucket that the engine may lack. */
  default boolean has(Slot slot) {
    return false;
  }

  /**
   * Gives the parts of such a bucket to a step that makes the engine's table, which then stands for
   * it.
   */
  default void open(Slot slot, Consumer<List<? extends Part.Writer>> making) {}

  /** Keeps a new bucket, whose table the engine has just made. */
  default void create(Table table, Slot slot) {}

  /** The engine's table no longer stands for its bucket. */
  default void forget(long tableId, int bucket) {}

  /** Keeps an insert's staged rows of one bucket. False if the engine's disk does that. */
  default boolean stage(String insert, long tableId, int bucket, String from) {
    return false;
  }

  /** Runs the step that moves an insert's rows into their buckets. */
  default void publish(String insert, long tableId, Collection<Integer> buckets, Runnable step) {
    step.run();
  }
}
