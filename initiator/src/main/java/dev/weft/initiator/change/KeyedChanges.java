package dev.weft.initiator.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.input.Batch;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.initiator.insert.DefaultsAndConstraints;
import dev.weft.initiator.insert.InsertContext;
import dev.weft.initiator.insert.KeyedTables;
import dev.weft.initiator.insert.NodeRows;
import dev.weft.initiator.insert.Transaction;
import dev.weft.initiator.insert.Transactions;
import dev.weft.initiator.keys.Cascades;
import dev.weft.initiator.keys.KeyColumns;
import dev.weft.initiator.keys.KeyedRows;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.TableChange;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.OnDuplicate;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a DELETE, an UPDATE, an ALTER or a transfer of partitions does about MySQL's keys. The
 * statement has its tables' turns, and its transaction is open.
 */
record KeyedChanges(Transactions transactions, Transaction transaction, ChangeCall call) {
  /** Refuses a DELETE that would have to cascade. The nodes must have taken their snapshots. */
  void checkDelete(Table table, String condition) {
    Cascades cascades = keyed().cascades(table);
    List<Field> columns = cascades.deleteColumns();
    if (!columns.isEmpty()) {
      keyed()
          .rows(table)
          .scan(
              NodeRows.selected(columns),
              condition,
              rows -> cascades.checkDelete(new NativeBlock(columns, rows), condition));
    }
  }

  /**
   * Carries out a {@link TableChange.Mutation.Kind#REINSERT}. The nodes must have taken their
   * snapshots.
   *
   * @param mutations gives it for the change of each of the table's layouts
   */
  TableChanges.Outcome reinsert(
      InsertContext context, Function<String, TableChange.Mutation> mutations) {
    Table table = context.table();
    TableChange.Mutation mutation =
        mutations.apply(CommitLog.insertId(transaction.id(), table.id()));
    List<Field> fields = InsertContext.stored(table);
    Map<String, TableColumn> columns = Maps.uniqueIndex(table.columns(), TableColumn::name);
    List<TableColumn> assigned =
        mutation.assignments().stream()
            .map(each -> requireNonNull(columns.get(each.column())))
            .toList();
    String selected =
        Streams.concat(
                Stream.of(NodeRows.selected(fields)),
                Streams.zip(
                    mutation.assignments().stream(),
                    assigned.stream(),
                    (each, column) -> newValue(each, column.type())),
                mutation.checks().stream()
                    .map(check -> "toUInt8(ifNull(" + check.condition() + ", 0))"))
            .collect(Collectors.joining(", "));
    KeyedTables keyed = keyed();
    KeyedRows keys = keyed.begin(table, OnDuplicate.Mode.FAIL, null, KeyedRows.Numbering.NULL);
    Cascades cascades = keyed.cascades(table);
    DefaultsAndConstraints completion = new DefaultsAndConstraints(context);
    KeyedRows.Output output = output(table);
    AtomicLong changed = new AtomicLong();
    keyed.rows(table).removeWhere(change -> mutations.apply(change).condition());
    keyed
        .rows(table)
        .scan(
            selected,
            mutation.condition(),
            block -> {
              judge(
                  mutation.checks(),
                  block.columns().subList(fields.size() + assigned.size(), block.columns().size()));
              Batch batch = new Batch("Cannot update ", Batch.UNNUMBERED, block.rows());
              for (int index = 0; index < fields.size(); index++) {
                TableColumn column = requireNonNull(columns.get(fields.get(index).name()));
                if (assigned.contains(column)) {
                  Column values = block.column(fields.size() + assigned.indexOf(column));
                  batch.put(
                      column,
                      fields.get(index).type().allowsNull() ? values : values.withNulls(null),
                      new BitSet());
                } else if (column.kind() != TableColumn.Kind.MATERIALIZED
                    || assigned.stream()
                        .noneMatch(
                            source -> table.dependents(source.name()).contains(column.name()))) {
                  batch.put(column, block.column(index), new BitSet());
                }
              }
              NativeBlock before =
                  new NativeBlock(
                      fields, new Block(block.columns().subList(0, fields.size()), block.rows()));
              NativeBlock after = new NativeBlock(fields, completion.complete(batch));
              cascades.checkUpdate(before, after);
              changed.addAndGet(differing(before, after, assigned));
              keys.add(after.block(), output);
            });
    keys.flush(output);
    return new TableChanges.Outcome(keys.counts().affected(), changed.get());
  }

