package dev.weft.initiator.insert;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.Names;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.mysql.UpdateEffects;
import dev.weft.ckbridge.input.Batch;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Unrounded;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.OnDuplicate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The assignments of ON DUPLICATE KEY UPDATE. They take effect from left to right, and each value
 * is converted as an INSERT's is. For one thread.
 */
final class RowAssignments implements BinaryOperator<Block> {
  /** Before a column's position, it names that column of the row that was to be inserted. */
  private static final String GIVEN = "weft_given_";

  /**
   * @param value null for DEFAULT
   */
  private record Step(TableColumn column, @Nullable RowFormula value) {}

  private final InsertContext context;
  private final OnDuplicate.Update update;
  private final List<TableColumn> stored;
  private final List<TableColumn> given = new ArrayList<>();
  private final List<Step> steps;
  private final UpdateEffects effects;
  private final DefaultsAndConstraints completion;

  private RowAssignments(InsertContext context, OnDuplicate.Update update) {
    this.context = context;
    this.update = update;
    stored =
        context.table().columns().stream()
            .filter(
                column ->
                    column.kind() != TableColumn.Kind.ALIAS
                        && column.kind() != TableColumn.Kind.EPHEMERAL)
            .toList();
    stored.forEach(
        column ->
            given.add(
                new TableColumn(
                    GIVEN + given.size(),
                    column.type(),
                    TableColumn.Kind.ORDINARY,
                    "",
                    "",
                    column.mySql())));
    if (!update.columns().isEmpty() && update.columns().size() != context.given().size()) {
      throw update
          .span()
          .error(
              ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
              "The row's alias names "
                  + update.columns().size()
                  + " of "
                  + context.given().size()
                  + " columns");
    }
    steps = update.assignments().stream().map(this::step).toList();
    effects = UpdateEffects.of(context.table(), steps.stream().map(Step::column).toList());
    completion = new DefaultsAndConstraints(context);
  }

  /**
   * Gives what makes a table's rows new ones, given the rows that were to be inserted in their
   * place. All have the {@link InsertContext#stored} columns. A row that no assignment changes
   * stays as it is.
   *
   * @param update see {@link OnDuplicate#update}
   */
  static BinaryOperator<Block> of(InsertContext context, String update) {
    return new RowAssignments(
        context, Parser.update(update, context.session().settings().get(Settings.SQL_DIALECT)));
  }

  private Step step(Ddl.ColumnValue assignment) {
    TableColumn column = stored.get(position(assignment.column(), assignment));
    Expression value = assignment.value();
    UpdateEffects.requireAssignable(column, value);
    if (column.kind() == TableColumn.Kind.MATERIALIZED) {
      throw assignment
          .span()
          .error(
              ErrorCode.GENERATED_COLUMN,
              "The column " + column.name() + " is MATERIALIZED, and cannot be set");
    }
    if (UpdateEffects.isDefault(value)) {
      return new Step(column, null);
    }
    Dialect dialect = value.span().dialect();
    SqlPrinter printer = new SqlPrinter(dialect);
    List<String> names = new ArrayList<>();
    BiConsumer<Node, String> replace =
        (part, name) -> {
          names.add(name);
          printer.replace(part.span(), " " + SqlPrinter.name(name, dialect));
        };
    for (Expression part : value.find(Expression.class).toList()) {
      if (part instanceof Expression.Call call
          && (call.is("VALUES") || call.is("VALUE"))
          && call.arguments().size() == 1
          && call.arguments().getFirst() instanceof Expression.Name name) {
        replace.accept(call, GIVEN + position(name.last(), name));
      } else if (part instanceof Expression.Name name) {
        meaning(name).ifPresent(meant -> replace.accept(name, meant));
      }
    }
    SessionState session = context.session().with(context.session().settings().standard());
    return new Step(
        column,
        RowFormula.of(
            context.calculator(),
            session,
            Unrounded.of(printer.print(value.span()), value),
            RowFormula.named(
                Stream.concat(stored.stream(), given.stream()).toList(), names.stream())));
  }

