package dev.weft.planner.distribute;

import static java.util.Objects.requireNonNull;

import dev.weft.block.collation.Collation;
import dev.weft.block.type.Type;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.TableKind;
import dev.weft.plan.physical.Stage;
import dev.weft.planner.estimate.Estimate;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.JoinKeys;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Places runtime filters, which let scans skip the rows that a join above them would drop. A scan
 * waits for the join's build, which never depends on the probe side, so the waits have no cycle.
 */
public final class RuntimeFilters {
  /** A filter that is expected to keep more than this share of a scan is not worth the wait. */
  private static final double MOST_KEPT = 0.6;

  private final Estimator estimator;
  private final Predicate<Relation> inEngine;
  private final int nodes;
  private int filters;

  /** Joins that ClickHouse computes make no filter. */
  public RuntimeFilters(Estimator estimator, Predicate<Relation> inEngine, int nodes) {
    this.nodes = nodes;
    this.estimator = estimator;
    this.inEngine = inEngine;
  }

  public Relation apply(Relation relation) {
    if (inEngine.test(relation)) {
      return relation;
    }
    Relation rewritten = Relations.mapInputs(relation, this::apply);
    if (!(rewritten instanceof Relation.Join join)
        || JoinKinds.keepsUnmatchedLeft(join.kind())
        || Relations.readsWorkingRows(join)) {
      return rewritten;
    }
    Relation probe = join.left();
    List<Relation.KeyFilter> made = new ArrayList<>();
    for (JoinKeys.Key key : JoinKeys.of(join).keys()) {
      Variable source = (Variable) key.right();
      if (!key.nullsMatch() && canTest(key.left().type(), source.type())) {
        Descent descent =
            new Descent(
                source,
                estimator.of(relation.inputs().getLast()).column(source),
                isDivided(join.right()),
                made,
                null);
        probe = descent.into(probe, (Variable) key.left(), true);
      }
    }
    return new Relation.Join(
        join.kind(), probe, join.right(), join.conditions(), join.mark(), made);
  }

  /** Whether each task has only its own share of a build side. */
  private static boolean isDivided(Relation build) {
    return switch (build) {
      case Relation.Exchange exchange -> exchange.route() instanceof Stage.Output.Hash;
      case Relation.Scan scan -> !(scan.table().distribution() instanceof Distribution.Broadcast);
      default -> build.inputs().stream().anyMatch(RuntimeFilters::isDivided);
    };
  }

  private static boolean canTest(Type probe, Type build) {
    return (Numbers.fitsInt64(probe) && Numbers.fitsInt64(build))
        || (probe.equals(build)
            && (Numbers.isInteger(probe)
                || probe instanceof Type.Text
                || probe instanceof Type.Date
                || probe instanceof Type.Date32));
  }

  /** Pushes one key's filter down the probe side. */
  private final class Descent {
    private final Variable source;
    private final Estimate.Values keys;
    private final boolean divided;
    private final List<Relation.KeyFilter> made;

    /**
     * Null unless the filter holds the keys, under this collation, of the text that is being
     * followed.
     */
    private final @Nullable Collation collation;

    Descent(
        Variable source,
        Estimate.Values keys,
        boolean divided,
        List<Relation.KeyFilter> made,
        @Nullable Collation collation) {
      this.collation = collation;
      this.divided = divided;
      this.source = source;
      this.keys = keys;
      this.made = made;
    }

