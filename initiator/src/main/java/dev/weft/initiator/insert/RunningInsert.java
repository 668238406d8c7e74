package dev.weft.initiator.insert;

import dev.weft.block.error.WeftException;

/** One INSERT. */
public interface RunningInsert {
  /** Carries it out, and returns once every node has published its rows. */
  InsertOutcome run();

  /** Fails it with this error, from any thread. Once it has begun to commit, this does nothing. */
  void cancel(WeftException reason);
}
