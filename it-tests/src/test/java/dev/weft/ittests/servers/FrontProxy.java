package dev.weft.ittests.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.io.CharStreams;
import dev.weft.shuffle.wire.TlsContexts;
import io.netty.handler.ssl.JdkSslContext;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ServerSocketFactory;

/**
 * Passes connections on to another port of this machine. It may end TLS, and may answer for a while
 * that the service is busy.
 */
public final class FrontProxy implements AutoCloseable {
  private static final String SLOW_DOWN =
      "<Error><Code>SlowDown</Code><Message>Please reduce your request rate.</Message></Error>";

  private final ServerSocket listener;
  private final AtomicInteger refused = new AtomicInteger();
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private volatile int target;
  private volatile boolean busy;

  /** Without TLS. */
  public FrontProxy() throws IOException {
    this(ServerSocketFactory.getDefault());
  }

  /** With the files that {@link Certificates} has written. */
  public FrontProxy(Path certificates) throws IOException {
    this(
        ((JdkSslContext)
                TlsContexts.server(
                    certificates.resolve("certificate.pem"), certificates.resolve("key.pem")))
            .context()
            .getServerSocketFactory());
  }

  private FrontProxy(ServerSocketFactory sockets) throws IOException {
    listener = sockets.createServerSocket(0, 0, InetAddress.getLoopbackAddress());
    Thread.ofVirtual()
        .start(
            () -> {
              while (!listener.isClosed()) {
                try {
                  Socket caller = listener.accept();
                  Thread.ofVirtual().start(() -> serve(caller));
                } catch (IOException _) {
                  // It has been closed.
                }
              }
            });
  }

  public int port() {
    return listener.getLocalPort();
  }

  public void passTo(int port) {
    target = port;
  }

  /** While it is, each HTTP request gets S3's answer 503. */
  public void setBusy(boolean on) throws IOException {
    busy = on;
    for (Socket socket : open) {
      socket.close();
    }
  }

  public int refused() {
    return refused.get();
  }

  private void serve(Socket caller) {
    try (caller) {
      if (busy) {
        refuse(caller);
        return;
      }
      open.add(caller);
      try (Socket called = new Socket(InetAddress.getLoopbackAddress(), target)) {
        Thread.ofVirtual().start(() -> copy(called, caller));
        copy(caller, called);
      }
    } catch (IOException _) {
      // Either side has left.
    } finally {
      open.remove(caller);
    }
  }

  private void refuse(Socket caller) throws IOException {
    BufferedReader request =
        new BufferedReader(new InputStreamReader(caller.getInputStream(), ISO_8859_1));
    long length = 0;
    for (String line = request.readLine();
        line != null && !line.isEmpty();
        line = request.readLine()) {
      length =
          line.toLowerCase(Locale.ROOT).startsWith("content-length:")
              ? Long.parseLong(line.replaceAll("\\D", ""))
              : length;
    }
    CharStreams.skipFully(request, length);
    refused.incrementAndGet();
    caller
        .getOutputStream()
        .write(
            "HTTP/1.1 503 Slow Down\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
                .formatted(SLOW_DOWN.length(), SLOW_DOWN)
                .getBytes(ISO_8859_1));
  }

  private static void copy(Socket from, Socket to) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException _) {
      // The other direction has ended the connection.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
