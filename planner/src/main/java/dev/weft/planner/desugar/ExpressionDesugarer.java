package dev.weft.planner.desugar;

import dev.weft.block.collation.CharacterSet;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Window;
import dev.weft.sql.values.BitLiterals;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Turns expressions into terms, with each operator as a call of ClickHouse's function for it. */
final class ExpressionDesugarer {

  private List<String> lambdaParameters = new ArrayList<>();
  private int depth;

  private final Desugarer all;

  ExpressionDesugarer(Desugarer all) {
    this.all = all;
  }

  Term term(Expression written) {
    SourceLocation place = Desugarer.place(written);
    // The parser has bounded the depth of the text, but not that of its names written out.
    Term.checkNesting(all.named.isExpanding() ? depth : 0, place);
    depth++;
    Term term = translate(written, place);
    depth--;
    return term;
  }

  private Term translate(Expression written, SourceLocation place) {
    byte[] bytes = all.mysql ? BitLiterals.of(written) : null;
    if (bytes != null) {
      return MySqlForms.bytes(bytes, BitLiterals.ofHybrid(written) != null, place);
    }
    return switch (written) {
      case Expression.Literal literal -> Literals.of(literal, place);
      case Expression.PrefixedString prefixed -> prefixed(prefixed, place);
      case Expression.Name(_, List<String> parts) -> name(parts, place);
      case Expression.Star star -> all.stars.star(star);
      case Expression.Variable variable -> CatalogIdioms.variable(variable, all);
      case Expression.Parenthesized(_, Expression inner) -> term(inner);
      case Expression.Operation operation ->
          operation(operation, new SourceLocation(place.sql(), operation.position()));
      case Expression.Quantified quantified ->
          quantified(quantified, new SourceLocation(place.sql(), quantified.position()));
      case Expression.Subquery(_, Query query) ->
          subquery(new Form.Use.OnlyValue(), List.of(), query, place);
      case Expression.Exists(_, Query query) ->
          subquery(new Form.Use.Exists(), List.of(), query, place);
      case Expression.Case choice -> choice(choice, place);
      case Expression.Cast cast ->
          all.calls.cast(
              term(cast.value()), cast.type(), new SourceLocation(place.sql(), cast.position()));
      case Expression.Collate(_, Expression value, Expression.Name collation) ->
          MySqlForms.collated(term(value), collation);
      case Expression.Interval interval -> all.calls.interval(interval, place);
      case Expression.Extract extract -> all.calls.extract(extract, place);
      case Expression.Trim trim -> all.calls.trim(trim, place);
      case Expression.Escape(_, String kind, Expression value) ->
          MySqlForms.escape(kind, term(value), place);
      case Expression.Call call -> all.calls.call(call, place);
      case Expression.WithinGroup ordered -> all.calls.withinGroup(ordered, place);
      case Expression.Filtered(_, Expression call, Expression condition) ->
          new Term(new Form.Filtered(), List.of(term(call), term(condition)), place);
      case Expression.Over(_, Expression call, Window window) ->
          all.windows.over(term(call), window);
      case Expression.Aliased(_, Expression value, String alias) ->
          new Term(new Form.Aliased(alias), List.of(term(value)), place);
      case Expression.Lambda _, Expression.Parameter _, Expression.SettingsClause _ ->
          throw Desugarer.expected(written, "an expression");
    };
  }

  /** A function's argument, which may be a lambda. */
  Term argument(Expression written) {
    Optional<Term> named =
        written
            .simpleName()
            .flatMap(name -> named(name, Expression.Lambda.class::isInstance, this::argument));
    if (named.isPresent()) {
      return named.get();
    }
    if (!(written instanceof Expression.Lambda(_, List<String> parameters, Expression body))
        || parameters.isEmpty()) {
      return term(written);
    }
    int outer = lambdaParameters.size();
    lambdaParameters.addAll(parameters);
    Term value = term(body);
    lambdaParameters.subList(outer, lambdaParameters.size()).clear();
    return new Term(new Form.Lambda(parameters), List.of(value), Desugarer.place(written));
  }

  /** The expression that a WITH gives a name. It sees no parameter of a lambda around the name. */
  private Optional<Term> named(
      String name, Predicate<Expression> wanted, Function<Expression, Term> desugar) {
    if (lambdaParameters.contains(name)) {
      return Optional.empty();
    }
    List<String> outer = lambdaParameters;
    lambdaParameters = new ArrayList<>();
    Optional<Term> term = all.named.expand(name, wanted, desugar);
    lambdaParameters = outer;
    return term;
  }

