package dev.weft.block.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TaskGroupTest {
  private static final Duration PERIOD = Duration.ofMillis(1);

  @Test
  void aPeriodicJobSurvivesItsFailures() throws Exception {
    List<Runnable> failures =
        List.of(
            () -> {
              throw new WeftException(ErrorCode.NETWORK_ERROR, "expected");
            },
            () -> {
              throw new IllegalStateException("unexpected");
            },
            () -> {
              throw new StackOverflowError();
            });
    Iterator<Runnable> runs = failures.iterator();
    CountDownLatch survived = new CountDownLatch(1);
    TaskGroup group = TaskGroup.serial(Pools.BLOCKING);
    group.repeat(
        "test",
        PERIOD,
        () -> (runs.hasNext() ? runs.next() : (Runnable) survived::countDown).run());
    assertThat(survived.await(30, TimeUnit.SECONDS)).isTrue();
    group.shutdown();
  }

  @Test
  void aPeriodicJobEndsWithItsGroup() {
    Deque<Runnable> due = new ArrayDeque<>();
    TaskGroup group =
        TaskGroup.serial(
            new Scheduler() {
              @Override
              public void execute(Runnable task) {
                due.add(task);
              }

              @Override
              public void schedule(Duration delay, Runnable task) {
                due.add(task);
              }
            });
    AtomicInteger runs = new AtomicInteger();
    group.repeat("test", PERIOD, runs::incrementAndGet);
    due.remove().run();
    group.shutdown();
    due.remove().run();
    assertThat(runs).hasValue(1);
    assertThat(due).isEmpty();
  }

  @Test
  void serialTasksRunInOrderAndAllEndBeforeTermination() {
    TaskGroup group = TaskGroup.serial(Pools.BLOCKING);
    List<Integer> expected = IntStream.range(0, 10_000).boxed().toList();
    List<Integer> ran = new ArrayList<>();
    expected.forEach(number -> group.execute(() -> ran.add(number)));
    group.shutdown();
    group.awaitTermination();
    assertThat(ran).isEqualTo(expected);
    assertThatThrownBy(() -> group.execute(() -> {}))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void aStuckGroupStallsNoOtherAndIsInterruptedByShutdownNow() {
    TaskGroup stuck = TaskGroup.serial(Pools.BLOCKING);
    CompletableFuture<?> waiting =
        CompletableFuture.runAsync(() -> new Signal().await(() -> false), stuck);
    CompletableFuture<?> queued = CompletableFuture.runAsync(() -> {}, stuck);
    CompletableFuture.runAsync(() -> {}, TaskGroup.serial(Pools.BLOCKING)).join();
    stuck.shutdownNow();
    stuck.awaitTermination();
    assertThatThrownBy(waiting::join).hasMessageContaining("shutting down");
    assertThat(queued).isNotDone();
  }
}
