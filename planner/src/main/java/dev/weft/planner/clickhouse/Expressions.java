package dev.weft.planner.clickhouse;

import com.google.common.base.Ascii;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Binds the expressions of one SELECT. Each function stays ClickHouse's, as it was written. What
 * needs an operator adds one to the rows.
 */
final class Expressions {
  /** They see the rows before the current one, or how rows fall into blocks. */
  private static final Pattern STATEFUL =
      Pattern.compile(
          "rowNumberIn\\w+|neighbor|running\\w+|block(Number|Size|SerializedSize)|lowCardinality\\w+");

  /** ClickHouse calls them not deterministic, for no reason that matters within one statement. */
  private static final Pattern STEADY =
      Pattern.compile("arrayPartial(Reverse)?Sort|dictGet\\w*|dictHas|dictIsIn");

  private final Context context;
  private final Rows rows;
  private int lambdaDepth;

  Expressions(Context context, Rows rows) {
    this.context = context;
    this.rows = rows;
  }

  List<Typed> values(List<QueryTree> nodes) {
    return nodes.stream().map(this::value).toList();
  }

  Typed value(QueryTree node) {
    Scalar known =
        rows.computed.isEmpty() || node.is("LAMBDA")
            ? null
            : rows.computed.get(context.signature(node));
    if (known != null) {
      return context.conform(known, node.type());
    }
    return switch (node.kind) {
      case "COLUMN" -> column(node);
      case "CONSTANT" -> constant(node);
      case "FUNCTION" -> function(node);
      case "LAMBDA" -> lambda(node);
      case "QUERY", "UNION" ->
          kept(node, new Subqueries(context, rows, this).scalar(node, node.type()));
      default -> throw Unsupported.construct(node.kind);
    };
  }

  /** A condition's conjuncts. */
  List<Scalar> conditions(QueryTree node) {
    return Scalars.conjuncts(new Predicates(context, rows, this).bind(node));
  }

  private Typed kept(QueryTree node, Typed value) {
    rows.computed.put(context.signature(node), value.scalar());
    return value;
  }

  private Typed column(QueryTree node) {
    String name = node.columnName();
    Scalar column = context.column(node.source(), name);
    if (column != null) {
      return context.conform(column, node.type());
    }
    for (int dot = name.lastIndexOf('.'); dot > 0; dot = name.lastIndexOf('.', dot - 1)) {
      Scalar whole = context.column(node.source(), name.substring(0, dot));
      if (whole != null) {
        String part = name.substring(dot + 1);
        boolean nullable =
            part.equals("null")
                || (node.type().allowsNull() && ClickHouseTypes.canBeNull(whole.type()));
        Unsupported.refuseIf(
            whole instanceof Variable variable
                && context.padded.contains(variable)
                && (part.equals("null") || node.type().allowsNull()),
            "A Nullable subcolumn after an outer join");
        return Typed.call(
            "getSubcolumn",
            node.type(),
            List.of(context.conform(whole, whole.type().nullableIf(nullable)), Typed.string(part)));
      }
    }
    throw Unsupported.construct("The column " + name);
  }

  private Typed constant(QueryTree node) {
    QueryTree source = node.child("EXPRESSION").orElse(null);
    Optional<Scalar.Constant> simple =
        source != null
                && (context.readsTable(source)
                    || source.inScope().anyMatch(part -> part.calls("arrayJoin")))
            ? Optional.empty()
            : Constants.simple(node);
    if (simple.isPresent()) {
      if (source != null && source.all().anyMatch(this::isVolatile)) {
        context.planning.serveOnce();
      }
      Typed value = new Typed(simple.get(), node.type());
      return node.type().allowsNull() && !simple.get().isNull()
          ? Typed.call(
              "toNullable", node.type(), List.of(new Typed(simple.get(), node.type().bare())))
          : value;
    }
    if (source == null) {
      return Constants.verbatim(node);
    }
    return source.isQuery()
        ? kept(node, new Subqueries(context, rows, this).scalar(source, node.type()))
        : value(source).castTo(node.type());
  }

  private Typed lambda(QueryTree node) {
    List<QueryTree> written = node.arguments();
    List<Variable> parameters =
        written.stream()
            .map(parameter -> context.variables.fresh(parameter.columnName(), parameter.type()))
            .toList();
    context.define(node, written.stream().map(QueryTree::columnName).toList(), parameters);
    lambdaDepth++;
    Typed body = value(node.only("EXPRESSION"));
    lambdaDepth--;
    return body.with(new Scalar.Lambda(parameters, body.scalar()));
  }