  /** A key of a window or an aggregate. */
  Term sortKey(OrderItem item) {
    Desugarer.refuse(item.fill(), "WITH FILL outside a query's ORDER BY");
    return keyWithoutFill(item);
  }

  Term keyWithoutFill(OrderItem item) {
    Term key =
        item.collation() == null
            ? term(item.key())
            : MySqlForms.collated(term(item.key()), item.collation());
    return new Term(
        new Form.Order(
            item.descending(),
            Objects.requireNonNullElse(item.nullsFirst(), all.mysql && !item.descending())),
        List.of(key),
        key.place());
  }

  private Term prefixed(Expression.PrefixedString written, SourceLocation place) {
    Term text = term(written.value());
    return switch (written.prefix()) {
      case "DATE" -> new Term(new Form.Cast(Types.DATE32), List.of(text), place);
      case "TIMESTAMP" ->
          new Term(
              new Form.Cast(Literals.timestampType(written.value().text())), List.of(text), place);
      case "TIME" -> {
        Desugarer.refuse(all.mysql ? null : written, "A literal of TIME");
        yield Term.call("time", place, text);
      }
      case "X" -> Term.call("unhex", place, text);
      case "_BINARY" -> all.mysql ? MySqlForms.bytes(written.value().bytes(), false, place) : text;
      case "B" -> throw Desugarer.unsupported(written.span(), "A literal of bits");
      default -> text;
    };
  }

  private Term name(List<String> parts, SourceLocation place) {
    if (!lambdaParameters.contains(parts.getFirst())) {
      return new Term(
          new Form.Name(parts),
          named(parts.getFirst(), value -> !(value instanceof Expression.Lambda), this::term)
              .stream()
              .toList(),
          place);
    }
    Term value = Term.leaf(new Form.LambdaParameter(parts.getFirst()), place);
    for (String field : parts.subList(1, parts.size())) {
      value = Term.call("tupleElement", place, value, Literals.string(field, place));
    }
    return value;
  }

  private Term operation(Expression.Operation operation, SourceLocation place) {
    Operator operator = operation.operator();
    if (operator == Operator.IN) {
      return membership(
          term(operation.operands().getFirst()), operation.operands().getLast(), place);
    }
    List<Term> operands = all.terms(operation.operands());
    return switch (operator) {
      case IDENTITY -> operands.getFirst();
      case OR, XOR, AND, PIPES_OR, IF ->
          Term.call(function(operation), operands.getFirst().place(), operands);
      case IS_TRUE, IS_FALSE ->
          Term.call(
              "isNotDistinctFrom",
              place,
              Term.call("not", place, operands),
              Literals.bool(operator == Operator.IS_FALSE, place));
      case BETWEEN ->
          Term.call(
              "and",
              place,
              Term.call("greaterOrEquals", place, operands.subList(0, 2)),
              Term.call("lessOrEquals", place, operands.getFirst(), operands.getLast()));
      case TO_TEXT ->
          MySqlForms.converted(
              operands.getFirst(),
              operands.size() == 1
                  ? CharacterSet.BINARY
                  : CharacterSet.named(operation.operands().getLast().string().orElseThrow()),
              place);
      case JSON_TEXT ->
          Term.call("json_unquote", place, Term.call("json_extract", place, operands));
      case POSITION -> Term.call(all.mysql ? "instr" : "positionUTF8", place, operands.reversed());
      default -> Term.call(function(operation), place, operands);
    };
  }

