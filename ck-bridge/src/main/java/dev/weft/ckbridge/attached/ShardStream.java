package dev.weft.ckbridge.attached;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.PrefetchedStream;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A scan of one shard. Where that has several replicas, the first rows are held back. Until they
 * are given, another replica can take the place of one that is lost, or race one that lags.
 */
public final class ShardStream {
  /** What is read, in whatever way a replica needs. */
  public interface Scan {
    /** Starts the scan under an id, by which it is cancelled. */
    BlockStream open(Server server, String id);

    /** Throws if the rows that a replica has begun to give must not be used. */
    void verify(Server server);

    /** Stops the attempt of this id. It does not block. */
    void cancel(String id);
  }

  /** What every attempt runs. A cancel of {@code id} reaches the attempts too. */
  private record Job(String id, Scan scan, long heldBytes) {
    CompletableFuture<ShardStream> start(
        String suffix, Function<Servers.Visit<ShardStream>, ShardStream> replicas) {
      // An attempt may call the embedded engine, which no virtual thread must.
      return CompletableFuture.supplyAsync(
          () -> replicas.apply(server -> read(server, id + suffix)), Pools.BLOCKING);
    }

    private ShardStream read(Server server, String attempt) {
      BlockStream stream = new PrefetchedStream(scan.open(server, attempt), heldBytes);
      try {
        scan.verify(server);
        return new ShardStream(server, stream);
      } catch (RuntimeException failure) {
        stream.close();
        throw failure;
      }
    }

    /** Offers an attempt's rows, and drops them if they come too late. */
    void offer(
        CompletableFuture<ShardStream> attempt,
        String suffix,
        CompletableFuture<ShardStream> chosen) {
      var _ =
          attempt.thenAccept(
              rows -> {
                if (!chosen.complete(rows)) {
                  rows.stream.close();
                }
              });
      var _ =
          chosen.whenComplete(
              (_, _) -> {
                if (!attempt.isDone()) {
                  scan.cancel(id + suffix);
                }
              });
    }
  }

  private final Server server;
  private final BlockStream stream;

  private ShardStream(Server server, BlockStream stream) {
    this.server = server;
    this.stream = stream;
  }

  /**
   * Starts a scan, and waits until one replica's rows are chosen.
   *
   * @param lag starts a watch that is done if the statement lags, and ends when it is cancelled
   * @param unwanted ends the wait, with an error
   */
  public static BlockStream open(
      ReplicaChoice choice,
      String id,
      Scan scan,
      Supplier<CompletableFuture<Void>> lag,
      CompletableFuture<?> unwanted) {
    boolean replicated = choice.candidates().size() > 1;
    Job job = new Job(id, scan, replicated ? PrefetchedStream.RACE_BYTES : 1);
    CompletableFuture<ShardStream> chosen = new CompletableFuture<>();
    Set<Server> tried = ConcurrentHashMap.newKeySet();
    CompletableFuture<ShardStream> first =
        job.start("#1", visit -> choice.onBest(tried::add, visit));
    job.offer(first, "#1", chosen);
    var _ =
        first.whenComplete(
            (_, failure) -> Optional.ofNullable(failure).ifPresent(chosen::completeExceptionally));
    var _ = unwanted.thenRun(() -> chosen.completeExceptionally(EngineErrors.cancelled()));
    CompletableFuture<Void> lagging = replicated ? lag.get() : new CompletableFuture<>();
    // If the second attempt fails, the first goes on.
    var _ =
        lagging.thenRun(
            () ->
                job.offer(
                    job.start("#2", visit -> choice.onAnotherFresh(tried, visit)), "#2", chosen));
    try {
      ShardStream winner = chosen.join();
      if (!tried.contains(winner.server)) {
        tried.forEach(choice.servers()::suspect);
      }
      return winner.stream;
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    } finally {
      lagging.cancel(false);
    }
  }
}
