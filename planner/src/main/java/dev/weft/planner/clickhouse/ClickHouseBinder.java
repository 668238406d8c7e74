package dev.weft.planner.clickhouse;

import dev.weft.block.Field;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.View;
import dev.weft.ckbridge.AllowedFunctions;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Parameterization;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Shortcuts;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.planner.print.Formulas;
import dev.weft.planner.print.OpaqueValues;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableExpression;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Binds a query as ClickHouse means it. It throws for whatever the stages cannot run with that
 * meaning.
 */
public final class ClickHouseBinder {
  /** A guess for a query of no table that has a FROM, so that it gets more than one thread. */
  private static final double GENERATED_ROWS = 1_000_000;

  /**
   * A query for a client.
   *
   * @param presentation how the node's ClickHouse is to format it; null unless that was asked for
   */
  public record Result(
      LogicalPlan plan,
      List<Field> fields,
      Parameterization literals,
      @Nullable SqlTemplate presentation) {}

  private final Engine engine;
  private final EngineFunctions functions;
  private final OutsideTables outside;
  private final AllowedFunctions allowed;

  public ClickHouseBinder(Engine engine, EngineFunctions functions, OutsideTables outside) {
    this.engine = engine;
    this.functions = functions;
    this.outside = outside;
    this.allowed = new AllowedFunctions(engine);
  }

  /**
   * @param written the statement's numbers and strings, some of which may become parameters
   */
  public Result query(
      Query query, Planning planning, List<Expression.Literal> written, ResultForm form) {
    return analyzed(
        query,
        planning.session().database(),
        planning,
        (standIns, analyzer) ->
            query(
                query,
                planning,
                new ComparedLiterals(
                    query,
                    standIns.takesParameters() ? written : List.of(),
                    Context.keepsZones(planning)),
                form,
                standIns,
                analyzer));
  }

  private Result query(
      Query query,
      Planning planning,
      ComparedLiterals literals,
      ResultForm form,
      StandIns standIns,
      Analyzer analyzer) {
    boolean formatted = form == ResultForm.FORMATTED;
    Settings settings = planning.session().settings();

    boolean totals = query.find(Query.GroupBy.class).anyMatch(Query.GroupBy::withTotals);
    Unsupported.refuseIf(
        totals && !formatted && form != ResultForm.ROWS_AND_TOTALS,
        "WITH TOTALS, except to a ClickHouse client,");
    Unsupported.refuseIf(
        totals && settings.amount("max_result_rows") + settings.amount("max_result_bytes") != 0,
        "WITH TOTALS under a cap on the result");
    boolean asWritten = standIns.readsNoTable() && !totals && !analyzer.isOnServer();
    ObeyedSettings.require(settings, query, asWritten);
    if (asWritten) {
      return asWritten(
          standIns.forNames(),
          analyzer.asOnServer(
              standIns.forNames(), standIns.asWritten(analyzer.describe(standIns.forNames()))),
          query,
          planning.variables(),
          literals,
          form);
    }

    Context context = context(planning, standIns, analyzer, literals);
    Bound bound = new Queries(context).bind(context.root);
    List<Field> fields =
        analyzer.asOnServer(
            standIns.forNames(),
            standIns.forNames().equals(standIns.forTree())
                ? bound.fields()
                : renamed(
                    bound.fields(), standIns.asWritten(analyzer.describe(standIns.forNames()))));
    Rows rows = new Rows(context, bound.rows());
    rows.order = bound.order();
    rows.limit(
        settings.amount("offset"),
        settings.amount("limit") == 0 ? Relations.NO_LIMIT : settings.amount("limit"));
    List<Variable> columns =
        rows.variablesFor(
            bound.typed().stream()
                .map(column -> formatted ? column : asText(column, form))
                .toList());
    Unsupported.refuseIf(
        settings.get(Settings.FALLBACK)
            && standIns.readsOneServerTable()
            && Shortcuts.hasOnlyWholeAnswer(rows.relation),
        "Reading such an aggregate from a projection");
    literals.finish(context.root, fields);
    if (!totals) {
      return new Result(
          finished(rows.relation, columns, rows.order),
          fields,
          literals,
          formatted ? Presentation.of(fields, false) : null);
    }
    LogicalPlan both = withTotals(context, new Bound(rows.relation, columns, fields, rows.order));
    return new Result(
        both,
        Relations.concatenate(fields, List.of(new Field("totals", Types.BOOL))),
        literals,
        formatted ? Presentation.of(fields, true) : null);
  }

