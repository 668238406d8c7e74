package dev.weft.planner.validate;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Names;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Expands {@link Form.Columns}. The expressions of REPLACE and APPLY are still to be resolved. */
record Stars(Sources.@Nullable Clause from, List<List<Sources.Source>> levels) {
  List<Sources.Visible> expand(Term term) {
    return switch ((Form.Columns) term.form()) {
      case Form.Star(List<String> table) ->
          starred(table, term.place()).stream()
              .map(
                  column ->
                      new Sources.Visible(
                          column.name(),
                          new Term(column.term().form(), column.term().operands(), term.place())))
              .toList();
      case Form.Listed _ -> term.operands().stream().map(Stars::item).toList();
      case Form.Matching(Predicate<String> kept) ->
          expand(term.part(0)).stream().filter(column -> kept.test(column.name())).toList();
      case Form.Except(List<String> names) -> {
        List<Sources.Visible> columns = expand(term.part(0));
        List<Sources.Visible> dropped =
            names.stream().flatMap(name -> named(name, columns, term.place()).stream()).toList();
        yield columns.stream().filter(column -> !dropped.contains(column)).toList();
      }
      case Form.Replace _ -> {
        List<Sources.Visible> columns = expand(term.part(0));
        Map<Sources.Visible, Term> values = new HashMap<>();
        for (Term written : term.operands().subList(1, term.operands().size())) {
          for (Sources.Visible column : named(item(written).name(), columns, written.place())) {
            if (values.put(column, written.part(0)) != null) {
              throw written
                  .place()
                  .error(ErrorCode.BAD_ARGUMENTS, "REPLACE names " + column.name() + " twice");
            }
          }
        }
        yield columns.stream()
            .map(
                column ->
                    new Sources.Visible(column.name(), values.getOrDefault(column, column.term())))
            .toList();
      }
      case Form.Apply(UnaryOperator<String> naming) -> {
        Term lambda = term.part(1);
        String parameter = ((Form.Lambda) lambda.form()).parameters().getFirst();
        yield expand(term.part(0)).stream()
            .map(
                column ->
                    new Sources.Visible(
                        naming.apply(column.name()),
                        substituted(
                            lambda.part(0), parameter, column.term(), new IdentityHashMap<>())))
            .toList();
      }
    };
  }

  private List<Sources.Visible> starred(List<String> table, SourceLocation place) {
    if (from == null) {
      throw place.error(ErrorCode.SYNTAX_ERROR, "SELECT * needs a FROM clause");
    }
    return table.isEmpty()
        ? from.columns()
        : levels.stream()
            .flatMap(level -> TermResolver.named(table, level).stream())
            .findFirst()
            .orElseThrow(
                () ->
                    place.error(
                        ErrorCode.UNKNOWN_TABLE,
                        "No table in FROM is named " + String.join(".", table)))
            .starred();
  }

  private static Sources.Visible item(Term item) {
    return new Sources.Visible(((Form.Item) item.form()).name(), item.part(0));
  }

  private static List<Sources.Visible> named(
      String name, List<Sources.Visible> columns, SourceLocation place) {
    List<Sources.Visible> found = Names.matches(name, columns, Sources.Visible::name);
    if (found.isEmpty()) {
      throw place.error(
          ErrorCode.UNKNOWN_IDENTIFIER,
          "Unknown column "
              + name
              + Names.suggestion(name, columns.stream().map(Sources.Visible::name).toList()));
    }
    return found;
  }

  /** Terms that were shared stay so. */
  private static Term substituted(
      Term body, String parameter, Term value, IdentityHashMap<Term, Term> done) {
    if (body.form().equals(new Form.LambdaParameter(parameter))) {
      return value;
    }
    if (body.form() instanceof Form.Lambda(List<String> inner) && inner.contains(parameter)) {
      return body;
    }
    Term result = done.get(body);
    if (result == null) {
      result =
          body.withOperands(
              body.operands().stream()
                  .map(operand -> substituted(operand, parameter, value, done))
                  .toList());
      done.put(body, result);
    }
    return result;
  }
}
