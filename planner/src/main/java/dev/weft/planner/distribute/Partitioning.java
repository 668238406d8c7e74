package dev.weft.planner.distribute;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.weft.block.collation.Collation;
import dev.weft.catalog.Distribution;
import dev.weft.plan.physical.Stage;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Variable;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where a relation's rows lie.
 *
 * @param placement null if every node has all the rows, so that any stage can hold the relation
 * @param key if not empty, the rows lie by the function of one column from each set, all in a set
 *     being equal
 * @param collations for each set, the one whose keys the function hashes; none unless it hashes
 *     such keys
 */
record Partitioning(
    Stage.@Nullable Placement placement,
    List<Set<Variable>> key,
    String function,
    List<Collation> collations) {
  /** Weft's own, which alone an exchange can follow. */
  static final String BUCKET_FUNCTION = "";

  static final Partitioning REPLICATED = unkeyed(null);
  static final Partitioning SINGLE = unkeyed(new Stage.Placement.Single());

  static Partitioning unkeyed(Stage.@Nullable Placement placement) {
    return new Partitioning(placement, List.of(), BUCKET_FUNCTION, List.of());
  }

  static Partitioning of(Relation.Scan scan) {
    Distribution distribution = scan.table().distribution();
    return new Partitioning(
        distribution.placement(),
        scan.distributionKey().stream().map(Set::of).toList(),
        distribution.function(),
        distribution instanceof Distribution.Hash hash && !hash.function().isEmpty()
            ? hash.collations()
            : List.of());
  }

  static Partitioning hashed(Stage.Placement placement, List<Variable> key) {
    return new Partitioning(
        placement, key.stream().map(Set::of).toList(), BUCKET_FUNCTION, List.of());
  }

  /** The same rows, known by other columns. */
  Partitioning keyedBy(List<Set<Variable>> other) {
    return new Partitioning(placement, other, function, collations);
  }

  /**
   * Rows that lie by the collation keys of some texts lie by the bucket function, once a projection
   * computes those keys.
   */
  Partitioning after(Relation.Project project) {
    List<Set<Variable>> keys =
        Streams.zip(
                key.stream(),
                collations.stream(),
                (texts, collation) ->
                    Set.copyOf(
                        Maps.filterValues(
                                project.assignments(),
                                value ->
                                    texts.stream()
                                        .anyMatch(
                                            text ->
                                                CollationKeys.key(text, collation).equals(value)))
                            .keySet()))
            .toList();
    return keys.isEmpty() || keys.stream().anyMatch(Set::isEmpty)
        ? this
        : new Partitioning(placement, keys, BUCKET_FUNCTION, List.of());
  }

  boolean isReplicated() {
    return placement == null;
  }

  /** Whether one task sees all the rows. */
  boolean isWhole() {
    return placement == null || placement instanceof Stage.Placement.Single;
  }

  /** Where the relation runs if its rows are wanted once. */
  Stage.Placement source() {
    return placement == null ? new Stage.Placement.Single() : placement;
  }

  /** Whether rows that agree in these columns are in one task, and indeed in one bucket. */
  boolean keepsTogether(Collection<Variable> columns) {
    return isWhole()
        || (!key.isEmpty()
            && key.stream().noneMatch(equal -> Collections.disjoint(equal, columns)));
  }

  Partitioning withoutKey() {
    return unkeyed(placement);
  }

  Partitioning keepingOnly(Collection<Variable> columns) {
    List<Set<Variable>> kept =
        key.stream()
            .map(equal -> equal.stream().filter(columns::contains).collect(Collectors.toSet()))
            .toList();
    return kept.stream().anyMatch(Set::isEmpty) ? withoutKey() : keyedBy(kept);
  }
}
