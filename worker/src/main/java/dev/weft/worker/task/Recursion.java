package dev.weft.worker.task;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.settings.Settings;
import dev.weft.worker.key.KeyTable;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs a recursive CTE in one task, by iterating its step over the working table: the rows of the
 * previous round. What other stages send to the step is read once and kept.
 */
final class Recursion implements Operator {
  /**
   * Makes one round's operator, over the last round's rows and the kept ones of each sending stage.
   */
  interface Rounds {
    Operator start(List<Block> working, Map<Integer, List<Block>> received);
  }

  private final Map<Integer, Operator> unread;
  private final Map<Integer, List<Block>> received = new HashMap<>();
  private final Rounds rounds;
  private final long mostRounds;
  private final Reservation memory;
  private final @Nullable KeyTable seen;
  private Operator current;
  private List<Block> working = List.of();
  private List<Block> fresh = new ArrayList<>();
  private long round;

  Recursion(
      PlanNode.Recursion plan,
      Operator seed,
      Map<Integer, Operator> senders,
      Rounds rounds,
      long mostRounds,
      Reservation memory) {
    this.current = seed;
    this.unread = new HashMap<>(senders);
    this.rounds = rounds;
    this.mostRounds = mostRounds;
    this.memory = memory;
    this.seen = plan.distinct() ? new KeyTable(plan.types(), memory) : null;
    senders.keySet().forEach(stage -> received.put(stage, new ArrayList<>()));
  }

  @Override
  public Step next() {
    if (!unread.isEmpty()) {
      return keepReceived(unread.entrySet().iterator().next());
    }
    Step step = current.next();
    if (step instanceof Step.Rows(Block block)) {
      Block added = unseen(block);
      if (added.rows() > 0) {
        memory.grow(added.bytes());
        fresh.add(added);
      }
      return Step.of(added);
    }
    return step instanceof Step.End && !fresh.isEmpty() ? nextRound() : step;
  }

  private Step keepReceived(Map.Entry<Integer, Operator> sender) {
    Step step = sender.getValue().next();
    if (step instanceof Step.Rows(Block block)) {
      memory.grow(block.bytes());
      requireNonNull(received.get(sender.getKey())).add(block);
    } else if (step instanceof Step.End) {
      requireNonNull(unread.remove(sender.getKey())).close();
    }
    return step instanceof Step.Wait ? step : Step.AGAIN;
  }

  private Step nextRound() {
    if (++round > mostRounds) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED,
          "A recursive CTE still gave new rows after "
              + mostRounds
              + " rounds; the setting "
              + Settings.MAX_RECURSION.name()
              + " allows more");
    }
    Operator ended = current;
    current = rounds.start(fresh, received);
    ended.close();
    memory.shrink(working.stream().mapToLong(Block::bytes).sum());
    working = fresh;
    fresh = new ArrayList<>();
    return Step.AGAIN;
  }

  /**
   * Keeps only the rows that are new, for UNION without ALL. It relies on the table numbering new
   * keys in order.
   */
  private Block unseen(Block block) {
    if (seen == null) {
      return block;
    }
    int next = seen.size();
    int[] numbers = seen.insert(block);
    int[] kept = new int[block.rows()];
    int count = 0;
    for (int row = 0; row < block.rows(); row++) {
      if (numbers[row] == next) {
        kept[count++] = row;
        next++;
      }
    }
    return block.take(kept, count);
  }

  @Override
  public void close() {
    unread.values().forEach(Operator::close);
    current.close();
    memory.clear();
  }
}
