package dev.weft.shuffle;

import static dev.weft.shuffle.Peers.await;
import static dev.weft.shuffle.exchange.ExchangeConsumer.ANY_SENDER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.Block;
import dev.weft.block.column.LongColumn;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.message.TrafficRequest;
import dev.weft.shuffle.exchange.ExchangeConsumer;
import dev.weft.shuffle.exchange.ExchangeProducer;
import dev.weft.shuffle.exchange.Exchanges;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExchangeTest {
  private static final List<Type> TYPES = List.of(Types.INT64);
  private static final int ROWS = 16_384;

  @RegisterExtension final Peers peers = new Peers();
  private final Transport left = peers.start("left");
  private final Transport right = peers.start("right");

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyReceiverGetsEverySendersBlocksInOrder(boolean compress) {
    List<Transport> nodes =
        List.of(peers.start("a", compress), peers.start("b", compress), peers.start("c", compress));
    int blocks = 60;
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      List<CompletableFuture<Long>> sent = new ArrayList<>();
      List<CompletableFuture<?>> read = new ArrayList<>();
      for (int task = 0; task < nodes.size(); task++) {
        ExchangeProducer producer = producer("q", nodes.get(task), task, nodes);
        sent.add(CompletableFuture.supplyAsync(() -> pour(producer, blocks), threads));
        ExchangeConsumer consumer = consumer("q", nodes.get(task), task, nodes);
        for (int sender = 0; sender < nodes.size(); sender++) {
          int from = sender;
          read.add(
              CompletableFuture.runAsync(
                  () -> assertThat(drain(consumer, from)).isEqualTo(numbers(blocks)), threads));
        }
      }
      read.forEach(Peers::await);
      long plainBytes = 2L * blocks * ROWS * Long.BYTES;
      assertThat(sent.stream().map(Peers::await))
          .allMatch(bytes -> compress ? bytes < plainBytes / 10 : bytes > plainBytes);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStalledReceiverStopsOnlyItsOwnSender(boolean local) {
    Transport receiver = local ? left : right;
    ExchangeProducer stalled = producer("stalled", left, 0, List.of(receiver));
    int sent = 0;
    while (stalled.ready().isDone()) {
      stalled.send(0, block(sent++));
      assertThat(sent).isLessThan(20);
    }
    ExchangeProducer other = producer("other", left, 0, List.of(receiver));
    var pouring = CompletableFuture.supplyAsync(() -> pour(other, 100));
    assertThat(drain(consumer("other", receiver, 0, List.of(left)), 0)).isEqualTo(numbers(100));
    await(pouring);
    CompletableFuture<?> ready = stalled.ready();
    assertThat(ready).isNotDone();

    ExchangeConsumer late = consumer("stalled", receiver, 0, List.of(left));
    for (int number = 0; number < sent; number++) {
      assertThat(first(late.poll(ANY_SENDER))).isEqualTo(number);
    }
    await(ready);
    assertThat(late.finished(ANY_SENDER)).isFalse();
  }

  @Test
  void localBlocksPassByReference() {
    Block block = block(1);
    ExchangeProducer producer = producer("q", left, 0, List.of(left));
    producer.send(0, block);
    assertThat(consumer("q", left, 0, List.of(left)).poll(0)).isSameAs(block);
    assertThat(producer.bytesSent()).isZero();
  }

  @Test
  void rowsWithoutColumnsAndHugeBlocksArrive() {
    ExchangeProducer counts =
        left.exchanges()
            .producer(
                new TaskId("counts", 1, 0, 0),
                List.of(new Exchanges.Receiver(new TaskId("counts", 0, 0, 0), right.address())),
                List.of());
    counts.send(0, new Block(List.of(), 7));
    await(counts.finish());
    assertThat(rows(consumer("counts", right, 0, List.of(left)))).containsExactly(7);

    ExchangeProducer huge = producer("huge", left, 0, List.of(right));
    huge.send(0, new Block(List.of(new LongColumn(new long[5_000_000], null)), 5_000_000));
    await(huge.finish());
    assertThat(rows(consumer("huge", right, 0, List.of(left))))
        .containsExactly(2_500_000, 2_500_000);
  }

  @Test
  void closedReceiversReleaseTheSenderEvenBeforeItOpens() {
    consumer("q", right, 1, List.of(left)).close();
    await(right.send(left.address(), new TrafficRequest()));
    ExchangeProducer producer = producer("q", left, 0, List.of(left, right));
    while (producer.ready().isDone()) {
      producer.broadcast(block(0));
    }
    assertThat(producer.bytesSent()).isZero();
    assertThat(producer.unwanted()).isNotDone();
    consumer("q", left, 0, List.of(left)).close();
    assertThat(producer.unwanted()).isCompleted();
    assertThat(producer.ready()).isCompleted();
    assertThat(producer.finish()).isCompleted();
  }

  @Test
  void aLostNodeFailsBothEndsButNotWhatItHadFinished() {
    pour(producer("whole", left, 0, List.of(right)), 2);
    producer("cut", left, 0, List.of(right)).send(0, block(0));
    await(left.send(right.address(), new TrafficRequest()));
    ExchangeConsumer whole = consumer("whole", right, 0, List.of(left));
    ExchangeConsumer silent = consumer("silent", right, 0, List.of(left));
    CompletableFuture<?> unwanted = producer("back", right, 0, List.of(left)).unwanted();
    left.close();
    assertThatThrownBy(() -> drain(silent, 0)).hasMessageContaining("Lost contact with left");
    assertThatThrownBy(() -> await(unwanted)).hasMessageContaining("Lost contact with left");
    assertThatThrownBy(() -> drain(consumer("cut", right, 0, List.of(left)), 0))
        .hasMessageContaining("Lost contact with left");
    assertThat(drain(whole, 0)).isEqualTo(numbers(2));
  }

  @Test
  void aReleasedQueryHoldsNothingAndNeverLooksFinished() {
    ExchangeConsumer consumer = consumer("q", right, 0, List.of(left));
    CompletableFuture<?> waiting = consumer.available(0);
    right.exchanges().release("q");
    assertThat(waiting).isDone();
    pour(producer("q", left, 0, List.of(right)), 2);
    assertThat(await(left.send(right.address(), new TrafficRequest())).activeQueries()).isZero();
    assertThatThrownBy(() -> consumer.finished(0)).hasMessageContaining("cancelled");
    assertThatThrownBy(() -> consumer("q", right, 0, List.of(left)).poll(0))
        .hasMessageContaining("cancelled");
  }

  private static ExchangeProducer producer(
      String query, Transport node, int task, List<Transport> to) {
    List<Exchanges.Receiver> receivers =
        IntStream.range(0, to.size())
            .mapToObj(
                index ->
                    new Exchanges.Receiver(new TaskId(query, 0, index, 0), to.get(index).address()))
            .toList();
    return node.exchanges().producer(new TaskId(query, 1, task, 0), receivers, TYPES);
  }

  private static ExchangeConsumer consumer(
      String query, Transport node, int task, List<Transport> from) {
    List<Exchanges.Sender> senders =
        IntStream.range(0, from.size())
            .mapToObj(
                index ->
                    new Exchanges.Sender(new TaskId(query, 1, index, 0), from.get(index).address()))
            .toList();
    return node.exchanges().consumer(new TaskId(query, 0, task, 0), senders, TYPES);
  }

  private static long pour(ExchangeProducer producer, int blocks) {
    for (int number = 0; number < blocks; number++) {
      await(producer.ready());
      producer.broadcast(block(number));
    }
    await(producer.finish());
    return producer.bytesSent();
  }

  private static List<Long> drain(ExchangeConsumer consumer, int sender) {
    return blocks(consumer, sender).stream().map(ExchangeTest::first).toList();
  }

  private static List<Integer> rows(ExchangeConsumer consumer) {
    return blocks(consumer, ANY_SENDER).stream().map(Block::rows).toList();
  }

  private static List<Block> blocks(ExchangeConsumer consumer, int sender) {
    List<Block> blocks = new ArrayList<>();
    while (!consumer.finished(sender)) {
      await(consumer.available(sender));
      Optional.ofNullable(consumer.poll(sender)).ifPresent(blocks::add);
    }
    return blocks;
  }

  private static List<Long> numbers(int count) {
    return LongStream.range(0, count).boxed().toList();
  }

  private static Block block(long number) {
    long[] values = new long[ROWS];
    Arrays.fill(values, number);
    return new Block(List.of(new LongColumn(values, null)), ROWS);
  }

  private static long first(Block block) {
    long[] values = ((LongColumn) block.column(0)).values();
    assertThat(values[ROWS - 1]).isEqualTo(values[0]);
    return values[0];
  }
}
