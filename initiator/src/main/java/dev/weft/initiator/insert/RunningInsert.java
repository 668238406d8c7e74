package dev.weft.initiator.insert;

import dev.weft.block.error.WeftException;

/** One INSERT. */
public interface RunningInsert {
  /** Carries it out, and gives the number of rows once every node has published them. */
  long run();

  /** Fails it with this error, from any thread. Once it has begun to commit, this does nothing. */
  void cancel(WeftException reason);
}
