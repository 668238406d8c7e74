package dev.weft.planner.optimize;

import static java.util.Objects.requireNonNull;

import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tree of joins taken apart into units that can be joined in any order. The right side of a left,
 * semi, anti or mark join is a dependent unit: it can be attached to any tree that has the units
 * its conditions read.
 */
final class JoinGraph {
  /**
   * A dependent unit has its join, whose left side is to be replaced, and the units that it needs.
   */
  record Unit(Relation relation, Relation.@Nullable Join dependent, BitSet needs) {}

  /** A condition, to be applied as soon as its units have met. */
  record Condition(Scalar test, BitSet units) {}

  final List<Unit> units = new ArrayList<>();
  final List<Condition> conditions = new ArrayList<>();

  /** The equivalence classes of variables. Any two members may be joined on. */
  final List<Set<Variable>> classes;

  private final Map<Variable, Integer> owners = new HashMap<>();
  private final List<Scalar> tests = new ArrayList<>();

  JoinGraph(Relation.Join root, UnaryOperator<Relation> optimizeUnit) {
    collect(root, optimizeUnit);
    Equalities equalities = new Equalities();
    for (Scalar test : tests) {
      BitSet read = unitsOf(List.of(test));
      boolean independent = read.stream().allMatch(unit -> units.get(unit).dependent() == null);
      if (!independent || !equalities.add(test)) {
        conditions.add(new Condition(test, read));
      }
    }
    classes = equalities.classes();
  }

  static boolean canReorder(Relation relation) {
    return relation instanceof Relation.Join join && JoinKinds.allowsCopiesOfRight(join.kind());
  }

  int owner(Variable variable) {
    return requireNonNull(owners.get(variable));
  }

  /** The equalities between two columns of one unit that the classes imply. */
  List<Scalar> equalitiesWithin(int unit) {
    List<Scalar> equalities = new ArrayList<>();
    for (Set<Variable> members : classes) {
      List<Variable> here = members.stream().filter(member -> owner(member) == unit).toList();
      here.stream()
          .skip(1)
          .forEach(member -> equalities.add(Scalars.test(Kernel.EQUAL, here.getFirst(), member)));
    }
    return equalities;
  }

  private void collect(Relation relation, UnaryOperator<Relation> optimizeUnit) {
    if (relation instanceof Relation.Project project
        && Relations.isSelection(project.assignments())
        && canReorder(project.input())) {
      collect(project.input(), optimizeUnit);
    } else if (!canReorder(relation)) {
      add(new Unit(optimizeUnit.apply(relation), null, new BitSet()), List.of());
    } else {
      Relation.Join join = (Relation.Join) relation;
      collect(join.left(), optimizeUnit);
      if (join.kind() == JoinKind.INNER) {
        collect(join.right(), optimizeUnit);
        tests.addAll(join.conditions());
      } else {
        add(
            new Unit(optimizeUnit.apply(join.right()), join, unitsOf(join.conditions())),
            Stream.ofNullable(join.mark()).toList());
      }
    }
  }

  private void add(Unit unit, List<Variable> marks) {
    Relations.concatenate(unit.relation().outputs(), marks)
        .forEach(output -> owners.put(output, units.size()));
    units.add(unit);
  }

  /** The units so far that the scalars read. */
  private BitSet unitsOf(List<Scalar> scalars) {
    BitSet read = new BitSet();
    Scalars.variables(scalars).stream()
        .filter(owners::containsKey)
        .forEach(variable -> read.set(owner(variable)));
    return read;
  }
}
