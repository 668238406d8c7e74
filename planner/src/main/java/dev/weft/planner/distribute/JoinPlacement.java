package dev.weft.planner.distribute;

import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.JoinDistribution;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.JoinKeys;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Chooses a join's distribution (colocated, one side shuffled, broadcast, or both shuffled) by the
 * bytes that each moves.
 */
final class JoinPlacement {
  /** The extra cost of a broadcast, since each node also builds its own hash table of it. */
  private static final double BROADCAST_PENALTY = 1.5;

  /**
   * A broadcast triggers replanning at this many times its estimate, if shuffling is then cheaper.
   */
  private static final double FAR_LARGER = 8;

  /** Replanning would cost more than a broadcast of up to this many rows does. */
  private static final double HARMLESS_ROWS = 200_000;

  /** Starting a statement in ClickHouse costs about as much as sending this many rows. */
  private static final double STATEMENT_ROWS = 10_000;

  /** The cost of reading a row, where sending it costs 1. */
  private static final double READ_TO_SEND = 0.25;

  private record Way(double bytes, Supplier<PlacedRelation> plan) {}

  private final Estimator estimator;
  private final Variables variables;
  private final Stage.Placement shuffled;
  private final int nodes;
  private final boolean soleNode;
  private final JoinDistribution choice;
  private final Set<Integer> oversized;
  private int joins;

  JoinPlacement(
      Estimator estimator,
      Variables variables,
      Layout layout,
      JoinDistribution choice,
      Set<Integer> oversized) {
    this.oversized = oversized;
    this.estimator = estimator;
    this.variables = variables;
    this.shuffled = layout.shuffled();
    this.nodes = layout.nodes();
    this.soleNode = layout.soleNode();
    this.choice = choice;
  }

  /** Distributes a join. In the result, each key is a variable. */
  PlacedRelation place(Relation.Join join, PlacedRelation left, PlacedRelation right) {
    JoinKeys split = JoinKeys.of(join);
    Computed leftKeys = new Computed(variables, left.relation().outputs());
    Computed rightKeys = new Computed(variables, right.relation().outputs());
    List<JoinKeys.Key> keys =
        split.keys().stream()
            .map(
                key ->
                    new JoinKeys.Key(
                        leftKeys.variableFor(key.left()),
                        rightKeys.variableFor(key.right()),
                        key.nullsMatch()))
            .toList();
    Sides sides = new Sides(join, keys, split.residual());
    PlacedRelation probe = new PlacedRelation(leftKeys.over(left.relation()), left.spread());
    PlacedRelation build = new PlacedRelation(rightKeys.over(right.relation()), right.spread());
    PlacedRelation joined =
        choose(sides, probe, build, estimator.bytes(join.left()), estimator.bytes(join.right()));
    return joined.relation().outputs().equals(join.outputs())
        ? joined
        : joined.under(new Relation.Project(join, Relations.identity(join.outputs())));
  }

  private PlacedRelation choose(
      Sides sides,
      PlacedRelation probe,
      PlacedRelation build,
      double probeBytes,
      double buildBytes) {
    JoinKind kind = sides.join.kind();
    int number = ++joins;
    Supplier<List<Long>> skewed =
        () -> SkewedKeys.hashes(sides.join, sides.left, estimator.of(probe.relation()), nodes);
    Supplier<PlacedRelation> both = () -> shuffle(sides, probe, build, skewed.get());
    if (choice == JoinDistribution.SHUFFLE && !sides.left.isEmpty()) {
      return both.get();
    }
    if (soleNode
        && !probe.spread().isReplicated()
        && probe.spread().source().equals(build.spread().placement())) {
      return sides.of(probe.relation(), build.relation(), probe.spread().withoutKey());
    }
    if (probe.spread().isReplicated() && build.spread().isReplicated()) {
      return sides.of(probe, build);
    }
    if (probe.spread().isReplicated()
        && !build.spread().isWhole()
        && JoinKinds.allowsCopiesOfLeft(kind)) {
      return sides.of(probe.relation(), build.relation(), build.spread());
    }
    Supplier<PlacedRelation> gather = () -> sides.of(probe.gathered(), build.gathered());
    if (probe.spread().isWhole()
        && (build.spread().isWhole() || sides.left.isEmpty() || buildBytes <= probeBytes)) {
      return gather.get();
    }
    List<Way> ways = new ArrayList<>();
    if (sides.lieTogether(probe.spread(), build.spread())) {
      ways.add(new Way(0, () -> sides.of(probe, build)));
    }
    sides
        .matching(probe.spread(), sides.left, sides.right)
        .ifPresent(
            key ->
                ways.add(
                    new Way(
                        buildBytes,
                        () -> sides.of(probe, build.hashed(probe.spread().source(), key)))));
    sides
        .matching(build.spread(), sides.right, sides.left)
        .filter(_ -> skewed.get().isEmpty())
        .ifPresent(
            key ->
                ways.add(
                    new Way(
                        probeBytes,
                        () -> sides.of(probe.hashed(build.spread().source(), key), build))));
    ways.add(
        sides.left.isEmpty()
            ? new Way(Double.POSITIVE_INFINITY, gather)
            : new Way(probeBytes + buildBytes, both));
    Way best = Collections.min(ways, Comparator.comparingDouble(Way::bytes));
    boolean forced =
        build.spread().isReplicated()
            || choice == JoinDistribution.BROADCAST
            || sides.left.isEmpty();
    double broadcastBytes = buildBytes * nodes * BROADCAST_PENALTY;
    if (!JoinKinds.allowsCopiesOfRight(kind)
        || probe.spread().isWhole()
        || (!forced && (broadcastBytes > best.bytes() || oversized.contains(number)))) {
      return best.plan().get();
    }
    double mostRows =
        estimator.rows(sides.join.right()) * Math.max(FAR_LARGER, best.bytes() / broadcastBytes);
    Stage.Output.Broadcast output =
        forced
            ? Stage.Output.Broadcast.OF_ANY_SIZE
            : new Stage.Output.Broadcast(number, (long) Math.max(mostRows, HARMLESS_ROWS));
    Relation copies =
        isBetterReadOnce(sides, build)
            ? build.gathered().broadcast(output)
            : build.broadcast(output);
    return sides.of(probe.relation(), copies, probe.spread());
  }

