package dev.weft.ittests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.protocol.Clients;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Makes what TLS needs. */
public final class Certificates {
  private Certificates() {}

  /**
   * Writes {@code key.pem}, and {@code certificate.pem} for 127.0.0.1, which is its own authority.
   */
  public static void write(Path folder) throws IOException, InterruptedException {
    Clients.Outcome outcome =
        Clients.run(
            new byte[0],
            List.of(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=weft",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                folder.resolve("key.pem").toString(),
                "-out",
                folder.resolve("certificate.pem").toString()));
    assertThat(outcome.status()).as(outcome.output()).isZero();
  }
}
