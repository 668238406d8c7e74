package dev.weft.ittests.generated;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What an expression may refer to.
 *
 * @param leaves gives a column, an aggregate or a window function of a kind, if there is one
 * @param visible the columns that a subquery may refer to
 * @param nesting how many more levels of subqueries there may be
 */
record Scope(Function<Kind, Optional<Term>> leaves, List<Term> visible, int nesting) {
  /** The columns of one query, with nothing from outside it and no subqueries. */
  static Scope of(Dice dice, List<Term> columns) {
    return new Scope(kind -> pick(dice, columns, kind), columns, 0);
  }

  static Scope correlated(Dice dice, List<Term> own, List<Term> outer, int nesting) {
    return new Scope(
        kind -> pick(dice, !outer.isEmpty() && dice.percent(15) ? outer : own, kind),
        both(own, outer),
        nesting);
  }

  static Optional<Term> pick(Dice dice, List<Term> columns, Kind kind) {
    List<Term> fitting = columns.stream().filter(column -> column.kind() == kind).toList();
    return fitting.isEmpty() ? Optional.empty() : Optional.of(dice.pick(fitting));
  }

  static <T> List<T> both(List<T> first, List<T> second) {
    return ImmutableList.<T>builder().addAll(first).addAll(second).build();
  }

  Scope withoutSubqueries() {
    return new Scope(leaves, visible, 0);
  }
}
