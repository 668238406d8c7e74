package dev.weft.initiator.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.weft.block.Block;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.TableLocks;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.insert.BucketWriter;
import dev.weft.initiator.insert.InsertContext;
import dev.weft.initiator.insert.Transaction;
import dev.weft.initiator.insert.Transactions;
import dev.weft.initiator.insert.Turns;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.TableChange;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Ddl;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * DELETE, UPDATE, DROP PARTITION and DEDUPLICATE. Each changes the rows of one snapshot, and
 * commits like an INSERT.
 */
record Mutations(Transactions transactions, LocalEngine engine, MasterClient master) {
  /** One of the tables that a statement changes. */
  record Target(Table table, MasterReply.ChangePlan plan) {
    TableChange.Mutation mutation() {
      return requireNonNull(plan.mutation());
    }

    boolean isLimited() {
      return plan.lookup() != null && plan.lookup().limited();
    }

    Participants among(Participants nodes) {
      return nodes.only(share -> share.staging().table().root() == table.root());
    }
  }

  /** The caller has the turns of all tables. */
  TableChanges.Outcome run(
      ChangeCall call, Transaction transaction, Turns turns, List<Target> targets) {
    Catalog catalog = transaction.open();
    Participants nodes =
        Participants.of(
            transaction,
            targets.stream().flatMap(target -> target.table().layouts().stream()).toList(),
            call.cancellation());
    Map<Participants.Share, TableChange.Mutation> changes = new HashMap<>();
    long found = 0;
    Target first = targets.getFirst();
    // A row that is newer than the snapshot must not be among the first that a LIMIT takes.
    try (TableLocks.Held _ =
        first.isLimited() ? turns.exclude(first.table(), transaction, () -> {}) : null) {
      nodes.begin(catalog.version());
      for (Target target : targets) {
        found += prepare(call, catalog, target, target.among(nodes), changes);
      }
    }
    if (changes.isEmpty()) {
      return TableChanges.Outcome.NONE;
    }
    KeyedChanges keyed = new KeyedChanges(transactions, transaction, call);
    Map<Target, TableChanges.Outcome> reinserted = new HashMap<>();
    Set<Participants.Share> written = new HashSet<>();
    for (Target target : targets) {
      Map<String, TableChange.Mutation> byChange = new HashMap<>();
      target
          .among(nodes)
          .only(changes::containsKey)
          .shares()
          .forEach(share -> byChange.put(share.change(), changes.get(share)));
      TableChange.Mutation own = byChange.get(transaction.stagings().of(target.table()).id());
      if (own != null && own.kind() == TableChange.Mutation.Kind.REINSERT) {
        reinserted.put(
            target,
            keyed.reinsert(
                context(call, catalog, target), change -> requireNonNull(byChange.get(change))));
        written.addAll(target.among(nodes).shares());
      } else if (own != null
          && own.assignments().isEmpty()
          && call.statement().ddl() instanceof Ddl.Mutation) {
        keyed.checkDelete(target.table(), own.condition());
      }
    }
    changes.keySet().removeAll(written);
    Map<Participants.Share, IngestReply.Copied> copied =
        nodes
            .only(changes::containsKey)
            .alter(share -> requireNonNull(changes.get(share)), call::progress);
    Predicate<Participants.Share> touched =
        share -> copied.containsKey(share) && !copied.get(share).buckets().isEmpty();
    nodes.only(touched.or(written::contains).negate()).dismiss();
    Map<Target, TableChanges.Outcome> outcomes =
        Maps.toMap(
            targets, target -> reinserted.getOrDefault(target, outcome(target.table(), copied)));
    TableChanges.Outcome all =
        outcomes.values().stream().reduce(TableChanges.Outcome.NONE, TableChanges.Outcome::plus);
    if (first.isLimited() && all.matched() > found) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "This LIMIT would change only some of several rows that are equal in every column, which is not supported");
    }
    if (nodes.shares().stream().anyMatch(touched)
        || reinserted.values().stream().anyMatch(outcome -> outcome.changed() > 0)) {
      nodes.only(touched).catchUp(false);
      nodes.only(touched).catchUp(true);
      var _ = transaction.commit("");
      outcomes.forEach(
          (target, outcome) ->
              BucketWriter.report(
                  transactions,
                  new MasterRequest.Written(
                      target.table().id(),
                      target.mutation().assignments().isEmpty()
                              && target.mutation().deduplication().isEmpty()
                          ? -outcome.matched()
                          : 0,
                      outcome.matched())));
    }
    return call.statement().ddl() instanceof Ddl.Mutation ? all : TableChanges.Outcome.NONE;
  }

  private static TableChanges.Outcome outcome(
      Table table, Map<Participants.Share, IngestReply.Copied> copied) {
    return Maps.filterKeys(copied, share -> share.staging().table().id() == table.id())
        .values()
        .stream()
        .limit(table.distribution() instanceof Distribution.Broadcast ? 1 : Long.MAX_VALUE)
        .map(counts -> new TableChanges.Outcome(counts.matched(), counts.changed()))
        .reduce(TableChanges.Outcome.NONE, TableChanges.Outcome::plus);
  }

  /**
   * Adds what each node is to do to a table, unless a lookup finds no row. Its query begins after
   * the snapshot was taken, so it sees all of its rows.
   *
   * @return the number of rows that the lookup gave
   */
  private long prepare(
      ChangeCall call,
      Catalog catalog,
      Target target,
      Participants nodes,
      Map<Participants.Share, TableChange.Mutation> changes) {
    MasterReply.ChangePlan.Lookup plan = target.plan().lookup();
    if (plan == null) {
      nodes.shares().forEach(share -> changes.put(share, target.mutation()));
      return 0;
    }
    RowLookup lookup = new RowLookup(target.table(), target.mutation(), plan);
    InsertContext context = context(call, catalog, target);
    long found = 0;
    try (BlockStream rows =
        call.queries().apply(Parser.select(plan.query(), call.statement().span().dialect()))) {
      for (Block block = rows.next(); block != null; block = rows.next()) {
        if (block.rows() > 0) {
          Function<String, ChangeRequest.Lookup> request =
              lookup.request(context, rows.fields(), block);
          var _ = nodes.ask(share -> request.apply(share.change()));
          found += block.rows();
        }
      }
    }
    if (found > 0) {
      nodes.shares().forEach(share -> changes.put(share, lookup.mutation(share.change())));
    }
    return found;
  }

  private InsertContext context(ChangeCall call, Catalog catalog, Target target) {
    return InsertContext.begin(
        new MasterReply.InsertTarget(catalog.version(), target.table().id(), List.of(), false),
        transactions.cluster(),
        engine,
        master,
        call.session(),
        call.cancellation());
  }
}
