package dev.weft.master.ddl;

import com.google.common.util.concurrent.Striped;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.store.TableLocks;
import dev.weft.plan.message.StorageRequest;
import dev.weft.sql.text.Scripts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;

/**
 * Commits the statements that change a table's columns or rows. Each gives the table a new id and
 * an {@link Alteration}, which every node applies in its own time. So that none can fail there, the
 * table is locked against inserts and the nodes rehearse the change on copies of their buckets
 * first.
 */
public final class Rewrites {
  /**
   * What a statement does to a table.
   *
   * @param commands ClickHouse's SQL, as it follows {@code ALTER TABLE name}
   */
  record Rewrite(
      String commands, TableShape shape, Distribution distribution, List<RowCheck> checks) {}

  /**
   * A condition in ClickHouse's SQL that is run on every row. An error in it fails the statement.
   *
   * @param complaint if not empty, a row that meets the condition fails the statement with it
   */
  public record RowCheck(String condition, String complaint) {
    /** Only has the expression computed; ClickHouse would skip the argument of ignore(). */
    static RowCheck computing(String expression) {
      return new RowCheck("empty(toString(" + expression + "))", "");
    }
  }

  private static final int QUEUES = 64;

  private final CatalogChanges changes;

  /** Statements on one table wait for each other here, and so find its lock free. */
  private final Striped<Lock> queues = Striped.lock(QUEUES);

  Rewrites(CatalogChanges changes) {
    this.changes = changes;
  }

  void commit(ObjectName written, BiFunction<Table, Catalog, Rewrite> statement) {
    Lock queue = queues.get(written.resolve(changes.cluster().latestCatalog()));
    queue.lock();
    try {
      Catalog catalog = changes.cluster().latestCatalog();
      Table table = written.table(catalog).requireOwn();
      commit(table, statement.apply(table, catalog));
    } finally {
      queue.unlock();
    }
  }

  private void commit(Table table, Rewrite rewrite) {
    if (!TableLocks.tryLock(changes.cluster().curator(), table.id())) {
      throw raced(table);
    }
    String rehearsal = UUID.randomUUID().toString();
    try {
      check(table, rewrite.checks());
      List<Alteration> earlier =
          rehearse(table, rewrite, rehearsal) ? List.of() : table.alterations();
      ObjectName name = new ObjectName(table.database(), table.name());
      changes.commit(
          draft -> {
            if (!draft.catalog().tables().contains(table)) {
              throw raced(table);
            }
            long id = draft.newTableId();
            List<Alteration> steps = new ArrayList<>(earlier);
            steps.add(
                new Alteration(
                    table.origin(),
                    table.id(),
                    id,
                    table.definition(),
                    rewrite.commands(),
                    rehearsal));
            draft.put(rewrite.shape().toTable(id, name, rewrite.distribution(), steps));
            draft.unlock(table.id());
          });
    } catch (WeftException failure) {
      var _ =
          changes
              .messenger()
              .sendAll(changes.cluster().liveNodes(), new StorageRequest.Abandon(rehearsal));
      throw failure;
    } finally {
      TableLocks.unlock(changes.cluster().curator(), table.id());
    }
  }

  private void check(Table table, List<RowCheck> checks) {
    for (RowCheck check : checks) {
      boolean met =
          changes
              .askHolders(
                  table,
                  version -> new StorageRequest.Count(version, table.id(), check.condition()))
              .stream()
              .anyMatch(count -> count.rows() > 0);
      if (met && !check.complaint().isEmpty()) {
        throw new WeftException(ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, check.complaint());
      }
    }
  }

  /**
   * A change that computes nothing from the rows goes ahead while some nodes are away.
   *
   * @return whether every node has the table as it is now, and so needs no earlier alteration
   */
  private boolean rehearse(Table table, Rewrite rewrite, String rehearsal) {
    List<String> computed = computed(table, rewrite.shape().columns());
    try {
      changes.askHolders(
          table,
          version ->
              new StorageRequest.Rehearse(
                  version, table.id(), rehearsal, rewrite.commands(), computed));
      return true;
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.NETWORK_ERROR
          || !rewrite.checks().isEmpty()
          || !computed.isEmpty()
          || Scripts.hasAnyWord(rewrite.commands(), Set.of("TTL"))) {
        throw failure;
      }
      return false;
    }
  }

  /** The stored columns with a new default that depends on the row. */
  private static List<String> computed(Table table, List<TableColumn> columns) {
    List<String> computed = new ArrayList<>();
    for (TableColumn column : columns) {

      if ((column.kind() == TableColumn.Kind.DEFAULT
              || column.kind() == TableColumn.Kind.MATERIALIZED)
          && !table.columns().contains(column)
          && columns.stream().map(TableColumn::name).anyMatch(column::dependsOn)) {
        computed.add(column.name());
      }
    }
    return computed;
  }

  static WeftException raced(Table table) {
    return new WeftException(
        ErrorCode.READONLY,
        "Another statement is changing " + table.shownName() + "; run this one again");
  }
}
