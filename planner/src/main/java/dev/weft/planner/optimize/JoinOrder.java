package dev.weft.planner.optimize;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.estimate.Estimate;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cost-based join ordering: chooses the order of joins and their build sides, by the rows that each
 * would hash, probe, give and move.
 */
public final class JoinOrder {
  /**
   * Up to this many inputs, dynamic programming tries every split of every subset, which is 3^n
   * steps. Above, the cheapest pair is joined first, greedily.
   */
  private static final int MOST_FOR_EXHAUSTIVE = 9;

  /** The costs of a row, where probing with one costs 1. */
  private static final double BUILD = 3;

  private static final double MOVE = 3;

  /**
   * A tree over some of the units.
   *
   * @param hashedOn the columns by each of which the rows are likely to be partitioned
   */
  private record Tree(
      BitSet units, Relation relation, double cost, Set<Variable> hashedOn, boolean replicated) {}

  private final Estimator estimator;
  private final int nodes;
  private final JoinGraph graph;

  private JoinOrder(Relation.Join root, Estimator estimator, int nodes) {
    this.estimator = estimator;
    this.nodes = nodes;
    this.graph = new JoinGraph(root, unit -> apply(unit, estimator, nodes));
  }

  public static Relation apply(Relation relation, Estimator estimator, int nodes) {
    if (JoinGraph.canReorder(relation)) {
      return new JoinOrder((Relation.Join) relation, estimator, nodes).best();
    }
    Relation rewritten = Relations.mapInputs(relation, input -> apply(input, estimator, nodes));
    return rewritten instanceof Relation.Join full
            && estimator.rows(full.right()) > estimator.rows(full.left())
        ? mirrored(full).orElse(full)
        : rewritten;
  }

  private Relation best() {
    List<Tree> leaves = IntStream.range(0, graph.units.size()).mapToObj(this::leaf).toList();
    Tree whole =
        leaves.size() <= MOST_FOR_EXHAUSTIVE
            ? exhaustive(leaves).orElseGet(() -> greedy(leaves))
            : greedy(leaves);
    return Relations.filter(
        whole.relation(),
        graph.conditions.stream()
            .filter(condition -> condition.units().isEmpty())
            .map(JoinGraph.Condition::test)
            .toList());
  }

  private Tree leaf(int index) {
    JoinGraph.Unit unit = graph.units.get(index);
    BitSet units = new BitSet();
    units.set(index);
    List<Scalar> own =
        unit.dependent() != null
            ? List.of()
            : Relations.concatenate(
                graph.equalitiesWithin(index),
                graph.conditions.stream()
                    .filter(condition -> condition.units().equals(units))
                    .map(JoinGraph.Condition::test)
                    .toList());
    return new Tree(
        units,
        Relations.filter(unit.relation(), own),
        0,
        PartitioningEstimator.hashedOn(unit.relation()),
        PartitioningEstimator.isReplicated(unit.relation()));
  }

  /** Empty if the units cannot all be joined without a cross product. */
  private Optional<Tree> exhaustive(List<Tree> leaves) {
    @Nullable Tree[] best = new Tree[1 << leaves.size()];
    for (int subset = 1; subset < best.length; subset++) {
      best[subset] =
          Integer.bitCount(subset) == 1 ? leaves.get(Integer.numberOfTrailingZeros(subset)) : null;
      Estimate shared = null;
      for (int part = (subset - 1) & subset; part > (subset ^ part); part = (part - 1) & subset) {
        Tree left = best[part];
        Tree right = best[subset ^ part];
        Tree joined = left == null || right == null ? null : join(left, right, false, shared);
        Tree known = best[subset];
        if (joined != null && (known == null || joined.cost() < known.cost())) {
          best[subset] = joined;
          shared = estimator.of(joined.relation());
        }
      }
    }
    return Optional.ofNullable(best[best.length - 1]);
  }

  private Tree greedy(List<Tree> leaves) {
    List<Tree> forest = new ArrayList<>(leaves);
    Map<List<BitSet>, Optional<Tree>> tried = new HashMap<>();
    while (forest.size() > 1) {
      Tree chosen =
          smallestJoin(
                  forest,
                  (left, right) ->
                      tried.computeIfAbsent(
                          List.of(left.units(), right.units()),
                          _ -> Optional.ofNullable(join(left, right, false, null))))
              .or(
                  () ->
                      smallestJoin(
                          forest,
                          (left, right) -> Optional.ofNullable(join(left, right, true, null))))
              .orElseThrow();
      forest.removeIf(tree -> tree.units().intersects(chosen.units()));
      forest.add(chosen);
    }
    return forest.getFirst();
  }

  private Optional<Tree> smallestJoin(
      List<Tree> forest, BiFunction<Tree, Tree, Optional<Tree>> joiner) {
    return IntStream.range(0, forest.size())
        .boxed()
        .flatMap(
            first ->
                forest.subList(first + 1, forest.size()).stream()
                    .flatMap(second -> joiner.apply(forest.get(first), second).stream()))
        .min(Comparator.comparingDouble(tree -> estimator.rows(tree.relation())));
  }

