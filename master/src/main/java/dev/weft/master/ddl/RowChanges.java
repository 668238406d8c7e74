package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.message.TableChange;
import dev.weft.plan.message.TableChange.Assignment;
import dev.weft.plan.message.TableChange.Mutation.Kind;
import dev.weft.plan.message.TableChange.RowCheck;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.Span;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** DELETE and UPDATE, as ClickHouse's mutations. */
public record RowChanges(ExpressionChecker confinement, ExpressionTranslator translator) {
  /** They tell where a row is stored, which differs between a bucket and its copy. */
  private static final Pattern PLACES =
      Pattern.compile("_(part(_\\w+)?|block_\\w+|table|disk_name)");

  private static final Pattern RANDOM =
      Pattern.compile("(?i)rand\\w*|generate\\w+|uuid\\w*|fuzzBits");

  /**
   * For a table with buckets. If the statement needs a query, the result has only its kind and its
   * columns.
   */
  TableChange.Mutation plan(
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
    TableChange.Mutation mutation =
        statement.needsQuery()
            ? outline(table, statement)
            : translate(table, statement, session, catalog);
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
    return mayMask
        ? new TableChange.Mutation(
            Kind.LIGHTWEIGHT_DELETE, mutation.condition(), List.of(), mutation.checks())
        : mutation;
  }

  /** Rows with equal values share their fate there, so none may depend on chance. */
  private static TableChange.Mutation outline(Table table, Ddl.Mutation statement) {
    statement
        .find(Expression.Call.class)
        .filter(call -> RANDOM.matcher(call.name()).matches())
        .forEach(
            call -> {
              throw call.span()
                  .error(
                      ErrorCode.BAD_ARGUMENTS,
                      "The function " + call.name() + " cannot be used in DELETE or UPDATE");
            });
    List<Assignment> assignments =
        values(table, statement).keySet().stream()
            .map(column -> new Assignment(column.name(), SqlText.identifier(column.name())))
            .toList();
    return new TableChange.Mutation(
        assignments.isEmpty() ? Kind.DELETE : Kind.UPDATE, "1", assignments, List.of());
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
    Map<TableColumn, Expression> values = values(table, statement);
    Iterator<String> translated =
        expressions(table, statement, values, session, catalog).iterator();
    String condition = translated.next();
    List<Assignment> assignments = new ArrayList<>();
    List<RowCheck> checks = new ArrayList<>();
    for (TableColumn column : values.keySet()) {
      String value = translated.next();
      assignments.add(new Assignment(column.name(), value));
      if (!column.type().allowsNull()) {
        checks.add(
            new RowCheck(value + " IS NULL", "The column " + column.name() + " cannot hold NULL"));
      }
    }
    return new TableChange.Mutation(
        values.isEmpty() ? Kind.DELETE : Kind.UPDATE, condition, assignments, checks);
  }

  private static Map<TableColumn, Expression> values(Table table, Ddl.Mutation statement) {
    Map<TableColumn, Expression> values = new LinkedHashMap<>();
    for (Ddl.ColumnValue assignment : statement.assignments()) {
      if (values.put(target(table, assignment), assignment.value()) != null) {
        throw assignment
            .span()
            .error(ErrorCode.BAD_ARGUMENTS, "The column " + assignment.column() + " is set twice");
      }
    }
    return values;
  }

  /** ClickHouse's SQL for the condition, and then for each value. */
  private List<String> expressions(
      Table table,
      Ddl.Mutation statement,
      Map<TableColumn, Expression> values,
      SessionState session,
      Catalog catalog) {
    confinement.check(statement);
    Span span = statement.span();
    Expression where = statement.where();
    List<String> texts;
    if (session.settings().meanStandard()) {
      List<Expression> items = new ArrayList<>();
      items.add(
          where == null
              ? new Expression.Literal(span, Expression.Literal.Kind.BOOLEAN, "TRUE")
              : new Expression.Operation(
                  where.span(), Operator.IS_TRUE, where.span().start(), List.of(where)));
      values.forEach(
          (column, value) ->
              items.add(
                  new Expression.Cast(
                      value.span(),
                      value.span().start(),
                      value,
                      Parser.type(column.type().bare().sql()))));
      texts =
          translator.translate(
              new Query.Select(
                  span,
                  items,
                  new Expression.Name(
                      statement.table().span(), List.of(table.database(), table.name())),
                  null),
              session,
              catalog);
    } else {
      texts =
          Stream.concat(
                  Stream.of(where == null ? "true" : SqlPrinter.sql(where)),
                  values.values().stream().map(SqlPrinter::sql))
              .toList();
    }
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
    if (decidesBucket(table, found.getFirst().name())) {
      throw ColumnChanges.distributionColumn(name, "updated");
    }
    return found.getFirst();
  }

  /** ClickHouse computes a MATERIALIZED column again when one that it depends on is updated. */
  static boolean decidesBucket(Table table, String name) {
    Set<String> changed = new HashSet<>(Set.of(name));
    for (int known = 0; known < changed.size(); ) {
      known = changed.size();
      for (TableColumn column : table.columns()) {
        if (column.kind() != TableColumn.Kind.DEFAULT
            && changed.stream().anyMatch(column::dependsOn)) {
          changed.add(column.name());
        }
      }
    }
    return Stream.concat(Stream.of(table), table.successor().stream())
        .flatMap(layout -> Distributions.keyColumns(layout).stream())
        .anyMatch(changed::contains);
  }
}