  /** Whether sending one node's result to the others is less work than each computing its own. */
  private boolean isBetterReadOnce(Sides sides, PlacedRelation build) {
    if (!build.spread().isReplicated()
        || nodes == 1
        || estimator.rows(sides.join.left()) <= STATEMENT_ROWS) {
      return false;
    }
    double work =
        Relations.scans(build.relation())
            .mapToDouble(scan -> STATEMENT_ROWS + estimator.rows(scan) * READ_TO_SEND)
            .sum();
    return estimator.rows(sides.join.right()) * nodes < work;
  }

  private PlacedRelation shuffle(
      Sides sides, PlacedRelation probe, PlacedRelation build, List<Long> skewed) {
    return skewed.isEmpty()
        ? sides.of(probe.hashed(shuffled, sides.left), build.hashed(shuffled, sides.right))
        : sides.of(
            probe.hashedAroundSkew(shuffled, sides.left, skewed, List.of()),
            build.hashedAroundSkew(shuffled, sides.right, List.of(), skewed));
  }

  /** One join's keys. */
  private static final class Sides {
    final Relation.Join join;
    final List<Variable> left;
    final List<Variable> right;
    final List<Scalar> conditions;

    Sides(Relation.Join join, List<JoinKeys.Key> keys, List<Scalar> residual) {
      this.join = join;
      this.left = keys.stream().map(key -> (Variable) key.left()).toList();
      this.right = keys.stream().map(key -> (Variable) key.right()).toList();
      this.conditions =
          Relations.concatenate(keys.stream().map(JoinKeys.Key::condition).toList(), residual);
    }

    boolean lieTogether(Partitioning probe, Partitioning build) {
      return !probe.key().isEmpty()
          && probe.source().equals(build.source())
          && probe.function().equals(build.function())
          && probe.key().size() == build.key().size()
          && IntStream.range(0, probe.key().size())
              .allMatch(
                  part ->
                      alike()
                          .anyMatch(
                              index ->
                                  probe.key().get(part).contains(left.get(index))
                                      && build.key().get(part).contains(right.get(index))));
    }

    /** The other side's columns to hash on, so that its rows become colocated with this side's. */
    Optional<List<Variable>> matching(
        Partitioning spread, List<Variable> own, List<Variable> other) {
      List<Variable> key =
          spread.key().stream()
              .flatMap(
                  equal ->
                      alike()
                          .filter(index -> equal.contains(own.get(index)))
                          .limit(1)
                          .mapToObj(other::get))
              .toList();
      return key.isEmpty()
              || key.size() < spread.key().size()
              || !spread.function().equals(Partitioning.BUCKET_FUNCTION)
          ? Optional.empty()
          : Optional.of(key);
    }

    private IntStream alike() {
      return IntStream.range(0, left.size())
          .filter(
              index -> BucketFunction.hashesAlike(left.get(index).type(), right.get(index).type()));
    }

    /**
     * The join of two colocated sides. A NULL-padded row is not where the hash of its NULL key
     * would put it.
     */
    PlacedRelation of(PlacedRelation probe, PlacedRelation build) {
      return of(
          probe.relation(),
          build.relation(),
          switch (join.kind()) {
            case INNER, LEFT, SEMI, ANTI, MARK -> probe.spread();
            case RIGHT, RIGHT_SEMI, RIGHT_ANTI -> build.spread();
            case FULL -> probe.spread().withoutKey();
          });
    }

    PlacedRelation of(Relation probe, Relation build, Partitioning spread) {
      Relation joined = new Relation.Join(join.kind(), probe, build, conditions, join.mark());
      List<Set<Variable>> key =
          spread.key().stream()
              .map(
                  equal -> {
                    Set<Variable> more = new HashSet<>(equal);
                    alike()
                        .filter(
                            index ->
                                join.kind() == JoinKind.INNER
                                    && (equal.contains(left.get(index))
                                        || equal.contains(right.get(index))))
                        .forEach(index -> more.addAll(List.of(left.get(index), right.get(index))));
                    return more;
                  })
              .toList();
      return new PlacedRelation(joined, spread.keyedBy(key));
    }
  }
}
