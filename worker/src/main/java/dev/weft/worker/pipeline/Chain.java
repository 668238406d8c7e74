package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Concatenates the rows of several operators. Each is closed before the next is created. */
public final class Chain implements Operator {
  private final Supplier<@Nullable Operator> following;
  private final Runnable onClose;
  private @Nullable Operator current;

  /** The supplier gives null after the last. */
  public Chain(Operator first, Supplier<@Nullable Operator> following, Runnable onClose) {
    this.current = first;
    this.following = following;
    this.onClose = onClose;
  }

  /**
   * Returns an operator that emits no rows, and passes its input's blocks to a consumer.
   *
   * @param atEnd is called once at the input's end, and returns a future that the operator then
   *     waits for
   */
  public static Operator consuming(
      Operator input, Consumer<Block> taker, Supplier<CompletableFuture<?>> atEnd) {
    return new Operator() {
      private @Nullable CompletableFuture<?> awaited;

      @Override
      public Step next() {
        if (awaited != null) {
          return awaited.isDone() ? Step.END : new Step.Wait(awaited);
        }
        Step step = input.next();
        if (step instanceof Step.Rows(Block block)) {
          taker.accept(block);
        } else if (step instanceof Step.End) {
          awaited = atEnd.get();
        }
        return step instanceof Step.Wait ? step : Step.AGAIN;
      }

      @Override
      public void close() {
        input.close();
      }
    };
  }

  @Override
  public Step next() {
    Operator running = current;
    if (running == null) {
      return Step.END;
    }
    Step step = running.next();
    if (!(step instanceof Step.End)) {
      return step;
    }
    current = null;
    running.close();
    current = following.get();
    return Step.AGAIN;
  }

  @Override
  public void close() {
    if (current != null) {
      current.close();
    }
    onClose.run();
  }
}
