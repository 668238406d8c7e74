package dev.weft.initiator.change;

import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.insert.BucketWriter;
import dev.weft.initiator.insert.NodeSteps;
import dev.weft.initiator.insert.Transaction;
import dev.weft.initiator.insert.Transactions;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableClause;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * REPLACE, ATTACH, MOVE and DETACH PARTITION. The rows of one snapshot are routed by their new
 * table's distribution, and both tables change in one commit.
 */
record Transfers(Transactions transactions, MasterClient master) {
  /**
   * False if one of the tables has changed since it was planned. The caller has the turns of both.
   */
  boolean run(
      ChangeCall call, MasterReply.ChangePlan.Transfer transfer, Table source, Table target) {
    Transaction transaction =
        transactions.begin(
            CommitLog.newTransaction(),
            Stream.of(source, target).flatMap(table -> table.layouts().stream()).toList(),
            _ -> true,
            Settings.DEFAULTS.with("max_partitions_per_insert_block", "0"),
            call.cancellation());
    try (transaction) {
      Catalog catalog = transaction.open();
      Participants senders = Participants.of(transaction, List.of(source), call.cancellation());
      Participants cleared =
          Participants.of(
              transaction,
              Stream.of(source, target)
                  .filter(
                      table ->
                          table.id() == transfer.clearedId()
                              && !(table.equals(target) && target.isKeyed()))
                  .flatMap(table -> table.layouts().stream())
                  .toList(),
              call.cancellation());
      Participants all =
          new Participants(
              Stream.of(senders, cleared)
                  .flatMap(some -> some.shares().stream())
                  .distinct()
                  .toList(),
              call.cancellation());
      transaction.expectSenders(List::of);
      all.begin(catalog.version());
      long rows =
          target.isKeyed()
              ? new KeyedChanges(transactions, transaction, call).transfer(transfer, source, target)
              : send(call, transaction, senders, transfer, target);
      if (rows == 0
          && transfer.clearedId() == target.id()
          && !call.session().settings().isOn("allow_replace_partition_from_empty_source")) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS,
            "%s has no rows in that partition, so REPLACE would only drop it; use DROP PARTITION"
                .formatted(source.shownName()));
      }
      // Last, since a node lets go of its snapshot here.
      Map<Participants.Share, IngestReply.Copied> dropped =
          cleared.alter(_ -> transfer.dropping(), _ -> {});
      Predicate<Participants.Share> touched =
          share -> dropped.containsKey(share) && !dropped.get(share).buckets().isEmpty();
      all.only(share -> !touched.test(share) && !share.staging().hasRowsOn(share.node())).dismiss();
      all.only(touched).catchUp(false);
      all.only(touched).catchUp(true);
      var _ = transaction.commit("");
      BucketWriter.report(
          transactions,
          new MasterRequest.Written(
              target.id(), transfer.clearedId() == target.id() ? 0 : rows, rows));
      if (transfer.clearedId() == source.id()) {
        BucketWriter.report(transactions, new MasterRequest.Written(source.id(), -rows, rows));
      }
      return true;
    } catch (WeftException failure) {
      if (transaction.isOutdated()) {
        return false;
      }
      throw failure;
    }
  }

  /** One holder of each bucket sends it. Gives the number of rows. */
  private static long send(
      ChangeCall call,
      Transaction transaction,
      Participants senders,
      MasterReply.ChangePlan.Transfer transfer,
      Table target) {
    Catalog catalog = transaction.open();
    Table source = senders.shares().getFirst().staging().table();
    Queue<IngestReply.Written> sent = new ConcurrentLinkedQueue<>();
    NodeSteps.run(
        Maps.toMap(
            senders.shares(),
            share ->
                catalog.bucketsOn(share.node(), source).stream()
                    .filter(
                        bucket ->
                            catalog.holders(source, bucket).iterator().next().equals(share.node()))
                    .toList()),
        (share, bucket) ->
            share
                .send(
                    new ChangeRequest.Resend(
                        transaction.id(),
                        catalog.version(),
                        source.id(),
                        bucket,
                        transfer.dropping().condition(),
                        ChangeRequest.Resend.Share.SNAPSHOT,
                        target.id()))
                .thenAccept(sent::add),
        call.cancellation(),
        call::progress);
    sent.forEach(transaction::count);
    // Now, so that the cleared table is sealed only briefly.
    target.layouts().forEach(layout -> transaction.stagings().of(layout).drain(true));
    return sent.stream().mapToLong(IngestReply.Written::rows).sum();
  }

  /**
   * Makes the table for the partitions of a DETACH, if the statement is one. They must not expire
   * there.
   */
  void prepareDetaching(ChangeCall call, Consumer<ChangeCall> alter) {
    if (call.statement().ddl()
            instanceof Ddl.Alter(_, Expression.Name name, List<AlterCommand> commands)
        && commands.size() == 1
        && commands.getFirst() instanceof AlterCommand.MovePartition command
        && command.action().equals("DETACH PARTITION")) {
      SessionState session = call.session().with(Settings.SQL_DIALECT, "clickhouse");
      Table table =
          ObjectName.of(name, session.database())
              .table(transactions.cluster().latestCatalog().readableBy(session.login()))
              .requireOwn();
      String detached = SqlText.qualified(table.database(), table.detached().name());
      master.change(
          new MasterRequest.Define(
              "CREATE TABLE IF NOT EXISTS "
                  + detached
                  + " AS "
                  + SqlText.qualified(table.database(), table.name()),
              session));
      if (Parser.definition(
              table.detached().table(transactions.cluster().latestCatalog()).definition())
          .clause(TableClause.Ttl.class)
          .isPresent()) {
        alter.accept(
            new ChangeCall(
                (Statement.Definition)
                    Parser.statement("ALTER TABLE " + detached + " REMOVE TTL", Dialect.CLICKHOUSE),
                session,
                call.cancellation(),
                call.queries(),
                call.watcher()));
      }
    }
  }
}
