package dev.weft.block.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WaitingTest {
  @Test
  void aSignalDuringTheTestOfTheConditionIsNotLost() {
    Signal signal = new Signal();
    AtomicInteger tests = new AtomicInteger();
    signal.await(
        () -> {
          signal.signalAll();
          return tests.incrementAndGet() == 3;
        });
    assertThat(tests).hasValue(3);
  }

  @Test
  void aWaitTellsWhetherItsConditionHeldInTime() {
    AtomicInteger tests = new AtomicInteger();
    assertThat(Backoff.await(Duration.ofMinutes(1), () -> tests.incrementAndGet() == 3)).isTrue();
    assertThat(Backoff.await(Duration.ofMillis(5), () -> false)).isFalse();
    assertThat(new Signal().await(Duration.ofMillis(5), () -> false)).isFalse();
  }
}
