package dev.weft.block.concurrent;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The thread pools of a process. The shared ones are never shut down, so several servers can run in
 * one JVM: a service that must stop its own tasks runs them in a {@link TaskGroup}.
 */
public final class Pools {
  /** Enough to recurse through the deepest plan or message. Only the pages in use take memory. */
  public static final long STACK_BYTES = 64L << 20;

  /**
   * A backstop, far above what the limits on connections and queries admit. ClickHouse has the
   * same.
   */
  private static final int MOST_THREADS = 10_000;

  /** One thread, for short steps that never block. */
  public static final Scheduler TIMER = new Timer(factory("timer-", 0));

  /**
   * For work that blocks: calls to ClickHouse, ZooKeeper, the disk or the object store. These are
   * platform threads, since a native call would pin the carrier of a virtual one.
   */
  public static final Scheduler BLOCKING =
      new ElasticPool("blocking", MOST_THREADS, factory("blocking-", STACK_BYTES), TIMER);

  /** For client connections and their statements, which so cannot use up {@link #BLOCKING}. */
  public static final Scheduler CLIENTS =
      new ElasticPool("client", MOST_THREADS, factory("client-", STACK_BYTES), TIMER);

  /**
   * A virtual thread for each task. Only for tasks that wait on a socket and make no native call.
   */
  public static final Executor SOCKETS =
      Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("socket-", 0).factory());

  private Pools() {}

  /** A pool with a queue, whose threads end when idle. Its tasks must not wait for each other. */
  public static ExecutorService queueing(String name, int threads, long stackBytes) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            factory(name + "-", stackBytes));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** A pool for tasks that never block and are {@link Comparable}. The least task runs first. */
  public static ThreadPoolExecutor computing(String name, int threads) {
    return computing(threads, factory(name + "-", STACK_BYTES));
  }

  /**
   * The same, at a low priority.
   *
   * @param lowerPriority raises the niceness of the thread that runs it
   */
  public static ThreadPoolExecutor computing(String name, int threads, Runnable lowerPriority) {
    ThreadFactory plain = factory(name + "-", STACK_BYTES);
    return computing(
        threads,
        work ->
            plain.newThread(
                () -> {
                  lowerPriority.run();
                  ElasticPool.runNice(work);
                }));
  }

  /** All threads start now, so that none inherits the niceness of whoever first has work. */
  private static ThreadPoolExecutor computing(int threads, ThreadFactory factory) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads, threads, 0, TimeUnit.SECONDS, new PriorityBlockingQueue<>(), factory);
    pool.prestartAllCoreThreads();
    return pool;
  }

  private static ThreadFactory factory(String prefix, long stackBytes) {
    return Thread.ofPlatform().daemon().name(prefix, 0).stackSize(stackBytes).factory();
  }
}