    Relation into(Relation relation, Variable key, boolean sameStage) {
      return switch (relation) {
        case Relation.Scan scan -> test(scan, scan, List.of(), key, sameStage);
        case Relation.Filter(Relation.Scan scan, List<Scalar> conditions) ->
            test(relation, scan, conditions, key, sameStage);
        case Relation.Filter filter -> through(filter, true, key, sameStage);
        case Relation.Project project
            when collation == null
                && project.assignments().get(key) instanceof Scalar.Call call
                && CollationKeys.source(call) instanceof Variable text ->
            new Descent(source, keys, divided, made, CollationKeys.collation(call))
                .through(project, true, text, sameStage);
        case Relation.Project project ->
            through(project, key.equals(project.assignments().get(key)), key, sameStage);
        case Relation.Expand expand ->
            through(expand, !expand.added().contains(key), key, sameStage);
        case Relation.Aggregate aggregate ->
            through(aggregate, aggregate.keys().contains(key), key, sameStage);
        case Relation.Window window ->
            through(window, window.partition().contains(key), key, sameStage);
        case Relation.Exchange exchange -> through(exchange, true, key, false);
        case Relation.Join join -> intoJoin(join, key, sameStage);
        case Relation.Union union ->
            Relations.withInputs(
                union,
                IntStream.range(0, union.inputs().size())
                    .mapToObj(
                        input ->
                            into(
                                union.inputs().get(input),
                                union.columns().get(input).get(union.outputs().indexOf(key)),
                                sameStage))
                    .toList());
        case Relation.Unnest unnest ->
            through(unnest, !unnest.arrays().containsKey(key), key, sameStage);
        case Relation.Values _,
            Relation.Generator _,
            Relation.EngineSelect _,
            Relation.Shared _,
            Relation.Sort _,
            Relation.Limit _,
            Relation.Recursion _,
            Relation.WorkingRows _ ->
            relation;
      };
    }

    private Relation through(
        Relation.Unary operator, boolean passes, Variable key, boolean sameStage) {
      return passes
          ? Relations.withInputs(operator, List.of(into(operator.input(), key, sameStage)))
          : operator;
    }

    /**
     * Only a row whose key fails the filter may change, so it follows the key to its own side, and
     * to an equal one.
     */
    private Relation intoJoin(Relation.Join join, Variable key, boolean sameStage) {
      boolean onLeft = join.left().outputs().contains(key);
      boolean padded =
          onLeft
              ? JoinKinds.keepsUnmatchedRight(join.kind())
              : JoinKinds.keepsUnmatchedLeft(join.kind());
      if (padded || key.equals(join.mark())) {
        return join;
      }
      Relation own = into(onLeft ? join.left() : join.right(), key, sameStage);
      Relation other = onLeft ? join.right() : join.left();
      for (JoinKeys.Key pair : JoinKeys.of(join).keys()) {
        if (key.equals(onLeft ? pair.left() : pair.right())
            && (onLeft ? pair.right() : pair.left()) instanceof Variable equal
            && canTest(equal.type(), source.type())) {
          other = into(other, equal, sameStage);
        }
      }
      return Relations.withInputs(join, onLeft ? List.of(own, other) : List.of(other, own));
    }

    private Relation test(
        Relation filtered,
        Relation.Scan scan,
        List<Scalar> conditions,
        Variable key,
        boolean sameStage) {
      double mostKeys = MOST_KEPT * keys.domainWith(estimator.of(filtered).column(key));
      Scalar tested = collation == null ? key : CollationKeys.key(key, collation);
      if (keys.distinct() > mostKeys
          || (CollationKeys.needsOwnEngine(tested)
              && !scan.table().kind().supports(TableKind.Pushdown.COLLATIONS))) {
        return filtered;
      }
      Relation.KeyFilter filter =
          made.stream()
              .filter(known -> known.key().equals(source) && known.complete() == sameStage)
              .findFirst()
              .orElseGet(
                  () -> {
                    made.add(
                        new Relation.KeyFilter(
                            ++filters,
                            source,
                            sameStage,
                            (long) (sameStage && divided ? mostKeys / nodes : mostKeys)));
                    return made.getLast();
                  });
      boolean sorted =
          collation == null
              && scan.table().sortingKey().contains(requireNonNull(scan.columns().get(key)).name());
      return new Relation.Filter(
          scan,
          Relations.concatenate(
              conditions, List.of(new Scalar.KeyTest(filter.id(), tested, sorted))));
    }
  }
}
