package dev.weft.worker.scheduling;

import dev.weft.block.concurrent.Pools;
import dev.weft.ckbridge.embedded.ThreadNiceness;
import dev.weft.plan.message.QueryRequest;
import java.util.concurrent.Executor;
import java.util.function.IntSupplier;

/**
 * A node's threads for queries. Those of a low priority have a second set, which the operating
 * system runs only when the others rest: within one set, even a lookup would wait for a slice.
 */
public final class QueryThreads implements AutoCloseable {
  /**
   * What one query has of them.
   *
   * @param count how many lanes it runs in
   * @param statementThreads how many threads a statement gets that starts now
   * @param drivers runs work that never blocks
   * @param blocking runs the calls to ClickHouse
   * @param yielding whether it is to leave the processors to others
   */
  public record Share(
      int count,
      IntSupplier statementThreads,
      Executor drivers,
      Executor blocking,
      boolean yielding) {}

  private final int threads;
  private final FairPool usual;
  private final FairPool yielding;

  public QueryThreads(int threads) {
    this.threads = threads;
    usual = new FairPool(Pools.computing("worker", threads));
    yielding = new FairPool(Pools.computing("low-worker", threads, ThreadNiceness::yieldForGood));
  }

  /**
   * A query has a lane for each slot that it may use, however busy the node is, so that it takes up
   * slots that become free. ClickHouse's threads are not scheduled with those, so a statement gets
   * fewer if three or more queries run when it starts.
   *
   * @param queries counts the node's queries, this one too
   */
  public Share share(QueryRequest.Schedule schedule, IntSupplier queries) {
    int count = Math.min(threads, schedule.slots());
    boolean low = schedule.priority() > QueryRequest.Schedule.USUAL_PRIORITY;
    return new Share(
        count,
        () -> Math.min(count, Math.ceilDiv(2 * threads, Math.max(1, queries.getAsInt()))),
        (low ? yielding : usual).account(schedule.priority()),
        Pools.BLOCKING,
        low);
  }

  public int count() {
    return threads;
  }

  public int busy() {
    return Math.min(threads, usual.busy() + yielding.busy());
  }

  @Override
  public void close() {
    usual.close();
    yielding.close();
  }
}
