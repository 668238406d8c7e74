package dev.weft.initiator.change;

import com.google.common.collect.Maps;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.insert.NodeSteps;
import dev.weft.initiator.insert.Staging;
import dev.weft.initiator.insert.Transaction;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.plan.message.TableChange;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The nodes that take part in a change, each with the table or tables of which it holds buckets.
 */
record Participants(List<Share> shares, Cancellation cancellation) {
  /** One table's buckets on one node. */
  record Share(Staging staging, String node) {
    String change() {
      return staging.id();
    }

    <R extends Reply> CompletableFuture<R> send(Request<R> request) {
      return staging.send(node, request);
    }
  }

  /** Every holder of some tables. */
  static Participants of(Transaction transaction, List<Table> tables, Cancellation cancellation) {
    Catalog catalog = transaction.open();
    return new Participants(
        tables.stream()
            .flatMap(
                table ->
                    catalog.holders(table).stream()
                        .map(node -> new Share(transaction.stagings().of(table), node)))
            .toList(),
        cancellation);
  }

  Participants only(Predicate<Share> wanted) {
    return new Participants(shares.stream().filter(wanted).toList(), cancellation);
  }

  /**
   * Has all take a snapshot at one time, so that an insert is before the change everywhere or
   * nowhere.
   */
  void begin(long catalogVersion) {
    for (long time = 0; ; ) {
      long asked = time;
      Set<Long> times =
          ask(
                  share ->
                      new ChangeRequest.Begin(
                          share.change(), share.staging().table().id(), catalogVersion, asked))
              .values()
              .stream()
              .map(QueryReply.Time::time)
              .collect(Collectors.toSet());
      if (times.size() <= 1) {
        return;
      }
      time = Collections.max(times);
    }
  }

  /** Has all copy what a change touches, and alter the copies. */
  Map<Share, IngestReply.Copied> alter(
      Function<Share, TableChange> change, DoubleConsumer progress) {
    progress.accept(0);
    Map<Share, IngestReply.Copied> copied =
        ask(share -> new ChangeRequest.Copy(share.change(), change.apply(share)));
    NodeSteps.run(
        Maps.transformValues(copied, IngestReply.Copied::buckets),
        (share, bucket) -> share.send(new ChangeRequest.Alter(share.change(), bucket)),
        cancellation,
        progress);
    return copied;
  }

  void catchUp(boolean last) {
    var _ = ask(share -> new ChangeRequest.CatchUp(share.change(), last));
  }

  /** Asks all side by side, and throws the first failure as soon as there is one. */
  <R extends Reply> Map<Share, R> ask(Function<Share, Request<R>> request) {
    Map<Share, R> replies = new ConcurrentHashMap<>();
    NodeSteps.run(
        Maps.toMap(shares, List::of),
        (share, _) ->
            share.send(request.apply(share)).thenAccept(reply -> replies.put(share, reply)),
        cancellation,
        _ -> {});
    return replies;
  }

  /** They have nothing to commit. */
  void dismiss() {
    shares.forEach(share -> share.staging().dismiss(share.node()));
  }
}
