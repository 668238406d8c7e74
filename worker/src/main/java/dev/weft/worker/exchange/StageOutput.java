package dev.weft.worker.exchange;

import com.google.common.primitives.Ints;
import dev.weft.block.Block;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.type.Type;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.message.TaskWiring;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import dev.weft.shuffle.Messenger;
import dev.weft.shuffle.exchange.ExchangeProducer;
import dev.weft.shuffle.exchange.Exchanges;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.BlockSizer;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.vector.Positions;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sends one task's rows to the tasks that read its stage. */
public final class StageOutput {
  /** The most that a task buffers for all its receivers together. */
  private static final long BUFFER_BYTES = 32 << 20;

  /**
   * ClickHouse took twice the time for fed blocks of 5,000 rows as for blocks of 65,000, so it gets
   * larger ones than workers.
   */
  private static final int ENGINE_BLOCK_FACTOR = 4;

  private final QueryRequest.Run run;
  private final Messenger messenger;
  private final Stage stage;
  private final List<Type> types;
  private final ExchangeProducer producer;
  private final int receivers;
  private final int blockRows;
  private final boolean takesEncoded;
  private final List<SendBuffer> buffers;
  private final int localReceiver;
  private final int[] ownerOfBucket;
  private final AtomicInteger unfinished = new AtomicInteger();
  private final AtomicInteger turn = new AtomicInteger();
  private final AtomicLong rowsSent = new AtomicLong();
  private final AtomicBoolean oversized = new AtomicBoolean();
  private volatile CompletableFuture<?> delivered = Sink.NOW;

  public StageOutput(
      QueryRequest.Run run,
      TaskId task,
      Exchanges exchanges,
      Messenger messenger,
      QueryMemory memory) {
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
    boolean feedsEngine =
        reader.stream()
            .flatMap(Stage::operators)
            .anyMatch(
                node ->
                    node instanceof PlanNode.EngineQuery(PlanNode.Receive input, _, _)
                        && input.stage() == stage.id()
                        && StageInput.suitsEngine(run, input));
    boolean merged =
        reader.stream()
            .flatMap(Stage::operators)
            .anyMatch(
                node ->
                    node instanceof PlanNode.Receive input
                        && input.stage() == stage.id()
                        && !input.order().isEmpty());
    blockRows =
        run.session().settings().get(Settings.BLOCK_ROWS).intValue()
            * (feedsEngine ? ENGINE_BLOCK_FACTOR : 1);
    boolean toAll =
        stage.output() instanceof Stage.Output.Broadcast
            || (stage.output() instanceof Stage.Output.Gather && receivers == 1);
    // ClickHouse finds fed columns by name, and a scan's names are its own.
    takesEncoded = toAll && !feedsEngine && !merged && receivers > (localReceiver < 0 ? 0 : 1);
    int count = stage.output() instanceof Stage.Output.Hash ? receivers : 1;
    long enoughBytes = Math.min(BlockSizer.ENOUGH_BYTES, BUFFER_BYTES / Math.max(1, count));
    buffers =
        Stream.generate(() -> new SendBuffer(new BlockSizer(blockRows, enoughBytes, memory)))
            .limit(count)
            .toList();
    producer = exchanges.producer(task, targets, types);
  }

  /** Returns a sink for one driver. All sinks must be created before any is used. */
  public Sink sink() {
    return switch (stage.output()) {
      case Stage.Output.Gather _ -> buffered(0, block -> producer.send(0, block));
      case Stage.Output.Broadcast _ -> buffered(0, producer::broadcast);
      case Stage.Output.Keep _ -> throw new IllegalStateException("The rows stay on their node");
      case Stage.Output.Anywhere _ -> buffered(0, block -> producer.send(anyReceiver(), block));
      case Stage.Output.Hash hash ->
          HashRouter.toTasks(
              types,
              hash,
              IntStream.range(0, receivers)
                  .mapToObj(index -> buffered(index, block -> producer.send(index, block)))
                  .toList(),
              ownerOfBucket);
    };
  }

  /**
   * The size of the blocks that a sink sends with the fewest copies: a shuffle's parts then need
   * neither coalescing nor splitting.
   */
  public int preferredRows() {
    return Ints.saturatedCast((long) blockRows * Math.max(1, buffers.size() * 3 / 4));
  }

  /**
   * Returns what sends a scan's Native blocks on undecoded, if they go to another node and need no
   * routing. Only a driver whose sink is ready may call it.
   */
  public Optional<Consumer<ByteBuffer>> forwarder() {
    return !takesEncoded
        ? Optional.empty()
        : Optional.of(
            block -> {
              count(NativeReader.rows(block));
              producer.broadcastEncoded(block);
            });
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

  private Sink buffered(int buffer, Consumer<Block> send) {
    return buffers.get(buffer).sink(sending(send));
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
        count(block.rows());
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
  private void count(int rows) {
    long sent = rowsSent.addAndGet(rows);
    if (stage.output() instanceof Stage.Output.Broadcast(int join, long mostRows)
        && sent > mostRows / run.tasks().get(stage.id()).size()
        && oversized.compareAndSet(false, true)) {
      var _ = messenger.send(run.initiator(), new QueryRequest.Oversized(run.query(), join));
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