  /** Its columns may be NULL where {@link Nullability} says so. */
  public LogicalPlan view(View view, Planning planning) {
    Statement.Select select = Parser.select(view.sql(), Dialect.CLICKHOUSE);
    select.clauses().settings().keySet().forEach(ObeyedSettings::requireTuning);
    Query query = select.query();
    if (query instanceof Query.Opaque opaque) {
      throw opaque.refusal();
    }
    Unsupported.refuseIf(
        query.find(Query.GroupBy.class).anyMatch(Query.GroupBy::withTotals),
        "WITH TOTALS in a view");
    query
        .find(Expression.SettingsClause.class)
        .flatMap(clause -> clause.settings().stream())
        .forEach(setting -> ObeyedSettings.requireTuning(setting.name()));
    ObeyedSettings.requireOfJoins(planning.session().settings(), query);
    Context context =
        analyzed(
            query,
            view.database(),
            planning,
            (standIns, analyzer) ->
                context(
                    planning, standIns, analyzer, new ComparedLiterals(query, List.of(), false)));
    Bound bound = new Queries(context).bind(context.root);
    Rows rows = new Rows(context, bound.rows());
    // ClickHouse finds a view's columns by name, and converts them to the types that it was made
    // with.
    List<String> names = view.columns().stream().map(Field::name).toList();
    boolean byName = view.adopted() && bound.names().containsAll(names);
    Unsupported.refuseIf(
        !byName && names.size() != bound.columns().size(),
        "The view " + view.name() + ", whose query has other columns now,");
    List<Variable> columns =
        rows.variablesFor(
            IntStream.range(0, names.size())
                .mapToObj(
                    index ->
                        bound
                            .typed()
                            .get(byName ? bound.names().indexOf(names.get(index)) : index)
                            .castTo(ExactTypes.parse(view.columns().get(index).type().sql())))
                .toList());
    return finished(rows.relation, columns, bound.order());
  }

  /** The names and types of a query's columns, whether or not the stages can run it. */
  public List<Field> columns(Query query, Planning planning) {
    return analyzed(
        query,
        planning.session().database(),
        planning,
        (standIns, analyzer) -> standIns.asWritten(analyzer.describe(standIns.forNames())));
  }

  /**
   * Takes a step with the master's ClickHouse; or with an attached server, if the query calls what
   * only that has.
   */
  private <T> T analyzed(
      Query query, String database, Planning planning, BiFunction<StandIns, Analyzer, T> step) {
    StandIns standIns =
        new StandIns(query, database, planning, calls(planning), functions, outside);
    Analyzer analyzer = new Analyzer(engine, planning);
    if (!standIns.readsServerDictionary()) {
      try {
        return step.apply(standIns, analyzer);
      } catch (WeftException refusal) {
        if (!planning.hasServer() || !refusal.clickHouseName().equals("UNKNOWN_FUNCTION")) {
          throw refusal;
        }
      }
    }
    analyzer.askServer();
    return step.apply(standIns, analyzer);
  }

  private Context context(
      Planning planning, StandIns standIns, Analyzer analyzer, ComparedLiterals literals) {
    QueryTree tree = analyzer.tree(standIns.forTree());
    if (analyzer.isOnServer()) {
      calls(planning).check(tree, functions);
    }
    return new Context(planning, analyzer, functions, standIns, tree, literals);
  }

  private AllowedCalls calls(Planning planning) {
    return new AllowedCalls(
        allowed, planning.catalog().kind().hasEmbeddedRelease(), planning.hasServer());
  }

