package dev.weft.initiator.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.commit.MutationLog;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.catalog.store.TableLocks;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.insert.Transaction;
import dev.weft.initiator.insert.Transactions;
import dev.weft.initiator.insert.Turns;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the ALTER, DELETE and UPDATE statements that this node takes. A master plans each.
 * The changes of one table run one at a time, and no other statement waits for them but briefly, at
 * their commit.
 */
public final class TableChanges implements AutoCloseable {
  /** What a statement did. For an ALTER both are 0. */
  public record Outcome(long matched, long changed) {
    static final Outcome NONE = new Outcome(0, 0);

    Outcome plus(Outcome other) {
      return new Outcome(matched + other.matched, changed + other.changed);
    }
  }

  private final Transactions transactions;
  private final ClusterView cluster;
  private final MasterClient master;
  private final Mutations mutations;
  private final Transfers transfers;
  private final MutationLog history;
  private final Redistributions redistributions;

  public TableChanges(
      Transactions transactions,
      CatalogStore store,
      LocalEngine engine,
      MasterClient master,
      Resender.BucketRows rows) {
    this.transactions = transactions;
    this.cluster = transactions.cluster();
    this.master = master;
    mutations = new Mutations(transactions, engine, master);
    transfers = new Transfers(transactions, master);
    history = new MutationLog(transactions.log().locks().curator());
    redistributions = new Redistributions(transactions, store);
    new Resender(transactions, rows).serve();
  }

  public static boolean takes(Ddl statement) {
    return statement instanceof Ddl.Alter
        || statement instanceof Ddl.Mutation
        || (statement instanceof Ddl.Optimize optimize && optimize.deduplication() != null);
  }

  /** It blocks. */
  public Outcome run(ChangeCall call) {
    transfers.prepareDetaching(call, this::run);
    List<String> statements =
        call.statement().requireWhole() instanceof Ddl.Mutation mutation && mutation.hasJoin()
            ? new ChangedTables(
                    mutation,
                    call.session().database(),
                    cluster.latestCatalog().readableBy(call.session().login()))
                .split()
            : List.of();
    if (!statements.isEmpty()) {
      return Stream.generate(() -> together(call, statements))
          .flatMap(Optional::stream)
          .findFirst()
          .orElseThrow();
    }
    while (true) {
      MasterReply.ChangePlan plan = plan(call);
      Optional<Table> found = cluster.catalogSince(plan.catalogVersion()).table(plan.tableId());
      Optional<Outcome> outcome =
          found.isEmpty()
              ? Optional.empty()
              : plan.transfer() != null
                  ? transfer(call, plan.transfer(), cluster.catalogSince(plan.catalogVersion()))
                  : recorded(call, plan, found.get().root());
      if (outcome.isPresent()) {
        if (call.statement()
            .ddl()
            .find(AlterCommand.Settings.class)
            .anyMatch(TableChanges::setsLayout)) {
          redistributions.finish(found.get().root(), call);
        }
        return outcome.get();
      }
    }
  }

  /**
   * Carries out some DELETE or UPDATE statements, each of another table, on one snapshot and in one
   * commit. Empty if a table has changed meanwhile.
   */
  private Optional<Outcome> together(ChangeCall call, List<String> statements) {
    call.cancellation().check();
    // The turns are taken in one order, so that no two statements wait for each other.
    SortedMap<Long, Mutations.Target> targets = new TreeMap<>();
    for (String sql : statements) {
      MasterReply.ChangePlan plan = master.send(new MasterRequest.PlanChange(sql, call.session()));
      Table table = cluster.catalogSince(plan.catalogVersion()).table(plan.tableId()).orElse(null);
      if (table == null) {
        return Optional.empty();
      }
      if (targets.put(table.root(), new Mutations.Target(table, plan)) != null) {
        throw new WeftException(
            ErrorCode.NOT_IMPLEMENTED,
            "A statement cannot change " + table.shownName() + " under two names");
      }
    }
    return holding(call, List.copyOf(targets.values()), 0);
  }