  private Typed function(QueryTree node) {
    String name = node.function();
    Unsupported.refuseIf(
        !node.attribute("function_type").equals("ordinary") || name.equals("grouping"),
        name + " in this place");
    List<QueryTree> written = node.arguments();
    if (name.equals("materialize")
        && (written.getFirst().isQuery()
            || (written.getFirst().is("CONSTANT") && context.readsTable(written.getFirst())))) {
      return value(written.getFirst()).castTo(node.type());
    }
    if (Subqueries.isTest(node)) {
      Scalar truth = new Subqueries(context, rows, this).test(node);
      return new Typed(
          node.type().bare() instanceof Type.Bool
              ? truth
              : Scalars.call(Kernel.CAST, node.type().bare(), truth),
          node.type());
    }
    List<Typed> arguments = values(written);
    if (name.equals("arrayJoin")) {
      return kept(
          node,
          ArrayJoins.unnest(context, rows, arguments, List.of(node.type()), false).getFirst());
    }
    if (lambdaDepth == 0
        && (isVolatile(node)
            || written.stream()
                .filter(argument -> argument.is("LAMBDA"))
                .flatMap(QueryTree::inScope)
                .anyMatch(this::isVolatile))) {
      boolean stateful =
          node.inScope()
              .anyMatch(part -> part.is("FUNCTION") && STATEFUL.matcher(part.function()).matches());
      Typed call = call(node, rows.arguments(arguments));
      return kept(
          node,
          call.with(
              rows.select(
                      "Project",
                      List.of(call),
                      stateful ? Relation.Clause.orderBy(rows.order) : Relation.Clause.NONE,
                      stateful ? List.of() : null)
                  .getFirst()));
    }
    return Relations.isPlainScan(rows.relation)
        ? call(node, arguments)
        : context.times.call(node, arguments, zoned -> call(node, zoned));
  }

  private static Typed call(QueryTree node, List<Typed> arguments) {
    return switch (node.function()) {
      // As a prefix, NOT would take in what follows its parentheses.
      case "not" -> Typed.of("not", "NOT $1", node.type(), arguments);
      // The result's type already shows what cast_keep_nullable decided.
      // Under cast_keep_nullable, which statements run without.
      case String name
          when name.equals("toString")
              && node.type().allowsNull()
              && arguments.size() == 1
              && arguments.getFirst().type() instanceof Type.Opaque ->
          Typed.of("toString", "if(isNull($1), NULL, toString($1))", node.type(), arguments);
      case "CAST", "_CAST" ->
          Typed.call(
              node.function(),
              node.type(),
              node.type().allowsNull()
                  ? List.of(arguments.getFirst(), Typed.string(node.typeText()))
                  : arguments);
      case String name when name.matches("(?i)(global)?(not)?nullIn") -> nullIn(node, arguments);
      // Every statement of a stage has all of the set.
      case String name when name.startsWith("global") && Subqueries.IN.matcher(name).matches() ->
          Typed.call(Ascii.toLowerCase(name.charAt(6)) + name.substring(7), node.type(), arguments);
      default -> Typed.call(node.function(), node.type(), arguments);
    };
  }

  /**
   * IN under transform_null_in. Statements run without that setting, and their sets then hold no
   * NULL.
   */
  private static Typed nullIn(QueryTree node, List<Typed> arguments) {
    String test = Ascii.toLowerCase(node.function()).contains("not") ? "notIn" : "in";
    Type tested = arguments.getFirst().type();
    if (!tested.sql().matches("(?s).*(Nullable|Variant|Dynamic).*")) {
      return Typed.call(test, node.type(), arguments);
    }
    QueryTree list = node.arguments().getLast();
    if (tested instanceof Type.Tuple && list.is("CONSTANT") && !Constants.holdsNull(list)) {
      return Typed.call(test, node.type(), arguments);
    }
    Unsupported.refuseIf(
        !list.is("CONSTANT") || !ClickHouseTypes.canBeNull(tested.bare()),
        "IN with such values under transform_null_in");
    boolean forNull = Constants.holdsNull(list) == test.equals("in");
    return Typed.of(
        node.function(),
        "ifNull(%s($1, $2), %d)".formatted(test, forNull ? 1 : 0),
        node.type(),
        arguments);
  }

  private boolean isVolatile(QueryTree node) {
    return node.is("FUNCTION")
        && !STEADY.matcher(node.function()).matches()
        && (STATEFUL.matcher(node.function()).matches()
            || context.functions.isVolatile(node.function()));
  }
}
