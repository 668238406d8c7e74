package dev.weft.shuffle.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.trust.Trust;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Netty's contexts for the two ends of a TLS connection. */
public final class TlsContexts {
  private TlsContexts() {}

  /** The client context for connections to the cluster's processes. */
  public static SslContext client(Trust trust) {
    try {
      return SslContextBuilder.forClient()
          .sslProvider(SslProvider.JDK)
          .trustManager(stream(trust.authority()))
          .endpointIdentificationAlgorithm(trust.checksHosts() ? "HTTPS" : null)
          .build();
    } catch (IOException | IllegalArgumentException unreadable) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "tls_authority takes a PEM file: " + unreadable.getMessage());
    }
  }

  /**
   * The server context for connections from the cluster's processes at a host; null if they do not
   * use TLS there.
   */
  public static @Nullable SslContext server(Trust trust, String host) {
    try {
      if (!trust.encrypts(host)) {
        return null;
      }
      Trust.Identity own = trust.identity(host);
      return SslContextBuilder.forServer(stream(own.certificate()), stream(own.key()))
          .sslProvider(SslProvider.JDK)
          .build();
    } catch (IOException | IllegalArgumentException unreadable) {
      throw refusal(unreadable);
    }
  }

  /** The server context for users' clients. */
  public static SslContext server(Path certificate, Path key) {
    try {
      return SslContextBuilder.forServer(certificate.toFile(), key.toFile())
          .sslProvider(SslProvider.JDK)
          .build();
    } catch (IOException | IllegalArgumentException unreadable) {
      throw refusal(unreadable);
    }
  }

  private static WeftException refusal(Exception unreadable) {
    return new WeftException(
        ErrorCode.BAD_ARGUMENTS,
        "tls_certificate and tls_key take PEM files, the key in PKCS #8: "
            + unreadable.getMessage());
  }

  private static InputStream stream(String pem) {
    return new ByteArrayInputStream(pem.getBytes(ISO_8859_1));
  }
}
