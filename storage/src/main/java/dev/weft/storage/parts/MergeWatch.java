package dev.weft.storage.parts;

import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;

/**
 * Tells whether any table's parts may have changed by merges, which costs far less than listing the
 * parts of thousands of tables. For one thread.
 */
public final class MergeWatch {
  private final Engine engine;
  private long settledAt = -1;

  public MergeWatch(Engine engine) {
    this.engine = engine;
  }

  /** Runs a step if a merge has run since the last one that succeeded. */
  public void afterMerges(Runnable step) {
    // A merge counts as begun only once it runs, so the running ones are read second.
    long begun = number("SELECT sum(value) FROM system.events WHERE event = 'Merge'");
    if (begun != settledAt) {
      boolean idle =
          number(
                  "SELECT sum(value) FROM system.metrics WHERE metric = 'BackgroundMergesAndMutationsPoolTask'")
              == 0;
      step.run();
      settledAt = idle ? begun : -1;
    }
  }

  private long number(String sql) {
    return Value.whole(engine.rows(EngineCall.internal(), sql).getFirst().getFirst());
  }
}