  /**
   * The cheaper way round to join two trees; or null if they cannot be joined yet, or only by a
   * cross product.
   */
  private @Nullable Tree join(
      Tree first, Tree second, boolean crossAllowed, @Nullable Estimate known) {
    boolean swapped = dependent(first) != null;
    Tree left = swapped ? second : first;
    Tree right = swapped ? first : second;
    JoinGraph.Unit dependent = dependent(right);
    if (dependent(left) != null
        || (dependent != null && !covers(left.units(), dependent.needs()))) {
      return null;
    }
    BitSet units = (BitSet) left.units().clone();
    units.or(right.units());
    List<Scalar> tests = new ArrayList<>();
    for (JoinGraph.Condition condition : graph.conditions) {
      BitSet read = condition.units();
      if (read.intersects(right.units())
          && (dependent != null || read.intersects(left.units()))
          && covers(units, read)) {
        tests.add(condition.test());
      }
    }
    Relation.Join written = dependent == null ? null : dependent.dependent();
    Relation.Join join =
        written == null
            ? new Relation.Join(
                JoinKind.INNER,
                left.relation(),
                right.relation(),
                Relations.concatenate(equalities(left, right), tests))
            : new Relation.Join(
                written.kind(),
                left.relation(),
                right.relation(),
                written.conditions(),
                written.mark());
    if (written == null
        && join.conditions().isEmpty()
        && !crossAllowed
        && !isOneRow(left)
        && !isOneRow(right)) {
      return null;
    }
    List<Scalar> above = written == null ? List.of() : tests;
    Estimate estimate = known == null ? estimator.of(Relations.filter(join, above)) : known;
    Tree straight = costed(units, join, left, right, above, estimate);
    return mirrored(join)
        .map(other -> costed(units, other, right, left, above, estimate))
        .filter(other -> other.cost() < straight.cost())
        .orElse(straight);
  }

  private Tree costed(
      BitSet units,
      Relation.Join join,
      Tree probe,
      Tree build,
      List<Scalar> above,
      Estimate result) {
    double probeRows = estimator.rows(probe.relation());
    double buildRows = estimator.rows(build.relation());
    List<List<Scalar>> keys =
        join.conditions().stream()
            .filter(test -> Scalars.is(test, Kernel.EQUAL) || Scalars.is(test, Kernel.NOT_DISTINCT))
            .map(Scalar::arguments)
            .toList();
    Predicate<Tree> liesOnKey =
        tree -> keys.stream().anyMatch(key -> !Collections.disjoint(key, tree.hashedOn()));
    boolean together =
        keys.stream()
            .anyMatch(
                key ->
                    !Collections.disjoint(key, probe.hashedOn())
                        && !Collections.disjoint(key, build.hashedOn()));
    boolean copiesAllowed = JoinKinds.allowsCopiesOfRight(join.kind());

    double broadcast =
        copiesAllowed
            ? buildRows * (nodes - 1) * (BUILD + (build.replicated() ? 0 : MOVE))
            : Double.POSITIVE_INFINITY;
    boolean probeStays =
        together || (liesOnKey.test(probe) && (!liesOnKey.test(build) || probeRows > buildRows));
    boolean buildStays = together || (liesOnKey.test(build) && !probeStays);
    double shuffle = MOVE * ((probeStays ? 0 : probeRows) + (buildStays ? 0 : buildRows));
    boolean broadcasts = copiesAllowed && (keys.isEmpty() || broadcast < shuffle);
    double pairs = keys.isEmpty() ? probeRows * buildRows : probeRows;
    double cost =
        probe.cost()
            + build.cost()
            + pairs
            + BUILD * buildRows
            + result.rows()
            + (broadcasts ? broadcast : shuffle);

    Set<Variable> hashedOn =
        new HashSet<>(
            broadcasts || probeStays ? probe.hashedOn() : buildStays ? build.hashedOn() : Set.of());
    for (List<Scalar> key : keys) {
      if ((hashedOn.isEmpty() && !broadcasts && keys.size() == 1)
          || !Collections.disjoint(key, hashedOn)) {
        hashedOn.addAll(Scalars.variables(key));
      }
    }
    Relation relation = Relations.filter(join, above);
    estimator.assume(relation, result);
    return new Tree(units, relation, cost, hashedOn, probe.replicated() && build.replicated());
  }

  /**
   * One equality for each class that both trees have. The largest table's column stands for its
   * side.
   */
  private List<Scalar> equalities(Tree left, Tree right) {
    List<Scalar> equalities = new ArrayList<>();
    for (Set<Variable> members : graph.classes) {
      Variable first = representative(members, left);
      Variable second = first == null ? null : representative(members, right);
      if (first != null && second != null) {
        equalities.add(new Scalar.Call(Kernel.EQUAL, List.of(first, second), Types.BOOL));
      }
    }
    return equalities;
  }

  private @Nullable Variable representative(Set<Variable> members, Tree tree) {
    Variable chosen = null;
    double most = -1;
    for (Variable member : members) {
      int owner = graph.owner(member);
      double rows =
          tree.units().get(owner)
              ? estimator.of(graph.units.get(owner).relation()).column(member).tableRows()
              : -1;
      if (rows > most) {
        chosen = member;
        most = rows;
      }
    }
    return chosen;
  }

  private JoinGraph.@Nullable Unit dependent(Tree tree) {
    JoinGraph.Unit unit = graph.units.get(tree.units().nextSetBit(0));
    return tree.units().cardinality() == 1 && unit.dependent() != null ? unit : null;
  }

  private static boolean isOneRow(Tree tree) {
    return Relations.hasExactlyOneRow(tree.relation());
  }

  private static boolean covers(BitSet all, BitSet some) {
    return some.stream().allMatch(all::get);
  }

  private static Optional<Relation.Join> mirrored(Relation.Join join) {
    return JoinKinds.mirrored(join.kind())
        .map(
            kind ->
                new Relation.Join(
                    kind, /* left= */ join.right(), /* right= */ join.left(), join.conditions()));
  }
}
