package dev.weft.initiator.dispatch;

import com.google.common.base.Stopwatch;
import dev.weft.catalog.ResourceGroup;
import dev.weft.plan.message.NodeAddress;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A query's place in its resource group. Closing it gives the place up. */
public final class AdmissionTicket implements AutoCloseable {
  /**
   * A query whose client has taken no rows for this long gives up its place, until the client reads
   * again.
   */
  private static final Duration STALL = Duration.ofSeconds(1);

  final String id = UUID.randomUUID().toString();
  final ResourceGroup group;
  final CompletableFuture<Void> admitted = new CompletableFuture<>();
  final Stopwatch age = Stopwatch.createStarted();

  /** The master that knows of it. {@link Admission}'s lock guards it. */
  @Nullable NodeAddress master;

  private final Consumer<AdmissionTicket> onClose;
  private volatile @Nullable Stopwatch paused;

  AdmissionTicket(ResourceGroup group, Consumer<AdmissionTicket> onClose) {
    this.group = group;
    this.onClose = onClose;
  }

  public String groupName() {
    return group.name();
  }

  /** Completes when the query is admitted. It fails if the queue is full, or the wait too long. */
  public CompletableFuture<?> admitted() {
    return admitted;
  }

  /** Blocks until the query is admitted. Interrupting the thread ends the wait. */
  public void awaitTurn() {
    Waiting.on(admitted);
  }

  /** Records whether the query's rows are waiting for its client. */
  public void pause(boolean waiting) {
    paused = waiting ? Stopwatch.createStarted() : null;
  }

  boolean isStalled() {
    Stopwatch since = paused;
    return since != null && since.elapsed().compareTo(STALL) > 0;
  }

  @Override
  public void close() {
    onClose.accept(this);
  }
}
