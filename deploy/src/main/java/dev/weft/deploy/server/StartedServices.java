package dev.weft.deploy.server;

import dev.weft.block.error.WeftException;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.LongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The services that a server has started. They are stopped in reverse order. */
public final class StartedServices implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StartedServices.class);

  private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();

  private final CompletableFuture<WeftException> failure = new CompletableFuture<>();
  private volatile Runnable draining = () -> {};
  private volatile LongFunction<Optional<String>> tableNames = _ -> Optional.empty();

  /** Completing it stops the server, with that error. */
  CompletableFuture<WeftException> failure() {
    return failure;
  }

  void nameTablesBy(LongFunction<Optional<String>> names) {
    tableNames = names;
  }

  /** The name of the table of an id, once the server knows the catalog. */
  Optional<String> tableName(long id) {
    return tableNames.apply(id);
  }

  void drainBy(Runnable step) {
    draining = step;
  }

  /** Waits for the work in progress, which may take long. */
  void drain() {
    draining.run();
  }

  <T extends AutoCloseable> T add(T part) {
    started.push(part);
    return part;
  }

  @Override
  public void close() {
    for (AutoCloseable part = started.poll(); part != null; part = started.poll()) {
      try {
        part.close();
      } catch (Exception unclean) {
        LOG.warn("A service did not stop cleanly", unclean);
      }
    }
  }
}
