package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.FedView;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Redistribution;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.TableChange;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the cheapest way to carry out an ALTER TABLE: in the catalog alone, as an amendment that
 * buckets take in place, as a mutation, as a redistribution, or else as a rewrite under a new id.
 */
record TableAlterations(
    ScratchTables scratch, ExpressionChecker confinement, ExpressionTranslator translator) {
  /** The catalog keeps a table's amendments until its next rewrite. */
  private static final int MOST_AMENDMENTS = 100;

  /** Buckets have no use for these. */
  private static final Set<String> OF_CATALOG =
      Set.of("COMMENT COLUMN", "MODIFY COMMENT", "ADD CONSTRAINT", "DROP CONSTRAINT");

  /** The table once the statement has committed. */
  interface Outcome {
    /**
     * @param prepared see {@link MasterRequest.CommitChange}
     */
    Table after(long newId, @Nullable String prepared);
  }

  /** See {@link MasterReply.ChangePlan}. */
  record Planned(
      TableChange.@Nullable Mutation mutation,
      TableChange.@Nullable Rewrite rewrite,
      Outcome outcome,
      MasterReply.ChangePlan.@Nullable NewKeys keys) {}

  Planned plan(Table table, Ddl.Alter written, SessionState session, Catalog catalog) {
    MySqlAlteration mySql =
        new MySqlAlteration(
            table, written, expression -> translate(expression, table, session, catalog));
    Ddl.Alter statement = new Ddl.Alter(written.span(), written.table(), mySql.commands());
    statement.commands().forEach(TableAlterations::requireSupported);
    confinement.check(statement);
    statement.commands().forEach(command -> requireUnread(command, table, catalog));
    if (Layouts.areIn(statement)) {
      return new Planned(null, null, Layouts.change(table, written, catalog), null);
    }
    ColumnChanges columns = new ColumnChanges(table, confinement);
    Distribution distribution = columns.distribution(statement);
    TableShape shape = scratch.alter(table, mySql.printed(statement.commands(), true));
    ObjectName name = new ObjectName(table.database(), table.name());
    Table altered = mySql.declared(shape.toTable(table.id(), name, distribution, List.of()));
    Distributions.requireMergeable(distribution, shape);
    MasterReply.ChangePlan.NewKeys keys =
        new KeyChanges(table, altered, written, mySql::oldName).plan();
    TableChange.Mutation mutation = Partitions.dropping(table, written).orElse(null);
    if (mutation == null && table.redistribution().filter(Redistribution::requested).isPresent()) {
      throw new WeftException(
          ErrorCode.READONLY,
          table.shownName() + " is being redistributed, and can be altered once that has ended");
    }
    List<AlterCommand> ofBuckets =
        statement.commands().stream()
            .filter(command -> !OF_CATALOG.contains(command.action()))
            .toList();
    String commands = mySql.printed(ofBuckets, true);
    List<String> computed = columns.computed(shape);
    if (mySql.rowChecks().isEmpty()
        && !mySql.hasSteps()
        && (ofBuckets.isEmpty()
            || (computed.isEmpty()
                && table.amendments().size() < MOST_AMENDMENTS
                && ofBuckets.stream().allMatch(TableAlterations::suitsRunningInserts)))) {
      return new Planned(
          null,
          null,
          (_, _) ->
              table
                  .amended(altered.columns(), shape.definition(), commands)
                  .withMySql(altered.mySql()),
          keys);
    }
    String unrenamed = mySql.printed(ofBuckets, false);
    List<TableChange.RowCheck> checks =
        Stream.concat(
                columns
                    .checks(unrenamed.equals(commands) ? shape : scratch.alter(table, unrenamed))
                    .stream(),
                mySql.rowChecks().stream())
            .toList();
    boolean mayFail =
        mySql.hasSteps()
            || !checks.isEmpty()
            || !computed.isEmpty()
            || Scripts.hasAnyWord(commands, Set.of("TTL", "MATERIALIZE", "CLEAR"))
            || (mutation != null && table.redistribution().isPresent());
    return new Planned(
        mutation,
        new TableChange.Rewrite(commands, checks, computed, mayFail),
        (id, prepared) -> {
          // A node that has prepared the change has the table as it is now.
          List<Alteration> steps =
              new ArrayList<>(prepared == null ? table.alterations() : List.of());
          steps.add(
              new Alteration(
                  table.origin(),
                  table.id(),
                  id,
                  table.definition(),
                  commands,
                  prepared,
                  table.amendments()));
          return mySql.declared(shape.toTable(id, name, distribution, steps)).succeeding(table);
        },
        keys);
  }

  private String translate(String expression, Table table, SessionState session, Catalog catalog) {
    Query select =
        Parser.query(
            "SELECT %s FROM %s.%s"
                .formatted(
                    expression,
                    SqlPrinter.name(table.database(), Dialect.MYSQL),
                    SqlPrinter.name(table.name(), Dialect.MYSQL)),
            Dialect.MYSQL);
    return translator.translate((Query.Select) select, session, catalog).getFirst();
  }

  /**
   * Whether it touches no part, changes no running query's answer, and cannot fail for rows that
   * were written without it.
   */
  private static boolean suitsRunningInserts(AlterCommand command) {
    return command instanceof AlterCommand.Settings
        || (command instanceof AlterCommand.Declare(_, boolean adds, _, TableElement.Column column)
            && adds
            && !column.name().dotted().contains(".")
            && column.attribute(TableElement.Attribute.Kind.TTL).isEmpty());
  }

  private static void requireSupported(AlterCommand command) {
    if (command instanceof AlterCommand.Opaque) {
      throw command
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "ALTER TABLE %s is not supported in this form".formatted(command.action()));
    }
    if (command instanceof AlterCommand.MovePartition) {
      throw command
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "ALTER TABLE %s is not supported beside other commands".formatted(command.action()));
    }
    if (command instanceof AlterCommand.Settings settings) {
      settings.changed().forEach(TableSettings::check);
    }
    command
        .find(TableElement.Attribute.class)
        .filter(attribute -> attribute.kind() == TableElement.Attribute.Kind.SETTINGS)
        .forEach(
            settings -> {
              throw settings
                  .span()
                  .error(
                      ErrorCode.NOT_IMPLEMENTED,
                      "ALTER TABLE takes no SETTINGS; it always returns when it is done");
            });
  }

  /** A view that missed a column would fail every INSERT. */
  private static void requireUnread(AlterCommand command, Table table, Catalog catalog) {
    Expression.Name column =
        command instanceof AlterCommand.DropColumn drop
            ? drop.column()
            : command instanceof AlterCommand.RenameColumn rename ? rename.from() : null;
    if (column != null
        && table.columns().stream().anyMatch(each -> each.name().equals(column.dotted()))) {
      FedView.of(table, catalog).stream()
          .filter(fed -> FedView.mentions(fed.query(), column.dotted()))
          .forEach(
              fed -> {
                throw column
                    .span()
                    .error(
                        ErrorCode.BAD_ARGUMENTS,
                        "The materialized view %s reads the column %s"
                            .formatted(fed.name(), column.dotted()));
              });
    }
  }
}
