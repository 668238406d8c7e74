package dev.weft.planner.clickhouse;

import com.google.common.base.Ascii;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.TableKind;
import dev.weft.catalog.View;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.planner.outside.TableFunctions;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import dev.weft.sql.tree.Window;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query as the master's ClickHouse may see it: with an empty table of the same columns in place
 * of each table and view, and with nothing that could reach a file, a server or the master's own
 * tables.
 */
final class StandIns {
  /** What a stand-in stands for. */
  sealed interface Source {
    /**
     * @param sample a SAMPLE clause; or empty
     */
    record Stored(Table table, boolean merged, String sample) implements Source {}

    record Viewed(View view) implements Source {}
  }

  /** A comment in a stand-in's list of columns gives its index among the sources. */
  private static final Pattern MARK = Pattern.compile("'/\\* weft (\\d+) \\*/");

  private static final Pattern OWN_DATABASE =
      Pattern.compile("(?i)system|information_schema|weft_\\w+");

  /** These would make the query tree's text ambiguous. */
  private static final Pattern UNREADABLE = Pattern.compile("\\p{Cntrl}|: ");

  private static final Pattern SHARE =
      Pattern.compile("(?i)SAMPLE (0?\\.\\d+|1|\\d+ ?/ ?\\d+)( OFFSET [\\d./ ]+)?");

  private final List<Source> sources = new ArrayList<>();
  private final TextEdits edits = new TextEdits();
  private final TableFunctions outside = new TableFunctions();
  private final Planning planning;
  private final String database;
  private final String written;
  private final Query query;
  private final DictionaryCalls dictionaries;
  private final String forNames;
  private final String forTree;

  /**
   * @param database the one in which unqualified names are looked up
   */
  StandIns(
      Query original,
      String database,
      Planning planning,
      AllowedCalls calls,
      EngineFunctions functions,
      OutsideTables outsideTables) {
    this.planning = planning;
    this.database = database;
    // Printed anew, it has no comment that ClickHouse could read in another way.
    this.written = SqlPrinter.sql(ParameterizedViews.expand(original, database, planning));
    this.query = Parser.query(written, Dialect.CLICKHOUSE);
    List<TableExpression.Item> items = query.find(TableExpression.Item.class).toList();
    checkNames(items);
    calls.check(query, items);
    calls.bindSession(query, planning.session(), edits);
    dictionaries = new DictionaryCalls(query, database, planning, functions, edits);

    IdentityHashMap<TableExpression.Item, String> called = new IdentityHashMap<>();
    items.forEach(
        item -> {
          if (item.source() instanceof Expression.Call call) {
            outside.add(call).ifPresent(name -> called.put(item, name));
          }
        });
    Catalog catalog = outside.addTo(planning.catalog(), planning.session(), outsideTables);
    if (!called.isEmpty()) {
      planning.serveOnce();
    }
    items.forEach(
        item ->
            replace(
                item,
                called.containsKey(item)
                    ? new ObjectName(TableFunctions.DATABASE, called.get(item))
                    : null,
                catalog));
    query
        .find(Expression.Operation.class)
        .filter(test -> test.operator() == Operator.IN)
        .forEach(test -> replaceAfterIn(test.operands().getLast().bare()));
    query.find(Query.Select.class).forEach(this::mergePrewhere);
    if (!sources.isEmpty()) {
      query
          .find(Expression.SettingsClause.class)
          .flatMap(clause -> clause.settings().stream())
          .forEach(setting -> ObeyedSettings.requireTuning(setting.name()));
    }
    forNames = edits.applyTo(written);
    keepSubqueriesUnfolded(items);
    dictionaries.keepUnfolded(edits);
    forTree = edits.applyTo(written);
  }

  /** The query whose columns have ClickHouse's names. */
  String forNames() {
    return forNames;
  }

  /** The same, but that nothing is computed from the stand-ins' emptiness. */
  String forTree() {
    return forTree;
  }

  /** The columns of {@link #forNames} under the names that the user's text gives them. */
  List<Field> asWritten(List<Field> fields) {
    return dictionaries.renamed(fields);
  }

