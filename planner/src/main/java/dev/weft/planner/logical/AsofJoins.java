package dev.weft.planner.logical;

import com.google.common.collect.Sets;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.WindowCall;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * ASOF JOIN, as a sort-merge. The rows of both sides are shuffled by the keys and sorted together
 * by time, and each left row takes the last right row before it. Workers' window operator does that
 * in one pass, and spills.
 */
public record AsofJoins(Variables variables) {
  private static final WindowCall.Frame SO_FAR =
      new WindowCall.Frame(new WindowCall.Bound.Unbounded(), new WindowCall.Bound.Rows(0));

  /**
   * One input.
   *
   * @param keys the equality keys and then the time, of the same types on both sides
   */
  public record Side(Relation rows, List<Variable> keys) {}

  /**
   * Has the outputs of both sides. With {@code keepsUnmatched} it pads with NULLs, as a left join
   * does.
   *
   * @param comparison what must hold between the left time and the right one
   */
  public Relation join(Side left, Side right, Kernel comparison, boolean keepsUnmatched) {
    List<Variable> keys = left.keys().stream().map(variables::like).toList();
    Variable isLeft = variables.fresh("is_left", Types.BOOL);
    Map<Variable, Scalar> ofLeft = Relations.identity(left.rows().outputs());
    Map<Variable, Scalar> ofRight = new LinkedHashMap<>();
    IntStream.range(0, keys.size())
        .forEach(
            index -> {
              ofLeft.put(keys.get(index), left.keys().get(index));
              ofRight.put(keys.get(index), right.keys().get(index));
            });
    ofLeft.put(isLeft, Scalars.TRUE);
    ofRight.put(isLeft, Scalars.FALSE);

    // The window skips the NULLs that stand for left rows, so a right row's own NULL travels as a
    // flag.
    Set<Variable> nullable = new Nullability().outputs(right.rows());
    Map<Variable, WindowCall> calls = new LinkedHashMap<>();
    List<Variable> carried = new ArrayList<>();
    UnaryOperator<Scalar> last =
        value -> {
          carried.add(variables.fresh("right", value.type()));
          ofRight.put(carried.getLast(), value);
          Variable result = variables.like(carried.getLast());
          calls.put(
              result,
              new WindowCall.ValueAt(
                  carried.size() - 1, 1, true, true, SO_FAR, value.type().nullable()));
          return result;
        };
    Scalar matched = Scalars.not(Scalars.test(Kernel.IS_NULL, last.apply(right.keys().getLast())));
    Map<Variable, Scalar> outputs = Relations.identity(left.rows().outputs());
    for (Variable column : right.rows().outputs()) {
      Scalar value = last.apply(column);
      outputs.put(
          column,
          nullable.contains(column)
              ? Scalars.choose(
                  last.apply(Scalars.test(Kernel.IS_NULL, column)),
                  Scalars.none(column.type()),
                  value)
              : value);
    }

    Relation joinable =
        Relations.filter(
            right.rows(),
            right.keys().stream()
                .map(key -> Scalars.not(Scalars.test(Kernel.IS_NULL, key)))
                .toList());
    boolean descending = comparison == Kernel.LESS || comparison == Kernel.LESS_OR_EQUAL;
    boolean strict = comparison == Kernel.LESS || comparison == Kernel.GREATER;
    Relation merged =
        new Relation.Window(
            union(left.rows(), ofLeft, joinable, ofRight),
            keys.subList(0, keys.size() - 1),
            List.of(
                new OrderKey(keys.getLast(), descending, true),
                new OrderKey(isLeft, strict, false)),
            carried,
            calls);
    return new Relation.Project(
        new Relation.Filter(merged, keepsUnmatched ? List.of(isLeft) : List.of(isLeft, matched)),
        outputs);
  }

  /**
   * The columns of both, with NULL for those that a side lacks. The sides' own variables are
   * renamed, so that the join can define them.
   */
  private Relation union(
      Relation left, Map<Variable, Scalar> ofLeft, Relation right, Map<Variable, Scalar> ofRight) {
    List<Variable> outputs = List.copyOf(Sets.union(ofLeft.keySet(), ofRight.keySet()));
    List<Relation> inputs = List.of(branch(left, ofLeft, outputs), branch(right, ofRight, outputs));
    return new Relation.Union(inputs, inputs.stream().map(Relation::outputs).toList(), outputs);
  }

  private Relation branch(Relation rows, Map<Variable, Scalar> values, List<Variable> outputs) {
    Renaming copy = Renaming.forCopyOf(rows, variables);
    Map<Variable, Scalar> assignments = new LinkedHashMap<>();
    outputs.forEach(
        output ->
            assignments.put(
                variables.like(output),
                copy.in(values.getOrDefault(output, Scalars.none(output.type())))));
    return new Relation.Project(copy.in(rows), assignments);
  }

  /**
   * A window's arguments, with its first sort key in the places that none of its remaining calls
   * reads, if it is one of these joins.
   */
  static List<Variable> withoutUnread(Relation.Window window, Collection<WindowCall> calls) {
    if (window.order().isEmpty()
        || !calls.stream()
            .allMatch(call -> call instanceof WindowCall.ValueAt at && at.frame().equals(SO_FAR))) {
      return window.arguments();
    }
    Set<Integer> read =
        calls.stream().map(call -> ((WindowCall.ValueAt) call).value()).collect(Collectors.toSet());
    return IntStream.range(0, window.arguments().size())
        .mapToObj(
            index ->
                read.contains(index)
                    ? window.arguments().get(index)
                    : window.order().getFirst().variable())
        .toList();
  }
}
