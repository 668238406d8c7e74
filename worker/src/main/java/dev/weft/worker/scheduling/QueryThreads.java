package dev.weft.worker.scheduling;

import dev.weft.block.concurrent.Pools;
import dev.weft.ckbridge.embedded.ThreadNiceness;
import dev.weft.plan.message.QueryRequest;
import java.util.concurrent.Executor;

/**
 * A node's threads for queries. Those of a low priority have a second set, which the operating
 * system runs only when the others rest: within one set, even a lookup would wait for a slice.
 */
public final class QueryThreads implements AutoCloseable {
  /**
   * What one query has of them.
   *
   * @param count how many lanes it runs in, and how many threads its statements get
   * @param drivers runs work that never blocks
   * @param blocking runs the calls to ClickHouse
   * @param yielding whether it is to leave the processors to others
   */
  public record Share(int count, Executor drivers, Executor blocking, boolean yielding) {}

  private final int threads;
  private final FairPool usual;
  private final FairPool yielding;

  public QueryThreads(int threads) {
    this.threads = threads;
    usual = new FairPool(Pools.computing("worker", threads));
    yielding = new FairPool(Pools.computing("low-worker", threads, ThreadNiceness::yieldForGood));
  }

  /**
   * With two or more other queries on the node, a query gets fewer lanes, since they fill the
   * threads too.
   */
  public Share share(QueryRequest.Schedule schedule, int otherQueries) {
    int count =
        Math.min(Math.min(threads, schedule.slots()), Math.ceilDiv(2 * threads, otherQueries + 1));
    boolean low = schedule.priority() > QueryRequest.Schedule.USUAL_PRIORITY;
    return new Share(
        count, (low ? yielding : usual).account(schedule.priority()), Pools.BLOCKING, low);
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