  /** A NULL that the column cannot hold is left for a check to name. */
  private static String newValue(TableChange.Assignment assignment, Type type) {
    return CarriedValues.encodeExactly(
        SqlText.cast(
            assignment.value(),
            BucketFunction.allowedAsKey(type) && !type.allowsNull()
                ? type.bare().nullable()
                : type),
        type);
  }

  private static void judge(List<TableChange.RowCheck> checks, List<Column> met) {
    Streams.forEachPair(
        checks.stream(),
        met.stream(),
        (check, flags) -> {
          if (!check.complaint().isEmpty()
              && Arrays.stream(Columns.widen(Types.UINT8, flags)).anyMatch(flag -> flag != 0)) {
            throw new WeftException(
                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, check.complaint());
          }
        });
  }

  private static long differing(NativeBlock before, NativeBlock after, List<TableColumn> assigned) {
    int[] columns =
        assigned.stream().mapToInt(column -> KeyColumns.indexOf(before, column.name())).toArray();
    return IntStream.range(0, before.block().rows())
        .filter(
            row ->
                Arrays.stream(columns)
                    .anyMatch(column -> KeyColumns.differ(before, row, after, row, column)))
        .count();
  }

  /**
   * Gives a table with keys some rows of another, whose nodes must have taken their snapshots.
   * Returns the number of rows.
   */
  long transfer(MasterReply.ChangePlan.Transfer transfer, Table source, Table target) {
    KeyedTables keyed = keyed();
    String condition = transfer.dropping().condition();
    if (transfer.clearedId() == target.id()) {
      keyed.rows(target).removeWhere(_ -> condition);
    }
    KeyedRows keys = keyed.begin(target, OnDuplicate.Mode.FAIL, null, KeyedRows.Numbering.NULL);
    KeyedRows.Output output = output(target);
    keyed
        .rows(source)
        .scan(
            NodeRows.selected(InsertContext.stored(target)),
            condition,
            block -> keys.add(block, output));
    keys.flush(output);
    target.layouts().forEach(layout -> transaction.stagings().of(layout).drain(true));
    return keys.counts().affected();
  }

  /**
   * Readies a table for an ALTER, or refuses that for a repeated key. No insert into it may be
   * open.
   */
  void prepare(Table table, MasterReply.ChangePlan.NewKeys keys) {
    if (!keys.searches().isEmpty()) {
      keyed().rows(table).awaitCommitted();
    }
    keys.searches()
        .forEach(
            (name, query) -> {
              try (BlockStream rows = call.queries().apply(Parser.select(query, Dialect.MYSQL))) {
                Block found = rows.next();
                if (found != null) {
                  throw KeyColumns.repeated(
                      table,
                      name,
                      Streams.zip(
                          rows.fields().stream(),
                          found.columns().stream(),
                          (field, column) ->
                              ValueFormatter.text(
                                  field.type(), Columns.valueAt(field.type(), column, 0))));
                }
              }
            });
    if (keys.restartsCounter()) {
      transactions.log().counters().forget(table.root());
    }
  }

  private KeyedTables keyed() {
    return new KeyedTables(
        transaction, transactions, call.session().settings(), call.cancellation());
  }

  private KeyedRows.Output output(Table table) {
    Consumer<Block> router = transaction.stagings().router(table);
    return new KeyedRows.Output(router, router);
  }
}