  /**
   * MySQL's operators on bits have no sign, unlike ClickHouse's functions, so they keep their
   * symbols.
   */
  private String function(Expression.Operation operation) {
    return switch (operation.operator()) {
      case OR -> "or";
      case XOR -> "xor";
      case AND -> "and";
      case PIPES_OR -> "||";
      case NOT -> "not";
      case IF -> "if";
      case EQUALS -> "equals";
      case NOT_EQUALS -> "notEquals";
      case LESS -> "less";
      case LESS_OR_EQUALS -> "lessOrEquals";
      case GREATER -> "greater";
      case GREATER_OR_EQUALS -> "greaterOrEquals";
      case NOT_DISTINCT -> "isNotDistinctFrom";
      case IS_NULL -> "isNull";
      case LIKE -> "like";
      case ILIKE -> "ilike";
      case REGEXP -> all.mysql ? "regexp_like" : "match";
      case CONCAT -> "concat";
      case BIT_OR -> all.mysql ? "|" : "bitOr";
      case BIT_AND -> all.mysql ? "&" : "bitAnd";
      case BIT_XOR -> all.mysql ? "^" : "bitXor";
      case BIT_NOT -> "~";
      case SHIFT_LEFT -> all.mysql ? "<<" : "bitShiftLeft";
      case SHIFT_RIGHT -> all.mysql ? ">>" : "bitShiftRight";
      case PLUS -> "plus";
      case MINUS -> "minus";
      case MULTIPLY -> "multiply";
      case DIVIDE -> "divide";
      case MODULO -> "modulo";
      case INTEGER_DIVIDE -> "intDiv";
      case NEGATE -> "negate";
      case TUPLE -> "tuple";
      case ARRAY -> "array";
      case ELEMENT -> "arrayElement";
      case FIELD -> "tupleElement";
      case JSON_VALUE -> "json_extract";
      case MAP,
          GROUPING_SETS,
          IS_TRUE,
          IS_FALSE,
          IN,
          BETWEEN,
          IDENTITY,
          TO_TEXT,
          JSON_TEXT,
          POSITION ->
          throw Desugarer.expected(operation, "an expression");
    };
  }

  /** A bare name after IN is never a column: it is that of a WITH, or else a table. */
  Term membership(Term value, Expression candidates, SourceLocation place) {
    if (candidates instanceof Expression.Name name) {
      Expression star = new Expression.Star(name.span(), null, List.of(), List.of());
      return name.simpleName()
          .flatMap(simple -> named(simple, _ -> true, list -> membership(value, list, place)))
          .orElseGet(
              () ->
                  any(
                      value,
                      Kernel.EQUAL,
                      new Query.Select(name.span(), List.of(star), name, null),
                      place));
    }
    if (candidates instanceof Expression.Subquery(_, Query query)) {
      return any(value, Kernel.EQUAL, query, place);
    }
    List<Expression> items =
        switch (candidates) {
          case Expression.Parenthesized(_, Expression only) -> List.of(only);
          case Expression.Operation list
              when list.operator() == Operator.TUPLE || list.operator() == Operator.ARRAY ->
              list.operands();
          case Expression.Call list when list.is("tuple") || list.is("array") -> list.arguments();
          case Expression.Literal only -> List.of(only);
          default ->
              throw Desugarer.unsupported(
                  candidates.span(), "IN without a list, a subquery or a table");
        };
    return Term.call(
        "in", place, Stream.concat(Stream.of(value), all.terms(items).stream()).toList());
  }

  /** ALL holds if no row compares the opposite way. */
  private Term quantified(Expression.Quantified test, SourceLocation place) {
    boolean every = test.all();
    Kernel comparison =
        switch (test.comparison()) {
          case EQUALS -> every ? Kernel.NOT_EQUAL : Kernel.EQUAL;
          case NOT_EQUALS -> every ? Kernel.EQUAL : Kernel.NOT_EQUAL;
          case LESS -> every ? Kernel.GREATER_OR_EQUAL : Kernel.LESS;
          case LESS_OR_EQUALS -> every ? Kernel.GREATER : Kernel.LESS_OR_EQUAL;
          case GREATER -> every ? Kernel.LESS_OR_EQUAL : Kernel.GREATER;
          case GREATER_OR_EQUALS -> every ? Kernel.LESS : Kernel.GREATER_OR_EQUAL;
          default -> throw new IllegalArgumentException(test.comparison() + " is no comparison");
        };
    Term any = any(term(test.value()), comparison, test.query(), place);
    return every ? Term.call("not", place, any) : any;
  }

  private Term any(Term value, Kernel comparison, Query query, SourceLocation place) {
    return subquery(
        new Form.Use.Any(comparison),
        value.calls("tuple") ? value.operands() : List.of(value),
        query,
        place);
  }

  private Term subquery(Form.Use use, List<Term> operands, Query query, SourceLocation place) {
    return new Term(new Form.ParsedSubquery(use, all.queries.query(query)), operands, place);
  }

  private Term choice(Expression.Case written, SourceLocation place) {
    Term subject = written.subject() == null ? null : term(written.subject());
    List<Term> parts = new ArrayList<>();
    for (Term part : all.terms(written.branches())) {
      parts.add(
          subject == null || parts.size() % 2 == 1
              ? part
              : Term.call("equals", part.place(), subject, part));
    }
    parts.add(written.otherwise() == null ? Literals.none(place) : term(written.otherwise()));
    return Term.call("multiIf", place, parts);
  }
}
