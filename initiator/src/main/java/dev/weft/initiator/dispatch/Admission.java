package dev.weft.initiator.dispatch;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.ResourceGroup;
import dev.weft.plan.message.AdmissionRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gets this node's queries admitted, by the first master that answers. Requests are sent under the
 * lock, so that they arrive in the order of events.
 */
final class Admission implements AutoCloseable {
  private static final Duration PERIOD = Duration.ofMillis(250);

  private final Messenger messenger;
  private final MasterClient masters;
  private final Set<AdmissionTicket> tickets = new LinkedHashSet<>();
  private final TaskGroup timer = TaskGroup.serial(Pools.BLOCKING);

  Admission(Messenger messenger, MasterClient masters) {
    this.messenger = messenger;
    this.masters = masters;
    timer.repeat("renew the admitted queries", PERIOD, this::renew);
  }

  /** A plan that reads no table, or only the buckets of some keys, does not wait. */
  AdmissionTicket enter(PhysicalPlan plan, ResourceGroup group) {
    if (plan.scans().values().stream()
        .allMatch(scan -> scan.only() != null || scan.sql().tables().isEmpty())) {
      AdmissionTicket free = new AdmissionTicket(group, _ -> {});
      free.admitted.complete(null);
      return free;
    }
    AdmissionTicket ticket = new AdmissionTicket(group, this::leave);
    synchronized (this) {
      tickets.add(ticket);
      masters.trusted().stream().findFirst().ifPresent(master -> ask(master, ticket));
    }
    return ticket;
  }

  private void ask(NodeAddress master, AdmissionTicket ticket) {
    tellLeft(ticket);
    ticket.master = master;
    ResourceGroup group = ticket.group;
    var _ =
        messenger
            .send(
                master,
                new AdmissionRequest.Enter(
                    ticket.id, group.name(), group.concurrency(), group.queueLength()))
            .whenComplete((_, failure) -> answered(master, ticket, failure));
  }

  /** If it is neither admitted nor refused, the next renewal asks again. */
  private synchronized void answered(
      NodeAddress master, AdmissionTicket ticket, @Nullable Throwable thrown) {
    if (!master.equals(ticket.master)) {
      return;
    }
    if (thrown == null) {
      ticket.admitted.complete(null);
      return;
    }
    ticket.master = null;
    WeftException failure = WeftException.from(thrown);
    if (failure.code() == ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES) {
      ticket.admitted.completeExceptionally(failure);
    } else if (Messenger.lostContact(failure)) {
      masters.suspect(master);
    }
  }

  private synchronized void leave(AdmissionTicket ticket) {
    tickets.remove(ticket);
    tellLeft(ticket);
  }

  private void tellLeft(AdmissionTicket ticket) {
    NodeAddress master = ticket.master;
    ticket.master = null;
    if (master != null) {
      var _ = messenger.send(master, new AdmissionRequest.Leave(ticket.id));
    }
  }

  private synchronized void renew() {
    NodeAddress master = masters.trusted().stream().findFirst().orElse(null);
    Map<String, String> running = new HashMap<>();
    Set<String> waiting = new HashSet<>();
    for (AdmissionTicket ticket : tickets) {
      if (!ticket.admitted.isDone()
          && ticket.age.elapsed().toSeconds() >= ticket.group.queueSeconds()) {
        ticket.admitted.completeExceptionally(
            new WeftException(
                ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                "The query waited %d s in the queue of the resource group %s, which is its limit"
                    .formatted(ticket.group.queueSeconds(), ticket.group.name())));
      } else if (master == null
          || ticket.isStalled()
          || ticket.admitted.isCompletedExceptionally()) {
        tellLeft(ticket);
      } else if (ticket.admitted.isDone()) {
        ticket.master = master;
        running.put(ticket.id, ticket.group.name());
      } else if (master.equals(ticket.master)) {
        waiting.add(ticket.id);
      }
    }
    if (master != null && !tickets.isEmpty()) {
      var _ =
          messenger
              .send(master, new AdmissionRequest.Renew(running, waiting))
              .copy()
              .orTimeout(FailureDetector.PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
              .exceptionally(
                  _ -> {
                    masters.suspect(master);
                    return Reply.DONE;
                  });
      // After the renewal, from which a new master learns what is running.
      tickets.stream()
          .filter(ticket -> !ticket.admitted.isDone() && !waiting.contains(ticket.id))
          .forEach(ticket -> ask(master, ticket));
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
