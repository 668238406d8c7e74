package dev.weft.ckbridge.server;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;

/**
 * Fails the calls that wait for a frozen server. A query may be silent for any time, so a call that
 * has waited for a while only has the server asked whether it is there.
 */
final class Watchdog implements AutoCloseable {
  private static final Duration LOOK = Duration.ofSeconds(1);
  static final Duration PATIENCE = Duration.ofSeconds(5);

  private final CloseableHttpClient client;
  private final URI ping;
  private final Set<ServerCall> running;
  private final TaskGroup timer = TaskGroup.serial(Pools.BLOCKING);

  Watchdog(CloseableHttpClient client, URI server, Set<ServerCall> running) {
    this.client = client;
    this.running = running;
    ping = server.resolve("/ping");
    timer.repeat("check that a server answers", LOOK, this::look);
  }

  private void look() {
    if (running.stream().anyMatch(call -> call.hasWaited(LOOK)) && isSilent()) {
      running.stream().filter(call -> call.hasWaited(PATIENCE)).forEach(ServerCall::giveUp);
    }
  }

  private boolean isSilent() {
    HttpGet request = new HttpGet(ping);
    AtomicBoolean late = new AtomicBoolean();
    Pools.TIMER.schedule(
        PATIENCE,
        () -> {
          late.set(true);
          request.cancel();
        });
    try {
      return client.execute(request, _ -> false);
    } catch (IOException | CancellationException _) {
      // Any other failure is an answer, or reaches the calls by itself.
      return late.get();
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
