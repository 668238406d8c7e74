package dev.weft.shuffle;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.plan.trust.Trust;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.nio.file.Path;
import javax.net.ssl.SSLException;

/** A process's certificate, and the authority by which it checks those that it calls. */
public record TlsContexts(SslContext server, SslContext client) {
  public static TlsContexts of(Trust.Tls files) {
    try {
      return new TlsContexts(
          server(files.certificate(), files.key()),
          SslContextBuilder.forClient()
              .sslProvider(SslProvider.JDK)
              .trustManager(files.authority().toFile())
              .endpointIdentificationAlgorithm("HTTPS")
              .build());
    } catch (SSLException | IllegalArgumentException unreadable) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "tls_authority takes a PEM file: " + unreadable.getMessage());
    }
  }

  public static SslContext server(Path certificate, Path key) {
    try {
      return SslContextBuilder.forServer(certificate.toFile(), key.toFile())
          .sslProvider(SslProvider.JDK)
          .build();
    } catch (SSLException | IllegalArgumentException unreadable) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "tls_certificate and tls_key take PEM files, the key in PKCS #8: "
              + unreadable.getMessage());
    }
  }
}
