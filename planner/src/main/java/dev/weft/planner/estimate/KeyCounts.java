package dev.weft.planner.estimate;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ScalarPrinter;
import dev.weft.planner.print.Translations;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Has the distinct values of grouping keys measured, where they are expressions or several columns
 * of one table. A product of their columns' counts can be wrong by orders of magnitude, as for the
 * days of a column of times.
 */
record KeyCounts(Statistics statistics) {
  /** A key as an expression over one scan's columns. */
  private record Origin(Relation.Scan scan, Scalar expression) {}

  /** The number of groups, where {@code input} is the estimate of the rows. */
  double of(Relation rows, List<Variable> keys, Estimate input) {
    Map<Relation.Scan, Map<Variable, Scalar>> byScan = new LinkedHashMap<>();
    double groups = 1;
    for (Variable key : keys) {
      Optional<Origin> origin = origin(rows, key);
      origin.ifPresent(
          known ->
              byScan
                  .computeIfAbsent(known.scan(), _ -> new LinkedHashMap<>())
                  .put(key, known.expression()));
      groups *= origin.isPresent() ? 1 : input.column(key).distinct();
    }
    for (Map.Entry<Relation.Scan, Map<Variable, Scalar>> entry : byScan.entrySet()) {
      double guess =
          entry.getValue().keySet().stream()
              .mapToDouble(key -> input.column(key).distinct())
              .reduce(1, (left, right) -> left * right);
      groups *= Math.min(guess, measured(entry.getKey(), entry.getValue().values(), input.rows()));
    }
    return groups;
  }

  private double measured(Relation.Scan scan, Collection<Scalar> keys, double rows) {
    if (!scan.table().kind().isMeasured()
        || (keys.size() == 1 && keys.iterator().next() instanceof Variable)) {
      return Double.POSITIVE_INFINITY;
    }
    ScalarPrinter printer = ScalarPrinter.overColumns(scan);
    String hash =
        keys.stream()
            .map(key -> "ifNull(cityHash64(" + printer.print(key) + "), 0)")
            .sorted()
            .collect(Collectors.joining(", ", "cityHash64(", ")"));
    OptionalDouble distinct = statistics.distinct(scan.table(), hash);
    if (distinct.isEmpty()) {
      return Double.POSITIVE_INFINITY;
    }
    double all = statistics.of(scan.table(), Set.of()).rows();
    return Estimate.Values.unknown(Types.UINT64, Math.max(1, distinct.getAsDouble()))
        .thinned(all, rows / all)
        .distinct();
  }

  private static Optional<Origin> origin(Relation relation, Scalar key) {
    Set<Variable> read = Scalars.variables(key);
    if (read.isEmpty()
        || key.type() instanceof Type.Opaque
        || Scalars.size(key) > Scalars.LARGEST_COPY) {
      return Optional.empty();
    }
    return switch (relation) {
      case Relation.Scan scan ->
          Optional.of(new Origin(scan, CollationKeys.source(key)))
              .filter(
                  _ ->
                      !Scalars.contains(key, Scalar.Parameter.class::isInstance)
                          && !UserServer.readsDictionary(key)
                          && !CollationKeys.needsOwnEngine(CollationKeys.source(key))
                          && Translations.isProven(key, new Nullability().outputs(scan)::contains));
      case Relation.Project project ->
          origin(project.input(), Scalars.substitute(key, project.assignments()));
      case Relation.Filter _, Relation.Join _, Relation.Exchange _, Relation.Aggregate _ ->
          relation.inputs().stream()
              .filter(input -> input.outputs().containsAll(read))
              .findFirst()
              .flatMap(input -> origin(input, key));
      default -> Optional.empty();
    };
  }
}
