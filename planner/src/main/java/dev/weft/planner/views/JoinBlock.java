package dev.weft.planner.views;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.weft.block.type.Type;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.Conditions;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A select-project-join block in its flat form: the cross product of some tables, and conditions
 * and outputs over their columns.
 */
record JoinBlock(
    List<Relation.Scan> scans, List<Scalar> conditions, Map<Variable, Scalar> outputs) {
  /** Inlining multiplies a scalar's nodes. */
  static final int LARGEST_SCALAR = 2_000;

  /** Empty if the relation has anything but scans, filters, projections and inner joins. */
  static Optional<JoinBlock> of(Relation relation) {
    return switch (relation) {
      // An ALIAS column is computed when it is read, perhaps from the clock.
      case Relation.Scan scan
          when !scan.merged()
              && scan.sample().isEmpty()
              && scan.columns().values().stream()
                  .noneMatch(column -> column.kind() == TableColumn.Kind.ALIAS) ->
          Optional.of(new JoinBlock(List.of(scan), List.of(), Relations.identity(scan.outputs())));
      case Relation.Filter filter ->
          of(filter.input()).map(input -> input.where(filter.conditions()));
      case Relation.Project project ->
          of(project.input())
              .map(
                  input ->
                      new JoinBlock(
                          input.scans,
                          input.conditions,
                          ImmutableMap.copyOf(
                              Maps.transformValues(project.assignments(), input::inlined))))
              .filter(
                  block ->
                      block.outputs.values().stream()
                          .allMatch(output -> Scalars.size(output) <= LARGEST_SCALAR));
      case Relation.Join join when join.kind() == JoinKind.INNER ->
          of(join.left())
              .flatMap(
                  left ->
                      of(join.right()).map(right -> left.times(right).where(join.conditions())));
      default -> Optional.empty();
    };
  }

  private JoinBlock times(JoinBlock other) {
    Map<Variable, Scalar> both = new LinkedHashMap<>(outputs);
    both.putAll(other.outputs);
    return new JoinBlock(
        Relations.concatenate(scans, other.scans),
        Relations.concatenate(conditions, other.conditions),
        both);
  }

  private JoinBlock where(List<Scalar> more) {
    return new JoinBlock(
        scans,
        Conditions.factored(
            Relations.concatenate(conditions, more.stream().map(this::inlined).toList())),
        outputs);
  }

  /** A scalar over the outputs, as one over the tables' columns. */
  Scalar inlined(Scalar scalar) {
    return Scalars.substitute(scalar, outputs);
  }

  /** For a scalar over the tables' columns. */
  boolean isNullable(Scalar scalar) {
    return scalar.type() instanceof Type.Opaque
        || Nullability.of(
            scalar,
            variable ->
                scans.stream()
                    .flatMap(scan -> Stream.ofNullable(scan.columns().get(variable)))
                    .allMatch(column -> column.type().allowsNull()));
  }

  Multiset<Long> tableIds() {
    return HashMultiset.create(scans.stream().map(scan -> scan.table().id()).toList());
  }
}
