package dev.weft.ckbridge.server;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.time.Duration;
import java.util.Set;

/**
 * Fails the calls that wait for a frozen server. A query may be silent for any time, so a call that
 * has waited for a while only has the server asked whether it is there.
 */
final class Watchdog implements AutoCloseable {
  private static final Duration LOOK = Duration.ofSeconds(1);
  static final Duration PATIENCE = Duration.ofSeconds(5);

  private final URL ping;
  private final Set<ServerCall> running;
  private final TaskGroup timer = TaskGroup.serial(Pools.BLOCKING);

  Watchdog(URI server, Set<ServerCall> running) {
    this.running = running;
    try {
      ping = server.resolve("/ping").toURL();
    } catch (MalformedURLException failure) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, server + " is no URL", failure);
    }
    timer.repeat("check that a server answers", LOOK, this::look);
  }

  private void look() {
    if (running.stream().anyMatch(call -> call.hasWaited(LOOK)) && isSilent()) {
      running.stream().filter(call -> call.hasWaited(PATIENCE)).forEach(ServerCall::giveUp);
    }
  }

  private boolean isSilent() {
    try {
      URLConnection connection = ping.openConnection();
      connection.setConnectTimeout((int) PATIENCE.toMillis());
      connection.setReadTimeout((int) PATIENCE.toMillis());
      connection.getInputStream().close();
      return false;
    } catch (IOException failure) {
      // Any other failure is an answer, or reaches the calls by itself.
      return failure instanceof SocketTimeoutException;
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
