package dev.weft.worker.scan;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.BlockQueue;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Adds columns that ClickHouse computes. Each block waits here until its rows come back, in order.
 */
public final class EngineProject implements Operator {
  /** One thread keeps ClickHouse's rows in the order in which they were fed. */
  private static final Map<String, String> IN_ORDER =
      Map.of(
          "max_threads", "1",
          "input_format_parallel_parsing", "0",
          "parallelize_output_from_storages", "0");

  private final Operator input;
  private final List<Integer> arguments;
  private final Sink feeding;
  private final Operator computed;
  private final Reservation memory;
  private final Deque<Block> waiting = new ArrayDeque<>();
  private int waitingDone;
  private Block answer = new Block(List.of(), 0);
  private int answerDone;
  private boolean fed;
  private boolean inputEnded;

  public EngineProject(
      Operator input, PlanNode.EngineProject plan, ScanStatements statements, QueryMemory memory) {
    this.memory = memory.reservation("rows that wait for ClickHouse");
    this.input = input;
    arguments = plan.arguments();
    List<Type> sent = arguments.stream().map(plan.input().types()::get).toList();
    BlockQueue toEngine = new BlockQueue(memory, 1, 1);
    feeding = toEngine.writer();
    computed =
        new FedStatement(
                List.of(FedStatement.encoding(toEngine, sent)),
                sent,
                plan.sql(),
                IN_ORDER,
                statements)
            .readers(1, plan.added(), Integer.MAX_VALUE, memory)
            .getFirst();
  }

  @Override
  public Step next() {
    if (answerDone == answer.rows()) {
      Step step = nextAnswer();
      if (!(step instanceof Step.Rows(Block block))) {
        if (step instanceof Step.End && !waiting.isEmpty()) {
          throw unequalRows();
        }
        return step;
      }
      answer = block;
      answerDone = 0;
    }
    Block held = waiting.peek();
    if (held == null) {
      throw unequalRows();
    }
    int rows = Math.min(held.rows() - waitingDone, answer.rows() - answerDone);
    List<Column> columns = new ArrayList<>(held.slice(waitingDone, rows).columns());
    columns.addAll(answer.slice(answerDone, rows).columns());
    answerDone += rows;
    waitingDone += rows;
    if (waitingDone == held.rows()) {
      memory.shrink(waiting.remove().bytes());
      waitingDone = 0;
    }
    return Step.of(new Block(columns, rows));
  }

  /**
   * Offers input whenever no answer is ready, so nothing deadlocks, however many rows ClickHouse
   * wants before it answers. A lane without rows starts no statement.
   */
  private Step nextAnswer() {
    Step result = fed ? computed.next() : inputEnded ? Step.END : Step.AGAIN;
    if (!(result instanceof Step.Wait(CompletableFuture<?> answered))
        || inputEnded
        || feeding.unwanted().isDone()) {
      return result;
    }
    CompletableFuture<?> room = feeding.ready();
    switch (room.isDone() ? input.next() : new Step.Wait(room)) {
      case Step.Rows(Block block) -> {
        memory.grow(block.bytes());
        waiting.add(block);
        feeding.add(block.select(arguments));
        fed = true;
      }
      case Step.End _ -> {
        inputEnded = true;
        feeding.finish();
      }
      case Step.Wait(CompletableFuture<?> until) -> {
        return new Step.Wait(fed ? CompletableFuture.anyOf(until, answered) : until);
      }
    }
    return Step.AGAIN;
  }

  private static WeftException unequalRows() {
    return new WeftException(
        ErrorCode.BAD_ARGUMENTS,
        "A function that ClickHouse computes did not give one value for each row");
  }

  @Override
  public void close() {
    computed.close();
    input.close();
    waiting.clear();
    memory.clear();
  }
}
