package dev.weft.worker.exchange;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.message.TaskWiring;
import dev.weft.plan.physical.Stage;
import dev.weft.shuffle.Messenger;
import dev.weft.shuffle.exchange.ExchangeProducer;
import dev.weft.shuffle.exchange.Exchanges;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.vector.Positions;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Sends one task's rows to the tasks that read its stage. */
public final class StageOutput {
  private final QueryRequest.Run run;
  private final Messenger messenger;
  private final Stage stage;
  private final List<Type> types;
  private final ExchangeProducer producer;
  private final int receivers;
  private final int localReceiver;
  private final int[] ownerOfBucket;
  private final AtomicInteger unfinished = new AtomicInteger();
  private final AtomicInteger turn = new AtomicInteger();
  private final AtomicLong rowsSent = new AtomicLong();
  private final AtomicBoolean oversized = new AtomicBoolean();
  private volatile CompletableFuture<?> delivered = Sink.NOW;

  public StageOutput(QueryRequest.Run run, TaskId task, Exchanges exchanges, Messenger messenger) {
    this.run = run;
    this.messenger = messenger;
    stage = run.stage(task.stage());
    types = stage.root().types();
    TaskWiring wiring = new TaskWiring(run);
    Optional<Stage> reader = wiring.reader(stage.id());
    List<Exchanges.Receiver> targets =
        reader.isPresent()
            ? wiring.receivers(task, reader.get()).stream()
                .map(id -> new Exchanges.Receiver(id, wiring.node(id)))
                .toList()
            : List.of(
                new Exchanges.Receiver(
                    new TaskId(run.query(), QueryRequest.Run.CLIENT_STAGE, 0, run.attempt()),
                    wiring.node(task)));
    receivers = targets.size();
    localReceiver =
        targets.stream().map(Exchanges.Receiver::node).toList().indexOf(wiring.node(task));
    ownerOfBucket =
        reader.isPresent() && reader.get().placement() instanceof Stage.Placement.Buckets(int count)
            ? owners(run.tasks().get(reader.get().id()), count)
            : Positions.all(receivers);
    producer = exchanges.producer(task, targets, types);
  }

  /** Returns a sink for one driver. All sinks must be created before any is used. */
  public Sink sink(int blockRows, QueryMemory memory) {
    Function<Consumer<Block>, Sink> sized = send -> new SizedSink(sending(send), blockRows, memory);
    return switch (stage.output()) {
      case Stage.Output.Gather _ -> sized.apply(block -> producer.send(0, block));
      case Stage.Output.Broadcast broadcast ->
          sized.apply(
              block -> {
                producer.broadcast(block);
                watch(broadcast);
              });
      case Stage.Output.Keep _ -> throw new IllegalStateException("The rows stay on their node");
      case Stage.Output.Anywhere _ -> sized.apply(block -> producer.send(anyReceiver(), block));
      case Stage.Output.Hash hash ->
          HashRouter.toTasks(
              types,
              hash,
              IntStream.range(0, receivers)
                  .mapToObj(index -> sized.apply(block -> producer.send(index, block)))
                  .toList(),
              ownerOfBucket);
    };
  }

  /** Completes once all sinks are closed and their rows have arrived or are no longer wanted. */
  public CompletableFuture<?> delivered() {
    return delivered;
  }

  public long rowsSent() {
    return rowsSent.get();
  }

  public long bytesSent() {
    return producer.bytesSent();
  }

  private Sink sending(Consumer<Block> send) {
    unfinished.incrementAndGet();
    return new Sink() {
      @Override
      public CompletableFuture<?> ready() {
        return producer.ready();
      }

      @Override
      public void add(Block block) {
        rowsSent.addAndGet(block.rows());
        send.accept(block);
      }

      @Override
      public void finish() {
        if (unfinished.decrementAndGet() == 0) {
          delivered = producer.finish();
        }
      }

      @Override
      public CompletableFuture<?> unwanted() {
        return producer.unwanted();
      }
    };
  }

  /**
   * Reports a broadcast that is far larger than planned, assuming that the stage's other tasks send
   * as much as this one.
   */
  private void watch(Stage.Output.Broadcast broadcast) {
    if (rowsSent.get() > broadcast.mostRows() / run.tasks().get(stage.id()).size()
        && oversized.compareAndSet(false, true)) {
      var _ =
          messenger.send(
              run.initiator(), new QueryRequest.Oversized(run.query(), broadcast.join()));
    }
  }

  private int anyReceiver() {
    return localReceiver >= 0 ? localReceiver : Math.floorMod(turn.getAndIncrement(), receivers);
  }

  private static int[] owners(List<QueryRequest.Task> tasks, int buckets) {
    int[] owners = new int[buckets];
    for (int task = 0; task < tasks.size(); task++) {
      for (int bucket : tasks.get(task).splits()) {
        owners[bucket] = task;
      }
    }
    return owners;
  }
}