  boolean readsServerDictionary() {
    return planning.hasServer()
        && query
            .find(Expression.Call.class)
            .anyMatch(call -> UserServer.readsDictionary(call.name()));
  }

  /**
   * Whether the query reads just one table, which ClickHouse's own engine would read where it lies.
   */
  boolean readsOneServerTable() {
    return sources.size() == 1
        && sources.getFirst() instanceof Source.Stored stored
        && !stored.table().hasBuckets();
  }

  boolean takesParameters() {
    return sources.stream()
        .allMatch(
            source ->
                source instanceof Source.Stored stored
                    && stored.table().kind().supports(TableKind.Pushdown.PARAMETERS));
  }

  boolean readsNoTable() {
    return sources.isEmpty();
  }

  /** What a TABLE_FUNCTION of the tree stands for, if it is a stand-in. */
  Optional<Source> source(QueryTree function) {
    Matcher mark =
        MARK.matcher(
            function.attribute("table_function_name").equals("null")
                    && function.arguments().size() == 1
                    && function.arguments().getFirst().is("CONSTANT")
                ? function.arguments().getFirst().constant()
                : "");
    return mark.lookingAt()
        ? Optional.of(sources.get(Integer.parseInt(mark.group(1))))
        : Optional.empty();
  }

  private void checkNames(List<TableExpression.Item> items) {
    Set<Span> tables = items.stream().map(item -> item.source().span()).collect(Collectors.toSet());
    Set<List<String>> unaliased =
        items.stream()
            .filter(item -> item.alias() == null)
            .flatMap(
                item ->
                    item.source() instanceof Expression.Name name
                        ? Stream.of(List.of(name.databaseOr(database), name.last()))
                        : Stream.empty())
            .collect(Collectors.toSet());
    Set<Span> starred =
        query
            .find(Expression.Star.class)
            .flatMap(star -> Stream.ofNullable(star.table()))
            .map(Expression.Name::span)
            .collect(Collectors.toSet());
    query
        .find(Node.class)
        .forEach(
            node -> {
              List<String> names =
                  switch (node) {
                    case Expression.Name name -> name.parts();
                    case Expression.Aliased aliased -> List.of(aliased.alias());
                    case Expression.Lambda lambda -> lambda.parameters();
                    case Query.CommonTable table -> List.of(table.name());
                    case Window.Named window -> List.of(window.name());
                    case TableExpression.Item item -> Stream.ofNullable(item.alias()).toList();
                    default -> List.of();
                  };
              names.forEach(StandIns::requireReadable);
              Unsupported.refuseIf(node instanceof Query.Explain, "EXPLAIN of this kind");
              Unsupported.refuseIf(
                  node instanceof Expression.Literal literal
                      && literal.text().startsWith("/* weft "),
                  "A string that looks like a stand-in");
              if (node instanceof Expression.Name name
                  && name.parts().size() > 1
                  && !tables.contains(name.span())) {
                // After IN, or under an alias, it could be one of the master's own tables.
                Unsupported.refuseIf(
                    OWN_DATABASE.matcher(name.parts().getFirst()).matches(),
                    "The name " + name.dotted());
                if ((name.parts().size() > 2 || starred.contains(name.span()))
                    && unaliased.contains(name.parts().subList(0, 2))) {
                  edits.replace(
                      name.span(),
                      name.parts().stream()
                          .skip(1)
                          .map(SqlText::identifier)
                          .collect(Collectors.joining(".")));
                }
              }
            });
  }

  private static void requireReadable(String name) {
    Unsupported.refuseIf(UNREADABLE.matcher(name).find(), "The name " + SqlText.identifier(name));
  }

