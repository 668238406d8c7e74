package dev.weft.master.ddl;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.TableLocks;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.message.TableChange;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The statements that change a table that exists. The master plans an ALTER, a DELETE or an UPDATE,
 * and commits what the catalog keeps of it. The node that took the statement has the rows changed.
 */
record ChangeStatements(
    CatalogChanges changes,
    ExpressionChecker confinement,
    TableAlterations alterations,
    RowChanges rows,
    ScratchTables scratch) {
  Table acceptLoss(Ddl.AcceptLoss statement, SessionState session) {
    Table table = table(statement.table(), session).requireOwn();
    new Damage(changes).accept(table);
    return table;
  }

  MasterReply.ChangePlan plan(Ddl statement, SessionState session) {
    Catalog catalog = changes.cluster().latestCatalog();
    if (statement instanceof Ddl.Mutation mutation) {
      Table table = ObjectName.of(mutation.table(), session.database()).table(catalog).requireOwn();
      return rows.plan(table, mutation, session, catalog, scratch);
    }
    if (statement instanceof Ddl.Optimize optimize) {
      Table table = ObjectName.of(optimize.table(), session.database()).table(catalog).requireOwn();
      return new MasterReply.ChangePlan(
          catalog.version(), table.id(), deduplication(table, optimize), null, false, null);
    }
    Ddl.Alter alter = (Ddl.Alter) statement;
    Table table = ObjectName.of(alter.table(), session.database()).table(catalog).requireOwn();
    Optional<MasterReply.ChangePlan> transfer =
        new PartitionTransfers(catalog, session, scratch, confinement).plan(table, alter);
    if (transfer.isPresent()) {
      return transfer.get();
    }
    TableAlterations.Planned planned = alterations.plan(table, alter, session, catalog);
    // An insert that is open writes to the layouts that it found.
    return new MasterReply.ChangePlan(
        catalog.version(),
        table.id(),
        planned.mutation(),
        planned.rewrite(),
        planned.rewrite() != null || planned.keys() != null || table.copiedBuckets() > 0,
        null,
        null,
        planned.keys());
  }

  /** Each bucket finds its own duplicates, so rows that count as equal must share a bucket. */
  private TableChange.Mutation deduplication(Table table, Ddl.Optimize statement) {
    confinement.check(statement);
    List<Expression> columns = requireNonNull(statement.deduplication());
    // ClickHouse demands the columns of the sorting key in any list.
    Set<String> compared =
        new HashSet<>(
            table.sortingKey().stream()
                .map(Parser::expression)
                .flatMap(ChangeStatements::plainName)
                .toList());
    columns.stream().flatMap(ChangeStatements::plainName).forEach(compared::add);
    for (Table layout : table.layouts()) {
      boolean together =
          layout.distribution() instanceof Distribution.Hash hash
              ? columns.isEmpty() || compared.containsAll(hash.columns())
              : layout.distribution() instanceof Distribution.Broadcast;
      if (!together && layout.distribution().buckets() > 1) {
        throw statement
            .span()
            .error(
                ErrorCode.NOT_IMPLEMENTED,
                "DEDUPLICATE needs equal rows in one bucket. Give %s a hash distribution on some of the compared columns, with ALTER TABLE ... MODIFY SETTING"
                    .formatted(table.shownName()));
      }
    }
    return new TableChange.Mutation(
        TableChange.Mutation.Kind.DEDUPLICATE,
        statement.partition() == null
            ? "1"
            : Partitions.checkedCondition(table, statement.partition(), scratch),
        List.of(),
        List.of(),
        "DEDUPLICATE"
            + (columns.isEmpty()
                ? ""
                : columns.stream()
                    .map(SqlPrinter::sql)
                    .collect(Collectors.joining(", ", " BY ", ""))));
  }

  private static Stream<String> plainName(Expression expression) {
    return expression instanceof Expression.Name name ? Stream.of(name.dotted()) : Stream.empty();
  }

  void commit(Ddl.Alter statement, MasterRequest.CommitChange request) {
    MasterReply.ChangePlan plan = request.plan();
    Catalog before = changes.cluster().latestCatalog();
    Table table = ObjectName.of(statement.table(), request.session().database()).table(before);
    TableAlterations.Planned planned =
        alterations.plan(table, statement, request.session(), before);
    if (table.id() != plan.tableId()
        || !Objects.equals(planned.rewrite(), plan.rewrite())
        || !Objects.equals(planned.keys(), plan.keys())
        || (table.copiedBuckets() > 0 && !plan.exclusive())) {
      throw raced(table);
    }
    changes.commit(
        draft -> {
          if (!draft.base().table(table.id()).equals(Optional.of(table))) {
            throw raced(table);
          }
          draft.put(planned.outcome().after(draft.newTableId(), request.prepared()));
          draft.commitWith(
              new TableLocks(changes.cluster().curator()).witnesses(request.witnesses()));
        });
  }

  /** It changes no row's meaning, so it makes no version of the catalog. */
  Table optimize(Ddl.Optimize statement, SessionState session) {
    Table table = table(statement.table(), session).requireOwn();
    confinement.check(statement);
    String clauses =
        (statement.partition() == null ? "" : " " + Partitions.clause(statement.partition()))
            + (statement.whole() ? " FINAL" : "");
    changes.askHolders(table, version -> new StorageRequest.Optimize(version, table.id(), clauses));
    return table;
  }

  Table table(Expression.Name name, SessionState session) {
    return ObjectName.of(name, session.database()).table(changes.cluster().latestCatalog());
  }

  static WeftException raced(Table table) {
    return new WeftException(
        ErrorCode.ABORTED,
        "Another statement has changed " + table.shownName() + " meanwhile; run this one again");
  }
}
