package dev.weft.planner.desugar;

import dev.weft.planner.logical.Relations;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.text.LikePatterns;
import dev.weft.sql.tree.Expression;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Desugars a star or COLUMNS, with its transformers, to {@link Form.Columns}. */
final class StarDesugarer {
  /** The parameter of the lambda that stands for a function's name after APPLY. */
  private static final String COLUMN = " column";

  private final Desugarer all;

  StarDesugarer(Desugarer all) {
    this.all = all;
  }

  Term star(Expression.Star star) {
    Term columns = source(star);
    for (Expression.Transformer transformer : star.transformers()) {
      columns = transformed(columns, transformer);
    }
    return columns;
  }

  private Term source(Expression.Star star) {
    SourceLocation place = Desugarer.place(star);
    List<String> table = star.table() == null ? List.of() : star.table().parts();
    Term every = Term.leaf(new Form.Star(table), place);
    if (star.columns().isEmpty()) {
      return every;
    }
    Optional<String> pattern = pattern(star.columns());
    if (pattern.isPresent()) {
      return new Term(
          new Form.Matching(NamePatterns.compile(pattern.get(), place)), List.of(every), place);
    }
    return new Term(
        new Form.Listed(),
        star.columns().stream()
            .map(StarDesugarer::name)
            .map(
                name ->
                    all.selects.item(
                        new Expression.Name(
                            name.span(), Relations.concatenate(table, name.parts()))))
            .toList(),
        place);
  }

  private Term transformed(Term columns, Expression.Transformer transformer) {
    SourceLocation place = Desugarer.place(transformer);
    List<Expression> operands = transformer.operands();
    return switch (transformer.keyword()) {
      case "APPLY" -> {
        if (operands.size() != 1) {
          throw Desugarer.expected(transformer, "one function");
        }
        yield applied(columns, operands.getFirst());
      }
      case "REPLACE" ->
          new Term(
              new Form.Replace(),
              Relations.concatenate(
                  List.of(columns), operands.stream().map(this::replacement).toList()),
              place);
      case "EXCEPT" ->
          new Term(
              pattern(operands)
                  .<Form>map(
                      pattern -> new Form.Matching(NamePatterns.compile(pattern, place).negate()))
                  .orElseGet(
                      () ->
                          new Form.Except(
                              operands.stream().map(operand -> name(operand).dotted()).toList())),
              List.of(columns),
              place);
      default ->
          new Term(
              new Form.Matching(
                  LikePatterns.compile(
                      pattern(operands).orElseThrow(), transformer.keyword().equals("ILIKE"))),
              List.of(columns),
              place);
    };
  }

  private Term replacement(Expression written) {
    if (!(written instanceof Expression.Aliased)) {
      throw Desugarer.expected(written, "a column's name after AS");
    }
    return all.selects.item(written);
  }

  /** A result is named by the function's text, with its column in place. */
  private Term applied(Term columns, Expression function) {
    SourceLocation place = Desugarer.place(function);
    if (function instanceof Expression.Lambda(_, List<String> parameters, Expression body)
        && parameters.size() == 1) {
      Pattern parameter = Pattern.compile("\\b" + Pattern.quote(parameters.getFirst()) + "\\b");
      return new Term(
          new Form.Apply(
              name ->
                  parameter.matcher(body.span().text()).replaceAll(Matcher.quoteReplacement(name))),
          List.of(columns, all.expressions.argument(function)),
          place);
    }
    if (!(function instanceof Expression.Call call)) {
      throw Desugarer.expected(function, "a function, or a lambda of one parameter");
    }
    Term body =
        new Term(
            new Form.Call(call.name(), call.arguments().size(), false, false),
            Relations.concatenate(
                all.terms(call.arguments()),
                List.of(Term.leaf(new Form.LambdaParameter(COLUMN), place))),
            place);
    return new Term(
        new Form.Apply(name -> call.span().text() + "(" + name + ")"),
        List.of(columns, new Term(new Form.Lambda(List.of(COLUMN)), List.of(body), place)),
        place);
  }

  private static Optional<String> pattern(List<Expression> operands) {
    return operands.size() == 1 ? operands.getFirst().string() : Optional.empty();
  }

  private static Expression.Name name(Expression written) {
    if (!(written instanceof Expression.Name name)) {
      throw Desugarer.expected(written, "a column's name");
    }
    return name;
  }
}
