package dev.weft.shuffle;

import static dev.weft.shuffle.Peers.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.TrafficReply;
import dev.weft.plan.message.TrafficRequest;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MessengerTest {
  @RegisterExtension final Peers peers = new Peers();
  private final Transport caller = peers.start("caller");
  private final Transport server = peers.start("server");

  @Test
  void repliesFindTheirRequestsInAnyOrder() {
    Map<String, CompletableFuture<Reply.Done>> held = new ConcurrentHashMap<>();
    Function<String, CompletableFuture<Reply.Done>> hold =
        query -> held.computeIfAbsent(query, _ -> new CompletableFuture<>());
    server.handle(QueryRequest.Cancel.class, request -> hold.apply(request.query()));
    var first = caller.send(server.address(), new QueryRequest.Cancel("first"));
    var second = caller.send(server.address(), new QueryRequest.Cancel("second"));
    hold.apply("second").complete(Reply.DONE);
    assertThat(await(second)).isEqualTo(Reply.DONE);
    assertThat(first).isNotDone();
    hold.apply("first").completeExceptionally(new WeftException(153, "ILLEGAL_DIVISION", "By 0"));
    assertThatThrownBy(() -> await(first))
        .hasMessage("By 0")
        .extracting(failure -> ((WeftException) failure).clickHouseNumber())
        .isEqualTo(153);
  }

  @Test
  void oneRequestReachesManyAndItsSenderByReference() {
    List<Object> seen = new CopyOnWriteArrayList<>();
    for (Transport transport : List.of(caller, server)) {
      transport.handle(
          QueryRequest.Cancel.class,
          request -> {
            seen.add(request);
            return CompletableFuture.completedFuture(Reply.DONE);
          });
    }
    QueryRequest.Cancel request = new QueryRequest.Cancel("q".repeat(5 << 20));
    caller.sendAll(List.of(caller.address(), server.address()), request).forEach(Peers::await);
    assertThat(seen.stream().filter(request::equals).count()).isEqualTo(2);
    assertThat(seen.stream().map(System::identityHashCode))
        .contains(System.identityHashCode(request));
    TrafficReply traffic = await(caller.send(server.address(), new TrafficRequest()));
    assertThat(traffic.of("Cancel").frames()).isEqualTo(1);
    assertThat(traffic.of("Cancel").bytes()).isGreaterThan(5 << 20);
  }

  @Test
  void aLostProcessFailsItsRequestsByName() {
    server.handle(QueryRequest.Cancel.class, _ -> new CompletableFuture<>());
    var waiting = caller.send(server.address(), new QueryRequest.Cancel("q"));
    await(caller.send(server.address(), new TrafficRequest()));
    server.close();
    assertThatThrownBy(() -> await(waiting)).hasMessageContaining("Lost contact with server");
    assertThatThrownBy(() -> await(caller.send(server.address(), new TrafficRequest())))
        .hasMessageContaining("server")
        .hasMessageContaining("does not accept connections");
    assertThatThrownBy(() -> await(server.send(caller.address(), new TrafficRequest())))
        .hasMessageContaining("stopping");
  }

  @Test
  void disconnectingFailsWhatWaitsAndAllowsANewConnection() {
    server.handle(QueryRequest.Cancel.class, _ -> new CompletableFuture<>());
    var waiting = caller.send(server.address(), new QueryRequest.Cancel("q"));
    caller.disconnect(server.address());
    assertThatThrownBy(() -> await(waiting)).hasMessageContaining("left the cluster");
    assertThat(await(caller.send(server.address(), new TrafficRequest())).of("BLOCK").frames())
        .isZero();
  }

  @Test
  void anErrorThatQuotesHalfACharacterArrives() {
    server.handle(
        QueryRequest.Cancel.class,
        _ ->
            CompletableFuture.failedFuture(
                new WeftException(ErrorCode.BAD_ARGUMENTS, "Found " + "😀".charAt(0))));
    assertThatThrownBy(() -> await(caller.send(server.address(), new QueryRequest.Cancel("q"))))
        .hasMessageContaining("Found ?");
  }

  @Test
  void aRequestThatNobodyHandlesIsRefused() {
    assertThatThrownBy(() -> await(caller.send(server.address(), new QueryRequest.Cancel("q"))))
        .hasMessageContaining("server is not ready");
  }

  @Test
  void aClientOfAnotherProtocolIsDropped() throws IOException {
    try (Socket stray = new Socket(server.address().host(), server.address().port())) {
      stray.setSoTimeout(20_000);
      stray.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".repeat(4).getBytes(UTF_8));
      // It gets a challenge, and zeros in place of a proof.
      assertThat(stray.getInputStream().readAllBytes()).hasSize(64).endsWith(new byte[32]);
    }
    assertThat(await(caller.send(server.address(), new TrafficRequest())).activeQueries()).isZero();
  }

  @Test
  void aTakenPortIsNamed() {
    int port = server.address().port();
    assertThatThrownBy(() -> Transport.listen("late", "127.0.0.1", port))
        .hasMessageContaining("Cannot listen on 127.0.0.1:" + port);
  }
}