  /**
   * @param held for how many of the tables it has the turn
   */
  private Optional<Outcome> holding(ChangeCall call, List<Mutations.Target> targets, int held) {
    Turns turns = new Turns(transactions.log(), call.cancellation());
    if (held < targets.size()) {
      long root = targets.get(held).table().root();
      try (MutationLog.Running running = history.begin(root, call.statement().sql());
          TableLocks.Held _ = turns.awaitTurn(root)) {
        Optional<Outcome> outcome = holding(call, targets, held + 1);
        outcome.ifPresent(_ -> running.succeed());
        return outcome;
      }
    }
    Catalog now = cluster.latestCatalog();
    List<Table> tables = targets.stream().map(Mutations.Target::table).toList();
    if (!tables.stream().allMatch(table -> now.table(table.id()).equals(Optional.of(table)))) {
      return Optional.empty();
    }
    Transaction transaction =
        transactions.begin(
            CommitLog.newTransaction(),
            tables.stream().flatMap(table -> table.layouts().stream()).toList(),
            _ -> true,
            Settings.DEFAULTS,
            call.cancellation());
    try (transaction) {
      return Optional.of(mutations.run(call, transaction, turns, targets));
    } catch (WeftException failure) {
      if (transaction.isOutdated()) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private static boolean setsLayout(AlterCommand.Settings command) {
    return Stream.concat(
            command.reset().stream(), command.changed().stream().map(Expression.Setting::name))
        .anyMatch(Set.of("distribution", "buckets")::contains);
  }

  private MasterReply.ChangePlan plan(ChangeCall call) {
    call.cancellation().check();
    return master.send(new MasterRequest.PlanChange(call.statement().sql(), call.session()));
  }

  /**
   * The turns are taken in one order, so that no two transfers wait for each other. Empty if a
   * table has changed meanwhile.
   */
  private Optional<Outcome> transfer(
      ChangeCall call, MasterReply.ChangePlan.Transfer transfer, Catalog planned) {
    List<Table> tables =
        Stream.of(transfer.sourceId(), transfer.targetId())
            .flatMap(id -> planned.table(id).stream())
            .toList();
    List<Long> roots = tables.stream().map(Table::root).sorted().toList();
    if (roots.size() < 2) {
      return Optional.empty();
    }
    Turns turns = new Turns(transactions.log(), call.cancellation());
    try (TableLocks.Held _ = turns.awaitTurn(roots.getFirst());
        TableLocks.Held _ = turns.awaitTurn(roots.getLast())) {
      Catalog now = cluster.latestCatalog();
      return tables.stream().allMatch(table -> now.table(table.id()).equals(Optional.of(table)))
              && transfers.run(call, transfer, tables.getFirst(), tables.getLast())
          ? Optional.of(Outcome.NONE)
          : Optional.empty();
    }
  }

  /** Lists a change in {@code system.mutations} if it is one that ClickHouse would. */
  private Optional<Outcome> recorded(ChangeCall call, MasterReply.ChangePlan plan, long root) {
    if (!(call.statement().ddl() instanceof Ddl.Mutation)
        && (plan.rewrite() == null || plan.mutation() != null)) {
      return inTurn(call, plan, root);
    }
    try (MutationLog.Running running = history.begin(root, call.statement().sql())) {
      Optional<Outcome> outcome = inTurn(call, plan, root);
      outcome.ifPresent(_ -> running.succeed());
      return outcome;
    }
  }

  /** Empty if the name has come to mean another table. */
  private Optional<Outcome> inTurn(ChangeCall call, MasterReply.ChangePlan first, long root) {
    Turns turns = new Turns(transactions.log(), call.cancellation());
    try (TableLocks.Held _ = turns.awaitTurn(root)) {
      MasterReply.ChangePlan plan =
          cluster.latestCatalog().version() == first.catalogVersion() ? first : plan(call);
      Table table =
          cluster
              .catalogSince(plan.catalogVersion())
              .table(plan.tableId())
              .filter(now -> now.root() == root)
              .orElse(null);
      if (table == null) {
        return Optional.empty();
      }
      if (plan.mutation() == null && !plan.exclusive()) {
        commit(call, plan, List.of(), null);
        return Optional.of(Outcome.NONE);
      }
      Transaction transaction =
          transactions.begin(
              CommitLog.newTransaction(),
              table.layouts(),
              _ -> true,
              Settings.DEFAULTS,
              call.cancellation());
      try (transaction) {
        Set<String> down =
            Sets.difference(
                Set.copyOf(transaction.open().holders(table)),
                cluster.liveNodes().stream().map(NodeAddress::name).collect(Collectors.toSet()));
        if (plan.mutation() != null && (plan.rewrite() == null || down.isEmpty())) {
          return Optional.of(
              mutations.run(call, transaction, turns, List.of(new Mutations.Target(table, plan))));
        }
        // A node that is down applies a change that cannot fail when it is back.
        alter(
            call,
            plan,
            transaction,
            table,
            turns,
            plan.rewrite() != null && (down.isEmpty() || plan.rewrite().mayFail()));
        return Optional.of(Outcome.NONE);
      } catch (WeftException failure) {
        if (transaction.isOutdated()) {
          return Optional.empty();
        }
        throw failure;
      }
    }
  }

  /**
   * @param prepares whether the nodes alter copies of their buckets first
   */
  private void alter(
      ChangeCall call,
      MasterReply.ChangePlan plan,
      Transaction transaction,
      Table table,
      Turns turns,
      boolean prepares) {
    Participants nodes =
        Participants.of(transaction, prepares ? List.of(table) : List.of(), call.cancellation());
    String change = CommitLog.insertId(transaction.id(), table.id());
    nodes.begin(transaction.open().version());
    var _ = nodes.alter(_ -> requireNonNull(plan.rewrite()), call::progress);
    try (TableLocks.Held gate = turns.exclude(table, transaction, () -> nodes.catchUp(false))) {
      if (plan.keys() != null) {
        new KeyedChanges(transactions, transaction, call).prepare(table, plan.keys());
      }
      nodes.catchUp(true);
      commit(call, plan, List.of(gate.path(), CommitLog.witness(change)), prepares ? change : null);
    } catch (WeftException failure) {
      // If it has committed after all, the nodes apply it again.
      var _ =
          transactions.messenger().sendAll(cluster.liveNodes(), new StorageRequest.Abandon(change));
      throw failure;
    }
  }

  private void commit(
      ChangeCall call,
      MasterReply.ChangePlan plan,
      List<String> witnesses,
      @Nullable String prepared) {
    call.cancellation().check();
    master.change(
        new MasterRequest.CommitChange(
            call.statement().sql(), call.session(), plan, witnesses, prepared));
  }

  @Override
  public void close() {
    redistributions.close();
  }

  /** Runs a step while no write to a table is open or can begin, and no change of it. It blocks. */
  public void withoutWrites(Supplier<Table> named, Cancellation cancellation, Runnable step) {
    Turns turns = new Turns(transactions.log(), cancellation);
    try (TableLocks.Held _ = turns.awaitTurn(named.get().root())) {
      Table table = named.get();
      try (Transaction none =
              transactions.begin(
                  CommitLog.newTransaction(),
                  List.of(),
                  _ -> true,
                  Settings.DEFAULTS,
                  cancellation);
          TableLocks.Held _ = turns.exclude(table, none, () -> {})) {
        step.run();
      }
    }
  }
}
