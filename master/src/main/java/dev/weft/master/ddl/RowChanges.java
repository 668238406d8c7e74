package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ForeignKey;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.mysql.UpdateEffects;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.TableChange;
import dev.weft.plan.message.TableChange.Assignment;
import dev.weft.plan.message.TableChange.Mutation.Kind;
import dev.weft.plan.message.TableChange.RowCheck;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.parser.MySqlExpressions;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** DELETE and UPDATE, as ClickHouse's mutations. */
public record RowChanges(ExpressionChecker confinement, ExpressionTranslator translator) {
  /** They tell where a row is stored, which differs between a bucket and its copy. */
  private static final Pattern PLACES =
      Pattern.compile("_(part(_\\w+)?|block_\\w+|table|disk_name)");

  /** For a table with buckets. */
  MasterReply.ChangePlan plan(
      Table table,
      Ddl.Mutation statement,
      SessionState session,
      Catalog catalog,
      ScratchTables scratch) {
    statement
        .find(Expression.Name.class)
        .filter(
            name ->
                (PLACES.matcher(name.last()).matches()
                        || (statement.needsQuery() && name.last().startsWith("_partition_")))
                    && table.columns().stream()
                        .noneMatch(column -> column.name().equals(name.last())))
        .forEach(
            name -> {
              throw name.span()
                  .error(
                      ErrorCode.NOT_IMPLEMENTED,
                      "This DELETE or UPDATE cannot read the virtual column " + name.last());
            });

    if (!statement.alsoFrom().isEmpty()
        || statement.assignments().stream()
            .anyMatch(
                each ->
                    each.alias() != null && !each.alias().equalsIgnoreCase(statement.alias()))) {
      throw statement
          .span()
          .error(ErrorCode.NOT_IMPLEMENTED, "A plan changes one table, and this statement several");
    }
    MasterReply.ChangePlan.Lookup lookup = null;
    TableChange.Mutation mutation;
    ChangeQueries queries = new ChangeQueries(table, statement, steps(table, statement));
    UpdateEffects effects = UpdateEffects.of(table, queries.assigned());
    // Only the initiator can convert a value as MySQL does.
    if (statement.needsQuery()
        || !effects.isEmpty()
        || queries.assigned().stream().anyMatch(column -> column.mySql() != null)
        || (queries.isRandom() && table.mySql().primaryKey().isPresent())) {
      Optional<String> condition = condition(statement, queries, session, catalog);
      mutation =
          outline(
              Stream.concat(queries.assigned().stream(), effects.written().stream()).toList(),
              condition.orElse("1"));
      lookup = queries.lookup(condition.isPresent());
    } else {
      mutation = translate(table, statement, session, catalog);
    }
    if (movesRows(table, mutation, session, catalog)) {
      return new MasterReply.ChangePlan(
          catalog.version(),
          table.id(),
          new TableChange.Mutation(
              Kind.REINSERT, mutation.condition(), mutation.assignments(), mutation.checks()),
          null,
          false,
          null,
          lookup,
          null);
    }
    var _ = scratch.alter(table, mutation.commands());
    // ClickHouse cannot mask rows of a projection.
    boolean mayMask =
        mutation.kind() == Kind.DELETE
            && !statement.byAlter()
            && table.engine().equals("MergeTree")
            && Parser.definition(table.definition())
                .find(TableElement.Projection.class)
                .findAny()
                .isEmpty();
    return new MasterReply.ChangePlan(
        catalog.version(),
        table.id(),
        mayMask
            ? new TableChange.Mutation(
                Kind.LIGHTWEIGHT_DELETE, mutation.condition(), List.of(), mutation.checks())
            : mutation,
        null,
        false,
        null,
        lookup,
        null);
  }

