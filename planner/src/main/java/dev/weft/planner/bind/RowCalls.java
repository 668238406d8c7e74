package dev.weft.planner.bind;

import dev.weft.block.error.ErrorCode;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The calls in one SELECT that are operators, and add a column to its rows: arrayJoin, and the
 * random functions. As in ClickHouse, calls written alike are one. They take effect before WHERE,
 * unless they stand outside the keys and aggregates of a grouping.
 */
final class RowCalls {
  /** {@code value} is the array to unnest, or else the random call. */
  private record Call(boolean unnests, Scalar value) {}

  private record Step(Call call, Variable result, Subqueries subqueries) {}

  private final Binding binding;
  private final Map<Call, Variable> known = new HashMap<>();
  private final Set<Term> early = new HashSet<>();
  private final List<Step> late = new ArrayList<>();

  RowCalls(Binding binding) {
    this.binding = binding;
  }

  /** The rows, with the columns of the calls in these terms. */
  Relation beforeGrouping(Relation from, List<Term> terms) {
    Relation rows = from;
    for (Term term : callsIn(terms)) {
      early.add(term);
      rows = apply(rows, bind(term, null).stream().toList());
    }
    return rows;
  }

  /** Binds the other calls in these terms, for {@link #afterGrouping}. */
  void bindLate(List<Term> terms, GroupingBinder grouping) {
    for (Term term : callsIn(terms)) {
      if (!early.contains(term)) {
        Variable same =
            isUngrouped(term) ? known.get(call(term, new Subqueries(binding), null)) : null;
        if (same == null) {
          bind(term, grouping).ifPresent(late::add);
        } else {
          early.add(term);
          binding.rowCalls.put(term, same);
        }
      }
    }
  }

  Relation afterGrouping(Relation groups, GroupingBinder grouping) {
    late.forEach(step -> step.subqueries().rewrite(grouping::correlate));
    return apply(groups, late);
  }

  private boolean isUngrouped(Term term) {
    return new AggregateTerms(binding.aggregates).in(term.operands()).isEmpty()
        && early.containsAll(callsIn(term.operands()));
  }

  private List<Term> callsIn(List<Term> terms) {
    List<Term> parts = AggregateTerms.parts(terms).toList();
    AggregateTerms.parts(parts.stream().filter(part -> part.form() instanceof Form.Lambda).toList())
        .filter(this::isRandom)
        .findFirst()
        .ifPresent(
            term -> {
              throw term.place()
                  .error(
                      ErrorCode.NOT_IMPLEMENTED,
                      "A random function in a lambda is not supported under use_mpp_engine = 1");
            });
    return parts.stream()
        .filter(part -> isRandom(part) || (part.calls("arrayJoin") && part.operands().size() == 1))
        .toList();
  }

  private boolean isRandom(Term term) {
    return term.form() instanceof Form.Call call && binding.functions.isRandom(call.name());
  }

  /** Gives the term its column. Empty if a call that is written alike has made that. */
  private Optional<Step> bind(Term term, @Nullable GroupingBinder grouping) {
    Subqueries subqueries = new Subqueries(binding);
    Call call = call(term, subqueries, grouping);
    boolean first = !known.containsKey(call);
    Variable result =
        known.computeIfAbsent(
            call,
            _ ->
                call.unnests()
                    ? ArrayJoins.element(binding, call.value(), false, term.part(0).place())
                    : binding.holding("random", call.value()));
    binding.rowCalls.put(term, result);
    return first ? Optional.of(new Step(call, result, subqueries)) : Optional.empty();
  }

  private Call call(Term term, Subqueries subqueries, @Nullable GroupingBinder grouping) {
    boolean unnests = !isRandom(term);
    List<Scalar> arguments =
        new ExpressionBinder(
                binding,
                subqueries,
                unnests ? "an array that is unnested" : "a random function",
                grouping,
                null)
            .bindAll(term.operands());
    return new Call(
        unnests,
        unnests
            ? arguments.getFirst()
            : term.place()
                .locating(
                    () ->
                        binding.functions.random(
                            ((Form.Call) term.form()).name(), arguments, term.place())));
  }

  private Relation apply(Relation input, List<Step> steps) {
    Relation rows = input;
    for (Step step : steps) {
      rows = step.subqueries().attachTo(rows);
      Scalar value = step.call().value();
      rows =
          step.call().unnests()
              ? ArrayJoins.unnest(binding, rows, List.of(value), List.of(step.result()), false)
              : new EngineSelects(binding)
                  .withCalls(rows, "Random", Map.of(step.result(), value), null);
    }
    return rows;
  }
}
