package dev.weft.storage.simulation;

import dev.weft.block.concurrent.Scheduler;
import dev.weft.block.error.WeftException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A scheduler under which one task runs at a time, and time passes only when a timer fires. A task
 * gives way at each {@link #pause} and wait, and a {@link Chooser} picks what runs next.
 */
public final class Simulation implements Scheduler {
  /** No scenario here needs a tenth of them. More mean that only periodic jobs still run. */
  private static final int MOST_STEPS = 50_000;

  /** Stands for the earliest timer among the candidates. */
  static final int TIMER = -1;

  /**
   * Picks one of the tasks that can run, given their ids. The first ran last, if that can go on.
   */
  interface Chooser {
    int choose(List<Integer> candidates);
  }

  private record Timeout(long due, int number, Runnable body) {}

  private final class Task {
    final int id = ++ids;
    final String name;
    final Semaphore turn = new Semaphore(0);
    BooleanSupplier ready = () -> true;

    Task(String name) {
      this.name = name;
    }

    @Override
    public String toString() {
      return name + "#" + id;
    }
  }

  private final Chooser chooser;
  private final List<Task> tasks = new ArrayList<>();
  private final Queue<Timeout> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timeout::due).thenComparingInt(Timeout::number));
  private final List<String> trace = new ArrayList<>();
  private final Semaphore paused = new Semaphore(0);
  private Task current;
  private Throwable failure;
  private long now;
  private int ids;

  Simulation(Chooser chooser) {
    this.chooser = chooser;
  }

  /**
   * Runs a scenario to its end. A failure of any task, or a deadlock, is reported with the trace.
   */
  void run(String schedule, Consumer<Simulation> scenario) {
    CompletableFuture<?> end = spawn("scenario", () -> scenario.accept(this));
    // Among virtual threads, a turn is handed over without the operating system.
    CompletableFuture.runAsync(() -> drive(end), Thread::startVirtualThread)
        .orTimeout(2, TimeUnit.MINUTES)
        .join();
    if (failure != null) {
      throw new AssertionError(
          "Under " + schedule + ", after:\n" + String.join("\n", trace), failure);
    }
  }

  private void drive(CompletableFuture<?> end) {
    for (int step = 0; failure == null && !(end.isDone() && tasks.isEmpty()); step++) {
      List<Task> runnable =
          new ArrayList<>(tasks.stream().filter(task -> task.ready.getAsBoolean()).toList());
      if (runnable.remove(current)) {
        runnable.addFirst(current);
      }
      List<Integer> candidates = new ArrayList<>(runnable.stream().map(task -> task.id).toList());
      if (!timers.isEmpty() && !end.isDone()) {
        candidates.add(TIMER);
      }
      if (candidates.isEmpty() || step > MOST_STEPS) {
        failure = new AssertionError("These tasks wait forever: " + tasks);
        return;
      }
      int choice = chooser.choose(candidates);
      current = choice < runnable.size() ? runnable.get(choice) : fire(timers.remove());
      current.turn.release();
      paused.acquireUninterruptibly();
    }
  }

  private Task fire(Timeout timer) {
    now = timer.due();
    return start("timer", timer.body());
  }

  private Task start(String name, Runnable body) {
    Task task = new Task(name);
    tasks.add(task);
    Thread.startVirtualThread(
        () -> {
          task.turn.acquireUninterruptibly();
          try {
            body.run();
          } catch (RuntimeException | Error thrown) {
            failure = thrown;
          } finally {
            tasks.remove(task);
            paused.release();
          }
        });
    return task;
  }

  /** Starts a task, and gives its end. */
  public CompletableFuture<?> spawn(String name, Runnable body) {
    CompletableFuture<?> end = new CompletableFuture<>();
    start(
        name,
        () -> {
          body.run();
          end.complete(null);
        });
    return end;
  }

  @Override
  public void execute(Runnable task) {
    start("pool", task);
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    if (delay.isPositive()) {
      timers.add(new Timeout(now + delay.toNanos(), ++ids, task));
    } else {
      execute(task);
    }
  }

  @Override
  public long nanoTime() {
    return now;
  }

  /** Lets other tasks run before the caller's next step, which the trace names. */
  public void pause(String step) {
    giveWay(() -> true);
    trace.add(current + ": " + step);
  }

  /** Returns with the condition true. */
  public void await(BooleanSupplier condition) {
    if (!condition.getAsBoolean()) {
      giveWay(condition);
    }
  }

  public <T> T join(CompletableFuture<T> future) {
    await(future::isDone);
    if (future.isCompletedExceptionally()) {
      throw WeftException.from(future.exceptionNow());
    }
    return future.resultNow();
  }

  public void sleep(Duration time) {
    CompletableFuture<?> over = new CompletableFuture<>();
    schedule(time, () -> over.complete(null));
    await(over::isDone);
  }

  /** Returns once no other task is left. Timers may be. */
  public void awaitIdle() {
    await(() -> tasks.size() == 1);
  }

  private void giveWay(BooleanSupplier until) {
    Task task = current;
    task.ready = until;
    paused.release();
    task.turn.acquireUninterruptibly();
  }

  /** A lock for the tasks of this simulation. It is not reentrant. */
  public ReadWriteLock newLock() {
    SimulatedLock[] sides = new SimulatedLock[2];
    sides[0] = new SimulatedLock(() -> sides[1].holders == 0);
    sides[1] = new SimulatedLock(() -> sides[0].holders + sides[1].holders == 0);
    return new Sides(sides[0], sides[1]);
  }

  private record Sides(Lock readLock, Lock writeLock) implements ReadWriteLock {}

  private final class SimulatedLock implements Lock {
    private final BooleanSupplier free;
    private int holders;

    SimulatedLock(BooleanSupplier free) {
      this.free = free;
    }

    @Override
    public void lock() {
      giveWay(free);
      holders++;
    }

    @Override
    public void unlock() {
      holders--;
    }

    @Override
    public void lockInterruptibly() {
      lock();
    }

    @Override
    public boolean tryLock() {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Condition newCondition() {
      throw new UnsupportedOperationException();
    }
  }
}
