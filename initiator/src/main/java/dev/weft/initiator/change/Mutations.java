package dev.weft.initiator.change;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.insert.BucketWriter;
import dev.weft.initiator.insert.InsertContext;
import dev.weft.initiator.insert.Transaction;
import dev.weft.initiator.insert.Transactions;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.TableChange;
import dev.weft.sql.tree.Ddl;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * DELETE, UPDATE, DROP PARTITION and DEDUPLICATE. Each changes the rows of one snapshot, and
 * commits like an INSERT.
 */
record Mutations(Transactions transactions, LocalEngine engine) {
  TableChanges.Outcome run(
      ChangeCall call, Transaction transaction, Table table, TableChange.Mutation mutation) {
    Catalog catalog = transaction.open();
    Participants nodes = Participants.of(transaction, table.layouts(), call.cancellation());
    nodes.begin(catalog.version());
    Function<Participants.Share, TableChange> change = _ -> mutation;
    if (call.statement().ddl() instanceof Ddl.Mutation statement && statement.needsQuery()) {
      RowLookup lookup = new RowLookup(statement, table, mutation);
      if (!send(
          lookup,
          call,
          nodes,
          InsertContext.begin(
              new MasterReply.InsertTarget(catalog.version(), table.id(), List.of(), false),
              transactions.cluster(),
              engine,
              call.session(),
              call.cancellation()))) {
        return TableChanges.Outcome.NONE;
      }
      change = share -> lookup.mutation(share.change());
    }
    Map<Participants.Share, IngestReply.Copied> copied = nodes.alter(change, call::progress);
    Predicate<Participants.Share> touched =
        share -> !requireNonNull(copied.get(share)).buckets().isEmpty();
    nodes.only(touched.negate()).dismiss();
    List<IngestReply.Copied> counts =
        nodes.only(share -> share.staging().table().id() == table.id()).shares().stream()
            .limit(table.distribution() instanceof Distribution.Broadcast ? 1 : Long.MAX_VALUE)
            .map(share -> requireNonNull(copied.get(share)))
            .toList();
    TableChanges.Outcome outcome =
        new TableChanges.Outcome(
            counts.stream().mapToLong(IngestReply.Copied::matched).sum(),
            counts.stream().mapToLong(IngestReply.Copied::changed).sum());
    if (nodes.shares().stream().anyMatch(touched)) {
      nodes.only(touched).catchUp(false);
      nodes.only(touched).catchUp(true);
      var _ = transaction.commit("");
      BucketWriter.report(
          transactions,
          new MasterRequest.Written(
              table.id(),
              mutation.assignments().isEmpty() && mutation.deduplication().isEmpty()
                  ? -outcome.matched()
                  : 0,
              outcome.matched()));
    }
    return call.statement().ddl() instanceof Ddl.Mutation ? outcome : TableChanges.Outcome.NONE;
  }

  /**
   * The query begins after the snapshot was taken, so it sees all of its rows. False if it finds
   * none.
   */
  private static boolean send(
      RowLookup lookup, ChangeCall call, Participants nodes, InsertContext context) {
    boolean any = false;
    try (BlockStream rows = call.queries().apply(lookup.query())) {
      for (Block block = rows.next(); block != null; block = rows.next()) {
        if (block.rows() > 0) {
          Function<String, ChangeRequest.Lookup> request =
              lookup.request(context, rows.fields(), block);
          var _ = nodes.ask(share -> request.apply(share.change()));
          any = true;
        }
      }
    }
    return any;
  }
}
