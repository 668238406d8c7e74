package dev.weft.master.admission;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.message.AdmissionRequest;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The master's side of admission control: a FIFO queue and a concurrency limit for each resource
 * group. It stores nothing: the nodes renew their tickets, so a lost node's tickets expire and a
 * new master learns the rest.
 */
public final class Admissions {
  /** The time after which a ticket expires: several times the nodes' period of renewal. */
  private static final Duration LAPSE = Duration.ofSeconds(3);

  private static final class Group {
    final Set<String> running = new HashSet<>();
    final SequencedMap<String, CompletableFuture<Reply.Done>> waiting = new LinkedHashMap<>();
    int concurrency = Integer.MAX_VALUE;
  }

  private record Held(Group group, long heardNanos) {}

  private final Map<String, Group> groups = new HashMap<>();

  /** The tickets, the least recently renewed first. */
  private final SequencedMap<String, Held> tickets = new LinkedHashMap<>();

  private Admissions() {}

  public static void serve(Messenger messenger) {
    messenger.handle(AdmissionRequest.class, new Admissions()::answer);
  }

  private synchronized CompletableFuture<Reply.Done> answer(AdmissionRequest request) {
    while (!tickets.isEmpty()
        && System.nanoTime() - tickets.firstEntry().getValue().heardNanos() > LAPSE.toNanos()) {
      leave(tickets.firstEntry().getKey());
    }
    switch (request) {
      case AdmissionRequest.Enter enter -> {
        return enter(enter);
      }
      case AdmissionRequest.Leave(String ticket) -> leave(ticket);
      case AdmissionRequest.Renew(Map<String, String> running, Set<String> waiting) -> {
        running.forEach((ticket, name) -> hear(ticket, group(name)).running.add(ticket));
        waiting.forEach(
            ticket ->
                Optional.ofNullable(tickets.get(ticket))
                    .ifPresent(held -> hear(ticket, held.group())));
      }
    }
    return CompletableFuture.completedFuture(Reply.DONE);
  }

  private CompletableFuture<Reply.Done> enter(AdmissionRequest.Enter request) {
    leave(request.ticket());
    Group group = group(request.group());
    group.concurrency = request.concurrency();
    admit(group);
    if (group.running.size() >= group.concurrency
        && group.waiting.size() >= request.queueLength()) {
      throw new WeftException(
          ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
          "The queue of the resource group %s is full: %d of its queries run, and %d wait"
              .formatted(request.group(), group.running.size(), group.waiting.size()));
    }
    CompletableFuture<Reply.Done> turn = new CompletableFuture<>();
    hear(request.ticket(), group).waiting.put(request.ticket(), turn);
    admit(group);
    return turn;
  }

  private void leave(String ticket) {
    Held held = tickets.remove(ticket);
    if (held != null) {
      held.group().running.remove(ticket);
      Optional.ofNullable(held.group().waiting.remove(ticket))
          .ifPresent(
              turn ->
                  turn.completeExceptionally(
                      new WeftException(ErrorCode.ABORTED, "The query has left the queue")));
      admit(held.group());
    }
  }

  private static void admit(Group group) {
    while (group.running.size() < group.concurrency && !group.waiting.isEmpty()) {
      Map.Entry<String, CompletableFuture<Reply.Done>> next = group.waiting.pollFirstEntry();
      group.running.add(next.getKey());
      next.getValue().complete(Reply.DONE);
    }
  }

  private Group hear(String ticket, Group group) {
    tickets.putLast(ticket, new Held(group, System.nanoTime()));
    return group;
  }

  private Group group(String name) {
    return groups.computeIfAbsent(name, _ -> new Group());
  }
}
