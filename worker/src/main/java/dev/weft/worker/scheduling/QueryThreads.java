package dev.weft.worker.scheduling;

import dev.weft.ckbridge.embedded.ThreadNiceness;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.QueryRequest;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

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
  private final ExecutorService blocking =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().name("scan-", 0).factory());

  public QueryThreads(int threads) {
    this.threads = threads;
    usual = new FairPool(threads, factory("worker-"));
    ThreadFactory plain = factory("low-worker-");
    yielding =
        new FairPool(
            threads,
            work ->
                plain.newThread(
                    () -> {
                      ThreadNiceness.yieldForGood();
                      work.run();
                    }));
  }

  /**
   * With two or more other queries on the node, a query gets fewer lanes, since they fill the
   * threads too.
   */
  public Share share(QueryRequest.Schedule schedule, int otherQueries) {
    int count =
        Math.min(Math.min(threads, schedule.slots()), Math.ceilDiv(2 * threads, otherQueries + 1));
    if (schedule.priority() <= QueryRequest.Schedule.USUAL_PRIORITY) {
      return new Share(count, usual.account(schedule.priority()), blocking, false);
    }
    // ClickHouse's pooled threads would inherit the niceness of a caller that a nice thread
    // started.
    Executor starter = usual.account(1);
    return new Share(
        count,
        yielding.account(schedule.priority()),
        job -> starter.execute(() -> blocking.execute(job)),
        true);
  }

  public int count() {
    return threads;
  }

  public int busy() {
    return Math.min(threads, usual.busy() + yielding.busy());
  }

  private static ThreadFactory factory(String name) {
    return Thread.ofPlatform().daemon().name(name, 0).stackSize(MessageCodec.STACK_BYTES).factory();
  }

  @Override
  public void close() {
    usual.close();
    yielding.close();
    blocking.shutdown();
  }
}
