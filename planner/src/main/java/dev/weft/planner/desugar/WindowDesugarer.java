package dev.weft.planner.desugar;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Names;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Window;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Desugars OVER, and puts the definitions of named windows in place. */
final class WindowDesugarer {

  private record Parts(List<Term> partition, List<Term> order, Form.Frame frame) {}

  /** Those of the SELECT that is being desugared. */
  private Map<String, Window> definitions = Map.of();

  /**
   * How many named windows are being put in place. One that names itself meets the limit of
   * nesting.
   */
  private int depth;

  private final Desugarer all;

  WindowDesugarer(Desugarer all) {
    this.all = all;
  }

  /** Runs a step with only these windows in scope. */
  <T> T within(List<Window.Named> windows, Supplier<T> step) {
    Map<String, Window> outer = definitions;
    definitions =
        windows.stream()
            .collect(Collectors.toMap(Window.Named::name, Window.Named::window, (_, last) -> last));
    T result = step.get();
    definitions = outer;
    return result;
  }

  Term over(Term call, Window window) {
    Parts parts = parts(window);
    List<Term> operands =
        Stream.of(List.of(call), parts.partition(), parts.order()).flatMap(List::stream).toList();
    return new Term(new Form.Over(parts.partition().size(), parts.frame()), operands, call.place());
  }

  private Parts parts(Window window) {
    Parts base =
        window.base() == null
            ? new Parts(List.of(), List.of(), Form.Frame.DEFAULT)
            : named(window.base());
    return new Parts(
        window.partition().isEmpty() ? base.partition() : all.terms(window.partition()),
        window.order().isEmpty()
            ? base.order()
            : window.order().stream().map(all.expressions::sortKey).toList(),
        window.frame() == null ? base.frame() : frame(window.frame()));
  }

  private Parts named(Expression.Name name) {
    Map<String, Window> visible = definitions;
    Window window =
        Names.find(name.last(), visible)
            .orElseThrow(
                () ->
                    name.span()
                        .error(
                            ErrorCode.UNKNOWN_IDENTIFIER,
                            "Unknown window "
                                + name.last()
                                + Names.suggestion(name.last(), visible.keySet())));
    Term.checkNesting(++depth, Desugarer.place(name));
    Parts parts = parts(window);
    depth--;
    return parts;
  }

  private Form.Frame frame(Window.Frame frame) {
    Desugarer.refuse(frame.unit().equals("GROUPS") ? frame : null, "GROUPS in a window's frame");
    return new Form.Frame(frame.unit().equals("ROWS"), edge(frame.start()), edge(frame.end()));
  }

  private Form.Edge edge(Window.Edge edge) {
    return new Form.Edge(
        edge.direction(), edge.distance() == null ? null : all.term(edge.distance()));
  }
}
