package dev.weft.worker.exchange;

import dev.weft.block.Block;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.type.Type;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.message.TaskWiring;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.settings.Settings;
import dev.weft.shuffle.exchange.ExchangeConsumer;
import dev.weft.shuffle.exchange.Exchanges;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.BlockSizer;
import dev.weft.worker.pipeline.EncodedRows;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows that one task receives from another stage. */
public final class StageInput {
  private final ExchangeConsumer consumer;
  private final int senders;
  private final int blockRows;
  private final QueryMemory memory;
  private final LongConsumer onRows;
  private final AtomicInteger open = new AtomicInteger();

  public StageInput(
      QueryRequest.Run run,
      TaskId task,
      PlanNode.Receive plan,
      Exchanges exchanges,
      QueryMemory memory,
      LongConsumer onRows) {
    this.blockRows = run.session().settings().get(Settings.BLOCK_ROWS).intValue();
    this.memory = memory;
    TaskWiring wiring = new TaskWiring(run);
    List<Exchanges.Sender> sources =
        wiring.senders(task, plan).stream()
            .map(id -> new Exchanges.Sender(id, wiring.node(id)))
            .toList();
    this.senders = sources.size();
    this.onRows = onRows;
    consumer = exchanges.consumer(task, sources, plan.types());
  }

  /** Whether the exchange's blocks can be fed to ClickHouse as they come. */
  public static boolean suitsEngine(QueryRequest.Run run, PlanNode.Receive plan) {
    return plan.order().isEmpty()
        && !plan.types().isEmpty()
        && plan.types().equals(run.stage(plan.stage()).root().types())
        && plan.types().stream()
            .allMatch(
                type ->
                    type.bare() instanceof Type.Opaque || ClickHouseForm.type(type).equals(type));
  }

  /**
   * Returns {@code count} streams that divide the rows among them, undecoded. The exchange must
   * {@linkplain #suitsEngine suit} that.
   */
  public List<EncodedRows> encoded(int count) {
    open.addAndGet(count);
    EncodedRows rows =
        new EncodedRows() {
          @Override
          public @Nullable ByteBuffer take() {
            while (!consumer.finished(ExchangeConsumer.ANY_SENDER)) {
              ByteBuffer block = consumer.pollEncoded(ExchangeConsumer.ANY_SENDER);
              if (block != null) {
                onRows.accept(NativeReader.rows(block));
                return block;
              }
              consumer.available(ExchangeConsumer.ANY_SENDER).join();
            }
            return null;
          }

          @Override
          public void close() {
            leave();
          }
        };
    return Collections.nCopies(count, rows);
  }

  /** Returns {@code count} operators that divide the rows among them. */
  public List<Operator> shared(int count) {
    return IntStream.range(0, count).mapToObj(_ -> reader(ExchangeConsumer.ANY_SENDER)).toList();
  }

  /** Returns one operator for each sender, which keeps that sender's order. */
  public List<Operator> bySender() {
    return IntStream.range(0, senders).mapToObj(this::reader).toList();
  }

  private Operator reader(int sender) {
    open.incrementAndGet();
    // A block that was forwarded undecoded has the size that ClickHouse gave it.
    BlockSizer splitter = new BlockSizer(blockRows, 0, memory);
    return new Operator() {
      @Override
      public Step next() {
        Block piece = splitter.poll();
        if (piece != null) {
          return Step.of(piece);
        }
        Block block = consumer.poll(sender);
        if (block == null) {
          return consumer.finished(sender) ? Step.END : new Step.Wait(consumer.available(sender));
        }
        onRows.accept(block.rows());
        if (block.rows() <= blockRows) {
          return Step.of(block);
        }
        splitter.add(block);
        return Step.AGAIN;
      }

      @Override
      public void close() {
        leave();
      }
    };
  }

  private void leave() {
    if (open.decrementAndGet() == 0) {
      consumer.close();
    }
  }
}
