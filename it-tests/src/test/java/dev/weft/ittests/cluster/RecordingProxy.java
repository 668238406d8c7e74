package dev.weft.ittests.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/**
 * Passes connections on to another port of this machine, and keeps what crosses them in either
 * direction.
 */
final class RecordingProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final ByteArrayOutputStream recorded = new ByteArrayOutputStream();

  RecordingProxy(InetAddress host, InetAddress targetHost, int target) throws IOException {
    listener = new ServerSocket(0, 0, host);
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              while (!listener.isClosed()) {
                try {
                  Socket caller = listener.accept();
                  try {
                    Socket called = new Socket(targetHost, target);
                    Thread.ofPlatform().daemon().start(() -> copy(caller, called));
                    Thread.ofPlatform().daemon().start(() -> copy(called, caller));
                  } catch (ConnectException _) {
                    caller.close();
                  }
                } catch (IOException _) {
                  // It has been closed.
                }
              }
            });
  }

  int port() {
    return listener.getLocalPort();
  }

  String recorded() {
    return recorded.toString(ISO_8859_1);
  }

  private void copy(Socket from, Socket to) {
    try (from;
        to) {
      byte[] bytes = new byte[1 << 16];
      for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
        recorded.write(bytes, 0, count);
        to.getOutputStream().write(bytes, 0, count);
      }
    } catch (IOException _) {
      // The other direction has ended the connection.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
