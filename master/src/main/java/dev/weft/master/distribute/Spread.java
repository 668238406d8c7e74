package dev.weft.master.distribute;

import dev.weft.master.logical.Variable;
import dev.weft.plan.physical.Stage;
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
 */
record Spread(Stage.@Nullable Placement placement, List<Set<Variable>> key, String function) {
  /** Weft's own, which alone an exchange can follow. */
  static final String BUCKET_FUNCTION = "";

  static final Spread REPLICATED = unkeyed(null);
  static final Spread SINGLE = unkeyed(new Stage.Placement.Single());

  static Spread unkeyed(Stage.@Nullable Placement placement) {
    return new Spread(placement, List.of(), BUCKET_FUNCTION);
  }

  static Spread hashed(Stage.Placement placement, List<Variable> key) {
    return new Spread(placement, key.stream().map(Set::of).toList(), BUCKET_FUNCTION);
  }

  /** The same rows, known by other columns. */
  Spread keyedBy(List<Set<Variable>> other) {
    return new Spread(placement, other, function);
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

  Spread withoutKey() {
    return unkeyed(placement);
  }

  Spread keepingOnly(Collection<Variable> columns) {
    List<Set<Variable>> kept =
        key.stream()
            .map(equal -> equal.stream().filter(columns::contains).collect(Collectors.toSet()))
            .toList();
    return kept.stream().anyMatch(Set::isEmpty) ? withoutKey() : keyedBy(kept);
  }
}