  /** The input that a name stands for; empty if it is none, as an interval's unit is. */
  private Optional<String> meaning(Expression.Name name) {
    String qualifier = name.parts().size() < 2 ? "" : name.parts().get(name.parts().size() - 2);
    boolean ofGiven = !qualifier.isEmpty() && qualifier.equalsIgnoreCase(update.alias());
    if (!ofGiven
        && (qualifier.isEmpty() || qualifier.equalsIgnoreCase(context.table().name()))
        && !Names.matches(name.last(), stored, TableColumn::name).isEmpty()) {
      return Optional.of(stored.get(position(name.last(), name)).name());
    }
    int aliased = Iterables.indexOf(update.columns(), name.last()::equalsIgnoreCase);
    if (aliased >= 0 && (ofGiven || qualifier.isEmpty())) {
      return Optional.of(GIVEN + position(context.given().get(aliased).name(), name));
    }
    return ofGiven ? Optional.of(GIVEN + position(name.last(), name)) : Optional.empty();
  }

  private int position(String name, Node where) {
    List<TableColumn> found = Names.matches(name, stored, TableColumn::name);
    if (found.size() != 1) {
      throw where
          .span()
          .error(
              ErrorCode.UNKNOWN_IDENTIFIER,
              "Unknown column "
                  + name
                  + Names.suggestion(name, stored.stream().map(TableColumn::name).toList()));
    }
    return stored.indexOf(found.getFirst());
  }

  @Override
  public Block apply(Block old, Block inserted) {
    Batch row = new Batch(Batch.UPDATING, Batch.UNNUMBERED, old.rows());
    for (int index = 0; index < stored.size(); index++) {
      row.put(stored.get(index), old.column(index), new BitSet());
      row.put(given.get(index), inserted.column(index), new BitSet());
    }
    steps.forEach(step -> assign(row, step));
    BitSet changed = new BitSet();
    for (Step step : steps) {
      Type type = step.column().type();
      Column before = old.column(stored.indexOf(step.column()));
      Column after = completion.filled(row, step.column());
      IntStream.range(0, old.rows())
          .filter(
              index ->
                  !Columns.valueAt(type, before, index).equals(Columns.valueAt(type, after, index)))
          .forEach(changed::set);
    }
    if (changed.isEmpty()) {
      return old;
    }
    Set<String> dependents =
        new HashSet<>(steps.stream().map(step -> step.column().name()).toList());
    for (TableColumn column : stored) {
      if (column.kind() == TableColumn.Kind.MATERIALIZED
          && dependents.stream().anyMatch(column::dependsOn)) {
        dependents.add(column.name());
        row.forget(column);
      }
    }
    completion.stamp(row, effects);
    int[] chosen =
        IntStream.range(0, old.rows())
            .map(index -> changed.get(index) ? old.rows() + index : index)
            .toArray();
    return Block.concatenate(List.of(old, completion.complete(row))).take(chosen, chosen.length);
  }

  private void assign(Batch row, Step step) {
    RowFormula value = step.value();
    if (value == null) {
      row.forget(step.column());
      var _ = completion.filled(row, step.column());
      return;
    }
    Block inputs =
        new Block(
            value.inputs().stream().map(input -> requireNonNull(row.values(input))).toList(),
            row.rows());
    // A value that is only passed on needs no call of the engine.
    boolean copies =
        value.inputs().size() == 1
            && value.sql().equals(SqlText.identifier(value.inputs().getFirst().name()));
    Column values =
        copies
            ? inputs.column(0)
            : value.evaluate(
                context.calculator(),
                inputs,
                (index, failure) -> row.at(index, step.column(), failure));
    row.put(step.column(), context.converted(step.column(), value.type(), values), new BitSet());
  }
}
