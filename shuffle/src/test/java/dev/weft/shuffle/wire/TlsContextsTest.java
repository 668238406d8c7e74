package dev.weft.shuffle.wire;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.plan.trust.Trust;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Certificates that are derived from the secret, in handshakes that touch no socket. */
class TlsContextsTest {
  private static final String SECRET = "a secret of enough length";

  @ParameterizedTest
  @ValueSource(strings = {"10.0.0.2", "fd00::7"})
  void onlyAHolderOfTheSameSecretIsTrusted(String host) {
    SslContext server = requireNonNull(TlsContexts.server(new Trust(SECRET, null), host));
    assertThat(handshake(server, new Trust(SECRET, null)).isSuccess()).isTrue();
    assertThatThrownBy(() -> handshake(server, new Trust("another " + SECRET, null)))
        .hasCauseInstanceOf(SSLHandshakeException.class);
  }

  @Test
  void loopbackStaysPlain() {
    assertThat(TlsContexts.server(new Trust(SECRET, null), "127.0.0.1")).isNull();
  }

  private static Future<?> handshake(SslContext server, Trust caller) {
    SslHandler calling = TlsContexts.client(caller).newHandler(ByteBufAllocator.DEFAULT);
    EmbeddedChannel client = new EmbeddedChannel(calling);
    EmbeddedChannel called = new EmbeddedChannel(server.newHandler(ByteBufAllocator.DEFAULT));
    try {
      while (pass(client, called) + pass(called, client) > 0) {}
      return calling.handshakeFuture();
    } finally {
      client.finishAndReleaseAll();
      called.finishAndReleaseAll();
    }
  }

  private static int pass(EmbeddedChannel from, EmbeddedChannel to) {
    int count = 0;
    for (Object bytes; (bytes = from.readOutbound()) != null; count++) {
      to.writeInbound(bytes);
    }
    return count;
  }
}