  /** Whether an UPDATE of a table with keys changes a column that finds or places a row. */
  private static boolean movesRows(
      Table table, TableChange.Mutation mutation, SessionState session, Catalog catalog) {
    Set<String> changed =
        mutation.assignments().stream()
            .flatMap(each -> table.dependents(each.column()).stream())
            .collect(Collectors.toSet());
    Optional<ForeignKey> cascading =
        changed.isEmpty()
            ? Optional.empty()
            : ForeignKey.to(table, catalog, session.settings()).stream()
                .filter(
                    key ->
                        key.reference().onUpdate().cascades()
                            && !Collections.disjoint(key.reference().columns(), changed))
                .findFirst();
    if (!table.isKeyed()) {
      cascading.ifPresent(
          key -> {
            throw key.refusal("ON UPDATE " + key.reference().onUpdate().sql());
          });
      return false;
    }
    boolean moves =
        cascading.isPresent()
            || !Collections.disjoint(KeyChanges.keyColumns(table), changed)
            || changed.stream()
                .anyMatch(
                    name ->
                        decidesBucket(table, name)
                            || Parser.definition(table.definition())
                                .find(TableClause.Key.class)
                                .anyMatch(key -> key.mentions(name)));
    // ClickHouse refuses to set a column that it computes.
    return moves
        && mutation.assignments().stream()
            .map(each -> MySqlDeclarations.column(each.column(), table).kind())
            .allMatch(
                kind -> kind == TableColumn.Kind.ORDINARY || kind == TableColumn.Kind.DEFAULT);
  }

  private static TableChange.Mutation outline(List<TableColumn> assigned, String condition) {
    List<Assignment> assignments =
        assigned.stream()
            .map(column -> new Assignment(column.name(), SqlText.identifier(column.name())))
            .toList();
    return new TableChange.Mutation(
        assignments.isEmpty() ? Kind.DELETE : Kind.UPDATE, condition, assignments, List.of());
  }

  /**
   * The WHERE in ClickHouse's SQL, if the row alone decides it. The mutation can then use the
   * table's indexes.
   */
  private Optional<String> condition(
      Ddl.Mutation statement, ChangeQueries queries, SessionState session, Catalog catalog) {
    boolean standard = session.settings().meanStandard();
    if (statement.hasJoin() || (!standard && !statement.sources().isEmpty())) {
      return Optional.empty();
    }
    try {
      if (statement.where() != null) {
        confinement.check(statement.where());
      }
      return Optional.of(
          deterministic(
                  standard
                      ? translator.translate(queries.conditionOfEveryRow(), session, catalog)
                      : List.of(
                          statement.where() == null ? "true" : SqlPrinter.sql(statement.where())))
              .getFirst());
    } catch (WeftException _) {
      // It takes a query, which also names any mistake in it.
      return Optional.empty();
    }
  }

