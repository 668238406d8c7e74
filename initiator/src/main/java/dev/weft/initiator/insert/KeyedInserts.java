package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.keys.KeyedRows;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.tree.InsertHead;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Carries out the inserts that write a table with keys, themselves or through a view. All their
 * rows pass this node, in order.
 */
final class KeyedInserts {
  private final Transactions transactions;
  private final InsertedRows.ViewQueries views;
  private final KeyedGroups groups = new KeyedGroups();

  KeyedInserts(Transactions transactions, InsertedRows.ViewQueries views) {
    this.transactions = transactions;
    this.views = views;
  }

  InsertOutcome write(InsertContext context, InsertHead head, Feeds feeds, TableWriter.Rows source)
      throws IOException {
    Settings settings = context.session().settings();
    DuplicateUpdate update = DuplicateUpdate.of(context, head.onDuplicate());
    KeyedRows.Counts counts =
        source.areFew() && feeds.views().isEmpty() && BucketWriter.token(settings).isEmpty()
            ? inGroup(context, head, update, feeds, source)
            : alone(context, head, update, feeds, source);
    long remembered =
        counts.firstNumberedId() == 0 && update.remembersId()
            ? counts.lastUpdatedId()
            : counts.firstNumberedId();
    return new InsertOutcome(
        counts.affected(),
        counts.affected() + counts.unchanged(),
        remembered == 0 && counts.affected() > 0 ? counts.lastId() : remembered,
        remembered);
  }

  private KeyedRows.Counts alone(
      InsertContext context,
      InsertHead head,
      DuplicateUpdate update,
      Feeds feeds,
      TableWriter.Rows source)
      throws IOException {
    Table table = context.table();
    Settings settings = context.session().settings();
    String token = BucketWriter.token(settings);
    Transaction transaction = begin(context.id(), feeds, settings, context.cancellation());
    try (transaction) {
      // A query must not hold its place among the admitted while it waits for the turn.
      if (!source.areRepeatable()
          || head.source() instanceof InsertHead.Source.Select
          || !token.isEmpty()) {
        var _ = transaction.open();
      }
      if (!token.isEmpty() && transactions.log().hasToken(table, token)) {
        return KeyedRows.Counts.of(0);
      }
      KeyedTables keyed =
          new KeyedTables(transaction, transactions, settings, context.cancellation());
      KeyedRows keys =
          table.isKeyed()
              ? keyed.begin(
                  table, head.onDuplicate().mode(), update.assignments(), keyed.numbering())
              : null;
      InsertContext unnumbered = KeyedTables.unnumbered(context);
      long rows =
          new InsertedRows(unnumbered, feeds.views(), transaction.stagings(), views, keyed)
              .write(source.open(unnumbered));
      KeyedRows.Counts counts = keys == null ? KeyedRows.Counts.of(rows) : keys.counts();
      return counts.affected() == 0
              || BucketWriter.commit(
                  transactions,
                  transaction,
                  feeds,
                  token,
                  keys == null ? rows : keys.gained(),
                  counts.affected())
          ? counts
          : KeyedRows.Counts.of(0);
    } catch (WeftException failure) {
      throw transaction.isOutdated() ? new TableWriter.Outdated() : failure;
    }
  }

  private KeyedRows.Counts inGroup(
      InsertContext context,
      InsertHead head,
      DuplicateUpdate update,
      Feeds feeds,
      TableWriter.Rows source)
      throws IOException {
    InsertContext unnumbered = KeyedTables.unnumbered(context);
    DefaultsAndConstraints completion = new DefaultsAndConstraints(unnumbered);
    List<Block> blocks = new ArrayList<>();
    source.open(unnumbered).read(batch -> blocks.add(completion.complete(batch)));
    return blocks.isEmpty()
        ? KeyedRows.Counts.of(0)
        : groups.write(
            new KeyedGroups.Form(
                context.table(), context.given(), head.onDuplicate(), context.session()),
            Block.concatenate(blocks),
            context.cancellation(),
            statements -> together(context, head, update, feeds, statements));
  }

  private List<KeyedRows.Counts> together(
      InsertContext context,
      InsertHead head,
      DuplicateUpdate update,
      Feeds feeds,
      Supplier<List<Block>> statements) {
    Table table = context.table();
    // What fails one try need not fail the next.
    Cancellation cancellation = new Cancellation();
    context.cancellation().onCancel(cancellation::cancel);
    Transaction transaction =
        begin(CommitLog.newTransaction(), feeds, context.session().settings(), cancellation);
    try (transaction) {
      var _ = transaction.open();
      KeyedTables keyed =
          new KeyedTables(transaction, transactions, context.session().settings(), cancellation);
      KeyedRows keys =
          keyed.begin(table, head.onDuplicate().mode(), update.assignments(), keyed.numbering());
      Consumer<Block> router = transaction.stagings().router(table);
      List<KeyedRows.Counts> counts =
          keys.write(statements.get(), new KeyedRows.Output(router, router));
      long affected = counts.stream().mapToLong(KeyedRows.Counts::affected).sum();
      if (affected > 0) {
        var _ = BucketWriter.commit(transactions, transaction, feeds, "", keys.gained(), affected);
      }
      return counts;
    } catch (WeftException failure) {
      throw transaction.isOutdated() ? new TableWriter.Outdated() : failure;
    }
  }

  private Transaction begin(String id, Feeds feeds, Settings settings, Cancellation cancellation) {
    Transaction transaction =
        transactions.begin(id, feeds.layouts(), feeds::holdIn, settings, cancellation);
    transaction.takeTurns(feeds.tables().stream().filter(Table::isKeyed).toList());
    return transaction;
  }
}
