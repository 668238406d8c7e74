package dev.weft.planner.bind;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.weft.planner.function.AggregateFunctions;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the aggregates in terms, and what stands outside them. */
record AggregateTerms(AggregateFunctions aggregates) {
  boolean isAggregate(Term term) {
    return term.form() instanceof Form.Filtered
        ? isAggregate(term.part(0))
        : term.form() instanceof Form.Call call && aggregates.isAggregate(call.name());
  }

  /** The aggregates that fold groups. One before OVER does not. */
  List<Term> in(List<Term> terms) {
    return parts(terms).filter(this::isAggregate).toList();
  }

  /** The terms and all below them, each once and after its operands. */
  static Stream<Term> parts(List<Term> terms) {
    return Streams.stream(Traverser.forGraph(AggregateTerms::operands).depthFirstPostOrder(terms));
  }

  /** The operands, with a window's function replaced by its own. */
  private static List<Term> operands(Term term) {
    List<Term> operands = term.operands();
    if (!(term.form() instanceof Form.Over)) {
      return operands;
    }
    Term call = term.part(0);
    List<Term> inner =
        call.form() instanceof Form.Filtered
            ? Relations.concatenate(call.part(0).operands(), List.of(call.part(1)))
            : call.operands();
    return Relations.concatenate(inner, operands.subList(1, operands.size()));
  }

  /**
   * The keys of GROUP BY ALL: the largest parts of the items that read a column, and hold no
   * aggregate and no window.
   */
  Term groupsOf(List<Term> items, SourceLocation place) {
    Set<Term> grouped = new HashSet<>();
    Set<Term> readingColumns = new HashSet<>();
    Map<Term, Set<String>> openParameters = new HashMap<>();
    parts(items)
        .forEach(
            term -> {
              if (isAggregate(term)
                  || term.form() instanceof Form.Over
                  || operands(term).stream().anyMatch(grouped::contains)) {
                grouped.add(term);
              }
              if (term.form() instanceof Form.Column
                  || term.calls("arrayJoin")
                  || operands(term).stream().anyMatch(readingColumns::contains)) {
                readingColumns.add(term);
              }
              Set<String> open =
                  new HashSet<>(
                      term.form() instanceof Form.LambdaParameter(String name)
                          ? List.of(name)
                          : List.of());
              operands(term)
                  .forEach(operand -> open.addAll(requireNonNull(openParameters.get(operand))));
              if (term.form() instanceof Form.Lambda(List<String> parameters)) {
                parameters.forEach(open::remove);
              }
              openParameters.put(term, open);
            });
    Predicate<Term> isKey =
        term ->
            readingColumns.contains(term)
                && !grouped.contains(term)
                && requireNonNull(openParameters.get(term)).isEmpty()
                && !(term.form() instanceof Form.Lambda
                    || term.form() instanceof Form.Interval
                    || term.form() instanceof Form.Order);
    List<Term> keys =
        Streams.stream(
                Traverser.<Term>forGraph(
                        term -> isKey.test(term) || isAggregate(term) ? List.of() : operands(term))
                    .depthFirstPreOrder(items))
            .filter(isKey)
            .toList();
    return new Term(
        new Form.Groups(List.of(IntStream.range(0, keys.size()).boxed().toList())), keys, place);
  }
}
