package dev.weft.worker.exchange;

import dev.weft.block.Block;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.message.TaskWiring;
import dev.weft.plan.physical.PlanNode;
import dev.weft.shuffle.exchange.ExchangeConsumer;
import dev.weft.shuffle.exchange.Exchanges;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** The rows that one task receives from another stage. */
public final class StageInput {
  private final ExchangeConsumer consumer;
  private final int senders;
  private final LongConsumer onRows;
  private final AtomicInteger open = new AtomicInteger();

  public StageInput(
      QueryRequest.Run run,
      TaskId task,
      PlanNode.Receive plan,
      Exchanges exchanges,
      LongConsumer onRows) {
    TaskWiring wiring = new TaskWiring(run);
    List<Exchanges.Sender> sources =
        wiring.senders(task, plan).stream()
            .map(id -> new Exchanges.Sender(id, wiring.node(id)))
            .toList();
    this.senders = sources.size();
    this.onRows = onRows;
    consumer = exchanges.consumer(task, sources, plan.types());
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
    return new Operator() {
      @Override
      public Step next() {
        Block block = consumer.poll(sender);
        if (block != null) {
          onRows.accept(block.rows());
          return Step.of(block);
        }
        return consumer.finished(sender) ? Step.END : new Step.Wait(consumer.available(sender));
      }

      @Override
      public void close() {
        if (open.decrementAndGet() == 0) {
          consumer.close();
        }
      }
    };
  }
}
