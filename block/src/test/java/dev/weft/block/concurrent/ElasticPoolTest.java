package dev.weft.block.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.error.WeftException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ElasticPoolTest {
  @Test
  void aFullPoolRefusesATaskButKeepsAScheduledOne() {
    ElasticPool pool =
        new ElasticPool("test", 1, Thread.ofPlatform().daemon().factory(), Pools.TIMER);
    CompletableFuture<Boolean> release = new CompletableFuture<>();
    pool.execute(release::join);
    assertThatThrownBy(() -> pool.execute(() -> {}))
        .isInstanceOf(WeftException.class)
        .hasMessageContaining("All 1 test threads");
    CompletableFuture<Boolean> ranAfterRelease = new CompletableFuture<>();
    pool.schedule(Duration.ZERO, () -> ranAfterRelease.complete(release.isDone()));
    release.complete(true);
    assertThat(ranAfterRelease.join()).isTrue();
  }

  @Test
  void aNiceThreadStartsNoThread() {
    CompletableFuture<Thread> starter = new CompletableFuture<>();
    ThreadFactory noting =
        work -> {
          starter.complete(Thread.currentThread());
          return Thread.ofPlatform().daemon().unstarted(work);
        };
    ElasticPool pool = new ElasticPool("test", 1, noting, Pools.TIMER);
    ElasticPool.runNice(() -> pool.execute(() -> {}));
    assertThat(starter.join()).isNotSameAs(Thread.currentThread());
  }
}
