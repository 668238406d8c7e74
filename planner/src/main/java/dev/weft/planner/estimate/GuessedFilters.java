package dev.weft.planner.estimate;

import com.google.common.hash.Hashing;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.Caption;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.ScalarPrinter;
import dev.weft.planner.print.Translations;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Names the filters on tables whose selectivity only a run can tell, so that its row count can
 * correct later estimates.
 */
public final class GuessedFilters {
  private GuessedFilters() {}

  /** For rows that are a table's, filtered once and perhaps projected. */
  public static Optional<Caption.Guess> in(Relation relation) {
    if (relation instanceof Relation.Project project) {
      return in(project.input());
    }
    if (!(relation instanceof Relation.Filter(Relation.Scan scan, List<Scalar> conditions))
        || conditions.stream()
            .anyMatch(
                condition ->
                    condition instanceof Scalar.KeyTest
                        || !Translations.isProven(
                            condition, new Nullability().outputs(scan)::contains))
        || conditions.stream()
            .noneMatch(
                condition ->
                    Scalars.contains(
                        condition,
                        part ->
                            part instanceof Scalar.EngineCall || Scalars.is(part, Kernel.LIKE)))) {
      return Optional.empty();
    }
    String sql =
        conditions.stream()
            .map(ScalarPrinter.overColumns(scan)::print)
            .sorted()
            .collect(Collectors.joining(" AND "));
    return Optional.of(
        new Caption.Guess(
            scan.table().id(), Hashing.murmur3_128().hashUnencodedChars(sql).toString()));
  }
}
