package dev.weft.deploy.server;

import dev.weft.block.concurrent.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a node that is told to stop finish what it has begun, and take on nothing new. */
final class Drain {
  private static final Logger LOG = LoggerFactory.getLogger(Drain.class);

  private final List<Runnable> refusals = new CopyOnWriteArrayList<>();
  private final List<BooleanSupplier> idle = new CopyOnWriteArrayList<>();

  /** The check is true once the part has no work left. */
  void await(BooleanSupplier check) {
    idle.add(check);
  }

  void begin(Runnable refusal) {
    refusals.add(refusal);
  }

  void run(Duration most) {
    refusals.forEach(Runnable::run);
    // A socket sends no event when its last byte has left.
    if (!Backoff.await(most, () -> idle.stream().allMatch(BooleanSupplier::getAsBoolean))) {
      LOG.warn("Stopping the statements that still run after {} s", most.toSeconds());
    }
  }
}
