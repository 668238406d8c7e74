package dev.weft.deploy.server;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.deploy.output.Console;
import dev.weft.deploy.output.LogStream;
import dev.weft.deploy.output.RotatingFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a server as this process's only job, until a signal ends it. */
public final class ServerProcess {
  /** A service may wait for a peer that is stopping too. Nothing stored depends on a clean stop. */
  private static final Duration MOST_STOPPING = Duration.ofSeconds(5);

  private static final Logger LOG = LoggerFactory.getLogger(ServerProcess.class);

  /** Starts a server, and says where it listens. */
  @FunctionalInterface
  public interface Starter {
    String start(StartedServices parts) throws IOException;
  }

  private ServerProcess() {}

  /**
   * Returns only if the server cannot start or go on, with the status to exit with.
   *
   * @param log null for standard error
   */
  public static int run(@Nullable Path log, Starter starter) throws IOException {
    StartedServices parts = new StartedServices();
    System.setErr(
        new LogStream(log == null ? System.err : new RotatingFile(log), parts::tableName));
    AtomicInteger status = new AtomicInteger();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(parts, status.get()), "stop"));
    try {
      String details = starter.start(parts);
      LOG.info("Started {}", details);
      Console.ready(details);
      throw parts.failure().join();
    } catch (IOException | RuntimeException | Error failure) {
      Console.error(failure);
      status.set(1);
    }
    return status.get();
  }

  private static void stop(StartedServices parts, int status) {
    parts.drain();
    Thread closing = Thread.ofPlatform().name("close-parts").daemon().start(parts::close);
    Uninterruptibles.joinUninterruptibly(closing, MOST_STOPPING);
    // The exit below waits for no other hook, and would cut a flight recording short.
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("JFR Shutdown Hook"))
        .forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, MOST_STOPPING));
    if (status == 0) {
      LOG.info(closing.isAlive() ? "Stopped without waiting for every service" : "Stopped");
    }
    EmbeddedEngine.exitProcess(status);
  }
}