  /** A query of no table has nothing to distribute, so it is one scan. */
  private static Result asWritten(
      String sql,
      List<Field> fields,
      Query query,
      Variables variables,
      Parameterization literals,
      ResultForm form) {
    boolean formatted = form == ResultForm.FORMATTED;
    Map<Variable, String> columns = new LinkedHashMap<>();
    Set<Variable> nullable = new HashSet<>();
    for (Field field : fields) {
      String name = "c" + columns.size();
      Variable column = variables.fresh(field.name(), field.type());
      columns.put(
          column,
          !(field.type() instanceof Type.Opaque opaque)
              ? name
              : formatted || OpaqueValues.isState(opaque)
                  ? OpaqueValues.encode(name, opaque)
                  : Formulas.substitute(text(opaque, form), List.of(name)));
      if (field.type().allowsNull()) {
        nullable.add(column);
      }
    }
    String names =
        IntStream.range(0, fields.size())
            .mapToObj(index -> "c" + index)
            .collect(Collectors.joining(", "));
    String selected = String.join(", ", columns.values());
    Relation scan =
        new Relation.Generator(
            selected.equals(names)
                ? sql
                : "SELECT %s FROM (%s) AS result (%s)".formatted(selected, sql, names),
            columns,
            nullable,
            query.find(TableExpression.Item.class).findAny().isPresent() ? GENERATED_ROWS : 1,
            true);
    return new Result(
        new LogicalPlan(scan, scan.outputs()),
        fields,
        literals,
        formatted ? Presentation.of(fields, false) : null);
  }

  private static Typed asText(Typed column, ResultForm form) {
    return column.type() instanceof Type.Opaque opaque && !OpaqueValues.isState(opaque)
        ? Typed.of("toString", text(opaque, form), Types.STRING.nullable(), List.of(column))
        : column;
  }

  private static List<Field> renamed(List<Field> fields, List<Field> named) {
    return IntStream.range(0, fields.size())
        .mapToObj(index -> new Field(named.get(index).name(), fields.get(index).type()))
        .toList();
  }

  /** The rows, and then the row of totals, with a last column that tells them apart. */
  private static LogicalPlan withTotals(Context context, Bound main) {
    Bound total = new Selects(context, new Queries(context)).bind(context.root, true);
    List<Variable> keys = OrderKey.variables(main.order());
    List<LogicalPlan> branches =
        Stream.of(main, total)
            .map(
                branch -> {
                  boolean isTotal = branch.equals(total);
                  Computed computed = new Computed(context.variables, branch.rows().outputs());
                  List<Scalar> values = new ArrayList<>(branch.columns());
                  values.add(isTotal ? Scalars.TRUE : Scalars.FALSE);
                  keys.forEach(key -> values.add(isTotal ? Scalars.none(key.type()) : key));
                  List<Variable> columns = computed.variablesFor(values);
                  return new LogicalPlan(computed.over(branch.rows()), columns);
                })
            .toList();
    LogicalPlan both = Queries.union(branches, context.variables);
    int width = main.columns().size() + 1;
    List<OrderKey> order =
        IntStream.range(0, keys.size())
            .mapToObj(
                index ->
                    new OrderKey(
                        both.columns().get(width + index),
                        main.order().get(index).descending(),
                        main.order().get(index).nullsFirst()))
            .toList();
    return finished(both.relation(), both.columns().subList(0, width), order);
  }

  private static LogicalPlan finished(Relation rows, List<Variable> columns, List<OrderKey> order) {
    Relation sorted =
        order.isEmpty() || isSortedBy(rows, order)
            ? rows
            : new Relation.Sort(rows, order, Relations.NO_LIMIT);
    Relation result = new Relation.Project(sorted, Relations.identity(columns));
    Set<Variable> unbound = Relations.free(result);
    Unsupported.refuseIf(
        !unbound.isEmpty(),
        "This use of "
            + unbound.stream().map(Variable::name).distinct().collect(Collectors.joining(", ")));
    return new LogicalPlan(result, columns);
  }

  private static boolean isSortedBy(Relation rows, List<OrderKey> order) {
    return rows instanceof Relation.Limit(Relation.Sort sort, _, _) && sort.order().equals(order);
  }

  /** The formula for an opaque value in a block that Weft reads. */
  private static String text(Type.Opaque type, ResultForm form) {
    return form == ResultForm.INSERTED && CarriedValues.isSelfTyped(type)
        ? CarriedValues.encodeExactly("$1", type)
        : "if(isNull($1), NULL, toString($1))";
  }
}
