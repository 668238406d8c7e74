package dev.weft.master.ddl;

import com.google.common.util.concurrent.Striped;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.TableLocks;
import dev.weft.plan.message.StorageRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;

/**
 * Commits the statements that change a table's columns or rows. Each gives the table a new id and
 * an {@link Alteration}, which every node applies in its own time. So that none can fail there, the
 * table is locked against inserts and the nodes try the change on their rows first.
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
    try {
      List<Alteration> earlier = check(table, rewrite.checks()) ? List.of() : table.alterations();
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
                    table.origin(), table.id(), id, table.definition(), rewrite.commands()));
            draft.put(rewrite.shape().toTable(id, name, rewrite.distribution(), steps));
            draft.unlock(table.id());
          });
    } finally {
      TableLocks.unlock(changes.cluster().curator(), table.id());
    }
  }

  /**
   * Checks need every node. A statement that has none goes ahead while some are away.
   *
   * @return whether every node has the table as it is now, and so needs no earlier alteration
   */
  private boolean check(Table table, List<RowCheck> checks) {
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
    try {
      changes.askHolders(
          table, version -> new StorageRequest.Measure(version, table.id(), List.of()));
      return true;
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.NETWORK_ERROR) {
        throw failure;
      }
      return false;
    }
  }

  static WeftException raced(Table table) {
    return new WeftException(
        ErrorCode.READONLY,
        "Another statement is changing " + table.shownName() + "; run this one again");
  }
}
