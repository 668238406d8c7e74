package dev.weft.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.error.WeftException;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.trust.Trust;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.util.ResourceLeakDetector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Starts transports on real sockets, and fails a test that leaks one of Netty's buffers. */
final class Peers implements AfterEachCallback {
  private static final List<String> LEAKS = new CopyOnWriteArrayList<>();

  static {
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
    ByteBufUtil.setLeakListener((_, records) -> LEAKS.add(records));
  }

  private final List<Transport> started = new ArrayList<>();

  Transport start(String name) {
    return start(name, false);
  }

  Transport start(String name, boolean compress) {
    started.add(
        new Transport(new NodeAddress(name, "127.0.0.1", 0), Trust.OF_THIS_PROCESS, compress));
    return started.getLast();
  }

  static <T> T await(CompletableFuture<T> future) {
    try {
      return future.orTimeout(30, TimeUnit.SECONDS).join();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    started.forEach(Transport::close);
    System.gc();
    // The detector reports what the collector found when the next buffer is allocated.
    ByteBuf probe = ByteBufAllocator.DEFAULT.directBuffer(1);
    probe.release();
    assertThat(LEAKS).isEmpty();
  }
}