  /**
   * @param called the table that was made for its call of an outside source, if any
   */
  private void replace(TableExpression.Item item, @Nullable ObjectName called, Catalog catalog) {
    ObjectName name =
        item.source() instanceof Expression.Name table && !Query.isCommonTable(query, table)
            ? ObjectName.of(table, database)
            : called;
    if (name == null || AllowedCalls.isGenerator(name, catalog)) {
      Unsupported.refuseIf(
          item.merged() || item.sample() != null, "FINAL or SAMPLE after anything but a table");
      if (name != null) {
        edits.replace(item.source().span(), SqlText.qualified(name.database(), name.name()));
      } else if (item.source() instanceof Expression.Call call
          && call.is("view")
          && call.arguments().size() == 1) {
        edits.replace(call.span().start(), call.arguments().getFirst().span().start(), "(");
      }
      return;
    }
    requireNoQualifier(item, name.name());
    Unsupported.refuseIf(!item.columns().isEmpty(), "A list of names after a table");
    edits.replace(
        item.span(),
        standIn(
                name,
                item.merged(),
                item.sample() == null ? "" : item.sample().span().text(),
                catalog)
            + " AS "
            + SqlText.identifier(Objects.requireNonNullElse(item.alias(), name.name())));
  }

  /**
   * ClickHouse knows a table by its name even if it has an alias, and a stand-in has only the
   * alias. The name could then be taken for an outer query's.
   */
  private void requireNoQualifier(TableExpression.Item item, String table) {
    if (item.alias() == null || item.alias().equals(table)) {
      return;
    }
    query
        .find(Query.Select.class)
        .filter(select -> select.span().contains(item.span()))
        .reduce((_, inner) -> inner)
        .ifPresent(
            select -> {
              boolean other =
                  select
                      .find(TableExpression.Item.class)
                      .anyMatch(
                          each ->
                              table.equals(each.alias())
                                  || (each.alias() == null
                                      && each.source() instanceof Expression.Name name
                                      && name.last().equals(table)));
              boolean used =
                  select
                      .find(Expression.Name.class)
                      .anyMatch(
                          name ->
                              name.parts().size() > 1
                                  && name.parts().getFirst().equals(table)
                                  && !name.span().equals(item.source().span()));
              Unsupported.refuseIf(
                  used && !other && !table.equals(database),
                  "The name of the table " + table + " beside its alias");
            });
  }

  private String standIn(ObjectName name, boolean merged, String sample, Catalog catalog) {
    Unsupported.refuseIf(
        name.database().equalsIgnoreCase("information_schema")
            || (name.database().equals("system")
                && !name.name().startsWith("weft_")
                && name.find(catalog).isEmpty()),
        "The table " + name);
    Unsupported.refuseIf(
        !sample.isEmpty() && !SHARE.matcher(sample).matches(), "SAMPLE with anything but a share");
    ObjectName found = name.resolve(catalog);
    if (!found.equals(name)) {
      throw new WeftException(
          ErrorCode.UNKNOWN_TABLE, "Table " + name + " doesn't exist; did you mean " + found + "?");
    }
    View view = name.view(catalog).orElse(null);
    Stream<TableColumn> columns;
    if (view == null) {
      Table table = name.table(catalog);
      sources.add(
          new Source.Stored(table, merged || planning.session().settings().isOn("final"), sample));
      columns =
          table.columns().stream().filter(column -> column.kind() != TableColumn.Kind.EPHEMERAL);
    } else {
      Unsupported.refuseIf(
          merged || !sample.isEmpty(), "FINAL or SAMPLE after anything but a table");
      sources.add(new Source.Viewed(view));
      columns =
          view.columns().stream()
              .map(
                  field ->
                      new TableColumn(
                          field.name(), field.type(), TableColumn.Kind.ORDINARY, "", ""));
    }
    return "null("
        + SqlText.string(
            columns
                .map(StandIns::declaration)
                .collect(Collectors.joining(", ", "/* weft " + (sources.size() - 1) + " */ ", "")))
        + ")";
  }

  /** The expression is never used. The column's kind decides whether a star has it. */
  private static String declaration(TableColumn column) {
    requireReadable(column.name());
    boolean hidden =
        column.kind() == TableColumn.Kind.MATERIALIZED || column.kind() == TableColumn.Kind.ALIAS;
    return SqlText.identifier(column.name())
        + " "
        + column.type().sql()
        + (hidden
            ? " "
                + column.kind()
                + " defaultValueOfTypeName("
                + SqlText.string(column.type().sql())
                + ")"
            : "");
  }

