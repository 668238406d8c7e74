package dev.weft.worker.pipeline;

/**
 * A pull-based stream of blocks, for one thread at a time. It pulls from its inputs, and never
 * blocks.
 */
public interface Operator {
  /** Does about one block's work. */
  Step next();

  /**
   * Frees what the operator holds and closes its inputs, which stops whatever feeds only them. It
   * is called exactly once, at the end or before it.
   */
  void close();
}
