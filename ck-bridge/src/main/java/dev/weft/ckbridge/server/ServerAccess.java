package dev.weft.ckbridge.server;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * How Weft reaches ClickHouse servers.
 *
 * @param account Weft's own there
 * @param authority the PEM file by which their certificates are verified; null for the system's
 *     authorities
 */
public record ServerAccess(Login account, @Nullable Path authority) {
  public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  /** A connection that was idle for longer is tested first, since its server may have closed it. */
  private static final Timeout UNTESTED_IDLING = Timeout.ofMilliseconds(200);

  public ServerAccess(Login account) {
    this(account, null);
  }

  /** A client that sends each request once and as it is, and waits any time for the answer. */
  public CloseableHttpClient httpClient(int mostConnections) {
    TlsSocketStrategy tls = (socket, host, port, attachment, context) -> secure(socket, host, port);
    return HttpClients.custom()
        .setConnectionManager(
            PoolingHttpClientConnectionManagerBuilder.create()
                .setTlsSocketStrategy(tls)
                .setMaxConnTotal(mostConnections)
                .setMaxConnPerRoute(mostConnections)
                .setDefaultConnectionConfig(
                    ConnectionConfig.custom()
                        .setConnectTimeout(Timeout.of(CONNECT_TIMEOUT))
                        .setSocketTimeout(Timeout.DISABLED)
                        .setValidateAfterInactivity(UNTESTED_IDLING)
                        .build())
                .build())
        .setDefaultRequestConfig(RequestConfig.custom().setProtocolUpgradeEnabled(false).build())
        .disableAutomaticRetries()
        .disableContentCompression()
        .disableCookieManagement()
        .disableRedirectHandling()
        .disableAuthCaching()
        .disableConnectionState()
        .build();
  }

  /** Starts TLS on a connected socket, and verifies that the certificate is the host's. */
  public SSLSocket secure(Socket socket, String host, int port) throws IOException {
    SSLSocket secured = (SSLSocket) sockets().createSocket(socket, host, port, true);
    SSLParameters parameters = secured.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    secured.setSSLParameters(parameters);
    int patience = secured.getSoTimeout();
    secured.setSoTimeout((int) CONNECT_TIMEOUT.toMillis());
    secured.startHandshake();
    secured.setSoTimeout(patience);
    return secured;
  }

  /** Reads the authority anew, so that a renewed file counts from the next connection. */
  private SSLSocketFactory sockets() throws IOException {
    if (authority == null) {
      return (SSLSocketFactory) SSLSocketFactory.getDefault();
    }
    try (InputStream file = Files.newInputStream(authority)) {
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(file)) {
        trusted.setCertificateEntry("authority " + trusted.size(), certificate);
      }
      return SSLContexts.custom().loadTrustMaterial(trusted, null).build().getSocketFactory();
    } catch (GeneralSecurityException | NoSuchFileException unreadable) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The authority " + authority + " must be a PEM file of certificates",
          unreadable);
    }
  }
}