  private void replaceAfterIn(Expression operand) {
    if (!(operand instanceof Expression.Name written)
        || written.parts().size() > 2
        || Query.isCommonTable(query, written)) {
      return;
    }
    ObjectName name = ObjectName.of(written, database);
    if (!name.taken(planning.catalog())) {
      return;
    }
    boolean ambiguous =
        query
                .find(Expression.Aliased.class)
                .anyMatch(aliased -> aliased.alias().equals(written.dotted()))
            || query
                .find(Expression.Lambda.class)
                .anyMatch(lambda -> lambda.parameters().contains(written.dotted()))
            || sources.stream()
                .anyMatch(
                    source ->
                        source instanceof Source.Stored stored
                            && stored.table().columns().stream()
                                .anyMatch(column -> column.name().equals(written.dotted())));
    Unsupported.refuseIf(
        ambiguous, "IN with " + written.dotted() + ", which names both a table and a column,");
    edits.replace(
        written.span(),
        "((SELECT * FROM "
            + standIn(name, false, "", planning.catalog())
            + ") AS "
            + SqlText.identifier(written.dotted())
            + ")");
  }

  /** A stand-in takes no PREWHERE. Each scan's server moves conditions there by itself. */
  private void mergePrewhere(Query.Select select) {
    Expression prewhere = select.prewhere();
    TableExpression from = select.from();
    if (prewhere == null || from == null) {
      return;
    }
    // There it would filter before the merge, or before the padding.
    Unsupported.refuseIf(
        planning.session().settings().isOn("final")
            || from.find(Node.class)
                .anyMatch(
                    node ->
                        (node instanceof TableExpression.Item item && item.merged())
                            || (node instanceof TableExpression.Join join
                                && (join.kind() == TableExpression.Join.Kind.RIGHT
                                    || join.kind() == TableExpression.Join.Kind.FULL
                                    || join.strictness() != null))),
        "PREWHERE with FINAL, or with such a join,");
    int keyword =
        Ascii.toUpperCase(written.substring(0, prewhere.span().start())).lastIndexOf("PREWHERE");
    edits.replace(keyword, prewhere.span().start(), "WHERE (");
    Expression where = select.where();
    if (where != null) {
      edits.replace(/* start= */ prewhere.span().end(), /* end= */ where.span().start(), ") AND (");
    }
    edits.surround((where == null ? prewhere : where).span(), "", ")");
  }

  /**
   * Analysis runs a scalar subquery, here over no rows, and would then drop the branches of an IF
   * that its value rules out.
   */
  private void keepSubqueriesUnfolded(List<TableExpression.Item> items) {
    Set<Span> ofRows = new HashSet<>();
    for (TableExpression.Item item : items) {
      ofRows.add(item.source().span());
      if (item.source() instanceof Expression.Call call && call.is("view")) {
        call.arguments().forEach(argument -> ofRows.add(argument.span()));
      }
    }
    query
        .find(Expression.class)
        .forEach(
            expression -> {
              if (expression instanceof Expression.Operation test
                  && test.operator() == Operator.IN) {
                ofRows.add(test.operands().getLast().bare().span());
              }
              if (expression instanceof Expression.Call call
                  && Subqueries.IN.matcher(call.name()).matches()
                  && call.arguments().size() == 2) {
                ofRows.add(call.arguments().getLast().bare().span());
              }
              boolean scalar =
                  expression instanceof Expression.Subquery
                      ? !ofRows.contains(expression.span())
                      : expression instanceof Expression.Exists
                          || expression instanceof Expression.Quantified;
              if (scalar && (mayReadTable(expression) || dictionaries.areIn(expression))) {
                edits.surround(expression.span(), " materialize(", ")");
              }
            });
  }

  /** A CTE may, so any name counts. */
  private boolean mayReadTable(Expression subquery) {
    return subquery
        .find(Node.class)
        .anyMatch(
            node ->
                switch (node) {
                  case TableExpression.Item item ->
                      item.source() instanceof Expression.Name name
                          ? !AllowedCalls.isGenerator(
                              ObjectName.of(name, database), planning.catalog())
                          : !outside.isEmpty();
                  case Expression.Operation test ->
                      test.operator() == Operator.IN
                          && test.operands().getLast().bare() instanceof Expression.Name;
                  default -> false;
                });
  }
}
