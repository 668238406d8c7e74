package dev.weft.storage.snapshot;

import com.google.common.util.concurrent.Striped;
import dev.weft.catalog.commit.HybridLogicalClock;
import dev.weft.ckbridge.Engine;
import dev.weft.storage.simulation.Simulation;

/** Makes a {@link Timeline} whose threads, clock and locks are a simulation's. */
public final class SimulatedTimeline {
  private SimulatedTimeline() {}

  public static Timeline of(Engine engine, Simulation simulation) {
    return new Timeline(
        engine,
        simulation,
        new HybridLogicalClock(() -> simulation.nanoTime() / 1000),
        Striped.custom(8, simulation::newLock));
  }
}
