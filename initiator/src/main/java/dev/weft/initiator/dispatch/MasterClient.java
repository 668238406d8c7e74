package dev.weft.initiator.dispatch;

import com.google.common.base.Stopwatch;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The client of the masters: it sends changes to the leader, and other requests to each master in
 * turn. Interrupting the thread ends a wait, but not the master's work.
 */
public final class MasterClient {
  /** How long a change waits for the masters that are left to agree on a leader. */
  private static final Duration ELECTION = Duration.ofSeconds(20);

  /** How long a silent master is avoided: longer than a lost master keeps its lease. */
  private static final Duration SUSPICION = Duration.ofSeconds(5);

  /**
   * The longest wait for a catalog refresh, since the leader polls the servers this often anyway.
   */
  private static final Duration FOLLOWING = Duration.ofSeconds(2);

  private static final Duration PAUSE = Duration.ofMillis(100);

  /** A connection may be cut, and the lease of a master that has just started may be late. */
  private static final int MOST_TRIES = 6;

  private final Messenger messenger;
  private final ClusterView cluster;
  private final AtomicInteger turn = new AtomicInteger();
  private final Cache<NodeAddress, Boolean> suspects =
      CacheBuilder.newBuilder().expireAfterWrite(SUSPICION).build();

  public MasterClient(Messenger messenger, ClusterView cluster) {
    this.messenger = messenger;
    this.cluster = cluster;
  }

  /** Sends an idempotent request, with retries on other masters. */
  public <R extends Reply> R send(MasterRequest<R> request) {
    WeftException last = noMaster();
    for (int tries = 0; tries < MOST_TRIES; tries++) {
      List<NodeAddress> masters = trusted();
      if (!masters.isEmpty()) {
        NodeAddress master = masters.get(Math.floorMod(turn.getAndIncrement(), masters.size()));
        try {
          return ask(master, request);
        } catch (WeftException failure) {
          if (!Messenger.lostContact(failure) && failure.code() != ErrorCode.KEEPER_EXCEPTION) {
            throw failure;
          }
          suspect(master);
          last = failure;
        }
      }
      if (masters.size() <= 1) {
        pause();
      }
    }
    throw last;
  }

  /** Sends a change to the leader, at most once. */
  public void change(MasterRequest<Reply.Done> request) {
    Stopwatch waiting = Stopwatch.createStarted();
    for (int tries = 1; ; tries++) {
      NodeAddress leader = cluster.leader().orElse(null);
      if (leader != null && answers(leader)) {
        try {
          Waiting.on(messenger.send(leader, request));
          return;
        } catch (WeftException failure) {
          if (failure.code() != ErrorCode.NOT_A_LEADER) {
            throw Messenger.lostContact(failure) ? unknownOutcome(failure) : failure;
          }
        }
      }
      if (waiting.elapsed().compareTo(ELECTION) > 0
          || (tries >= MOST_TRIES && cluster.liveMasters().stream().noneMatch(this::answers))) {
        throw noMaster();
      }
      pause();
    }
  }

  /** Backs off before a retry, which a change among the masters brings forward. */
  private void pause() {
    List<NodeAddress> known = cluster.liveMasters();
    Waiting.until(cluster, PAUSE, () -> !cluster.liveMasters().equals(known));
  }

  /**
   * Has the leader refresh the catalog after DDL on an attached server, and waits briefly for that.
   */
  public void follow() {
    Messenger.awaitBriefly(
        messenger.sendAll(cluster.leader().stream().toList(), new MasterRequest.Follow()),
        FOLLOWING);
  }

  /** Tells every master, without waiting. */
  void tell(MasterRequest<Reply.Done> news) {
    var _ = messenger.sendAll(cluster.liveMasters(), news);
  }

  /** The live masters, by name, less those that have lately been silent, unless all have. */
  List<NodeAddress> trusted() {
    List<NodeAddress> live = cluster.liveMasters();
    List<NodeAddress> trusted =
        live.stream().filter(master -> suspects.getIfPresent(master) == null).toList();
    return trusted.isEmpty() ? live : trusted;
  }

  void suspect(NodeAddress master) {
    suspects.put(master, true);
  }

  /**
   * Sends a request, and pings the master while the reply is slow, since a frozen master keeps its
   * sockets open.
   */
  private <R extends Reply> R ask(NodeAddress master, MasterRequest<R> request) {
    CompletableFuture<R> reply = messenger.send(master, request);
    while (!Waiting.endsWithin(reply, FailureDetector.PATIENCE.dividedBy(3))) {
      if (cluster.liveMasters().size() > 1 && !answers(master)) {
        reply.completeExceptionally(
            new WeftException(
                ErrorCode.NETWORK_ERROR,
                master.name() + " does not answer",
                new ClosedChannelException()));
      }
    }
    return Waiting.on(reply);
  }

  private boolean answers(NodeAddress master) {
    return FailureDetector.silent(messenger, List.of(master)).isEmpty();
  }

  private static WeftException noMaster() {
    return new WeftException(ErrorCode.NETWORK_ERROR, "No master is running");
  }

  private static WeftException unknownOutcome(WeftException failure) {
    return new WeftException(
        ErrorCode.NETWORK_ERROR,
        "It is not known whether the statement took effect. " + failure.getMessage());
  }
}
