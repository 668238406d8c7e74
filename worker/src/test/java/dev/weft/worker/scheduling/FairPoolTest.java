package dev.weft.worker.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.block.concurrent.Pools;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairPoolTest {
  /** Each turn takes 5 ms, and asks for the next. */
  private static void spin(Executor account, int turns, AtomicInteger done) {
    account.execute(
        () -> {
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
          if (done.incrementAndGet() < turns) {
            spin(account, turns, done);
          }
        });
  }

  private static void await(AtomicInteger done, int turns) {
    while (done.get() < turns) {
      Thread.onSpinWait();
    }
  }

  @Test
  void aShortQueryOvertakesLongOnes() {
    try (FairPool pool = new FairPool(Pools.computing("test", 1))) {
      AtomicInteger ofLong = new AtomicInteger();
      IntStream.range(0, 3).forEach(_ -> spin(pool.account(5), 150, ofLong));
      await(ofLong, 100);
      AtomicInteger ofShort = new AtomicInteger();
      int before = ofLong.get();
      spin(pool.account(5), 5, ofShort);
      await(ofShort, 5);
      // Taking turns, they would have had 15.
      assertThat(ofLong.get() - before).isLessThan(8);
      await(ofLong, 152);
    }
  }

  @Test
  void timeIsSharedByWeight() {
    try (FairPool pool = new FairPool(Pools.computing("test", 1))) {
      AtomicInteger urgent = new AtomicInteger();
      AtomicInteger usual = new AtomicInteger();
      spin(pool.account(1), 100, urgent);
      spin(pool.account(5), 50, usual);
      await(urgent, 100);
      assertThat(usual.get()).isBetween(10, 40);
      await(usual, 50);
    }
  }
}