  public TableChange.Mutation translate(
      Table table, Ddl.Mutation statement, SessionState session, Catalog catalog) {
    if (!statement.sources().isEmpty()) {
      throw statement
          .sources()
          .getFirst()
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "On an attached cluster, DELETE and UPDATE take no join and no alias; write a subquery");
    }
    if (statement.limit() != null) {
      throw statement
          .limit()
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED, "On an attached cluster, DELETE and UPDATE take no LIMIT");
    }
    List<ChangeQueries.Step> steps = steps(table, statement);
    Iterator<String> translated = expressions(table, statement, steps, session, catalog).iterator();
    String condition = translated.next();
    List<Assignment> assignments = new ArrayList<>();
    List<RowCheck> checks = new ArrayList<>();
    for (TableColumn column : steps.stream().map(ChangeQueries.Step::column).distinct().toList()) {
      String value = translated.next();
      assignments.add(new Assignment(column.name(), value));
      if (!column.type().allowsNull()) {
        checks.add(
            new RowCheck(value + " IS NULL", "The column " + column.name() + " cannot hold NULL"));
      }
    }
    return new TableChange.Mutation(
        steps.isEmpty() ? Kind.DELETE : Kind.UPDATE, condition, assignments, checks);
  }

  private static List<ChangeQueries.Step> steps(Table table, Ddl.Mutation statement) {
    List<ChangeQueries.Step> steps = new ArrayList<>();
    Set<TableColumn> seen = new HashSet<>();
    for (Ddl.ColumnValue assignment : statement.assignments()) {
      TableColumn column = target(table, assignment);
      if (!seen.add(column) && !statement.assignsInOrder()) {
        throw assignment
            .span()
            .error(ErrorCode.BAD_ARGUMENTS, "The column " + assignment.column() + " is set twice");
      }
      UpdateEffects.requireAssignable(column, assignment.value());
      boolean toDefault =
          UpdateEffects.isDefault(assignment.value())
              && statement.span().dialect() == Dialect.MYSQL;
      steps.add(
          new ChangeQueries.Step(
              column,
              toDefault
                  ? MySqlExpressions.parse(UpdateEffects.defaultOf(column))
                  : assignment.value()));
    }
    return steps;
  }

  /** ClickHouse's SQL for the condition, and then for each column that is set. */
  private List<String> expressions(
      Table table,
      Ddl.Mutation statement,
      List<ChangeQueries.Step> steps,
      SessionState session,
      Catalog catalog) {
    confinement.check(statement);
    Span span = statement.span();
    Expression where = statement.where();
    if (!session.settings().meanStandard()) {
      Map<TableColumn, String> values = new LinkedHashMap<>();
      steps.forEach(step -> values.put(step.column(), SqlPrinter.sql(step.value())));
      return deterministic(
          Stream.concat(
                  Stream.of(where == null ? "true" : SqlPrinter.sql(where)),
                  values.values().stream())
              .toList());
    }
    ChangeQueries queries = new ChangeQueries(table, statement, steps);
    if (queries.isSequential()) {
      return deterministic(translator.translate(queries.everyRow(), session, catalog));
    }
    // Made of the statement's own nodes, so that an error points into its text.
    List<Expression> items = new ArrayList<>();
    items.add(
        where == null
            ? new Expression.Literal(span, Expression.Literal.Kind.BOOLEAN, "TRUE")
            : new Expression.Operation(
                where.span(), Operator.IS_TRUE, where.span().start(), List.of(where)));
    steps.forEach(
        step ->
            items.add(
                new Expression.Cast(
                    step.value().span(),
                    step.value().span().start(),
                    step.value(),
                    Parser.type(step.column().type().bare().sql()))));
    return deterministic(
        translator.translate(
            new Query.Select(
                span,
                items,
                new Expression.Name(
                    statement.table().span(), List.of(table.database(), table.name())),
                null),
            session,
            catalog));
  }

  private List<String> deterministic(List<String> texts) {
    texts.forEach(
        sql ->
            confinement.checkDeterministic(
                Parser.expression(sql),
                "so it cannot be used in DELETE or UPDATE; write a constant"));
    return texts.stream().map(sql -> "(" + sql + ")").toList();
  }

  private static TableColumn target(Table table, Ddl.ColumnValue assignment) {
    String name = assignment.column();
    List<TableColumn> found = Names.matches(name, table.columns(), TableColumn::name);
    if (found.size() != 1) {
      throw assignment
          .span()
          .error(
              ErrorCode.UNKNOWN_IDENTIFIER,
              "Unknown column "
                  + name
                  + Names.suggestion(
                      name, table.columns().stream().map(TableColumn::name).toList()));
    }
    if (!table.isKeyed() && decidesBucket(table, found.getFirst().name())) {
      throw ColumnChanges.distributionColumn(name, "updated");
    }
    return found.getFirst();
  }

  /** ClickHouse computes a MATERIALIZED column again when one that it depends on is updated. */
  static boolean decidesBucket(Table table, String name) {
    Set<String> changed = table.dependents(name);
    return Stream.concat(Stream.of(table), table.successor().stream())
        .flatMap(layout -> Distributions.keyColumns(layout).stream())
        .anyMatch(changed::contains);
  }
}
