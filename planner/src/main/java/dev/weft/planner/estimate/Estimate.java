package dev.weft.planner.estimate;

import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A relation's estimated row count, at least 1, and the estimates of its columns. */
public record Estimate(double rows, Map<Variable, Values> columns) {
  private static final double TEXT_BYTES = 24;
  private static final double FAR_WIDER = 4;

  /**
   * The estimates of one column.
   *
   * @param distinct the number of distinct values at this point of the plan
   * @param domain how many there were before filters on other columns, which is what a join's other
   *     side draws from
   * @param table an id of the scan that the column comes from
   * @param tableRows the rows of that scan, before any filter
   * @param frequent the commonest values, with their shares of the rows
   */
  public record Values(
      double distinct,
      double domain,
      Histogram histogram,
      double nullShare,
      double bytes,
      int table,
      double tableRows,
      Map<Value, Double> frequent) {
    static Values unknown(Type type, double distinct) {
      return new Values(
          distinct,
          distinct,
          Histogram.UNKNOWN,
          0,
          type.width() == 0 ? TEXT_BYTES : type.width(),
          -1,
          distinct,
          Map.of());
    }

    /**
     * The size of the domain that a join's two keys are drawn from. A date dimension may span far
     * more days than the fact table, but the few days that a query picks from it are days that the
     * facts have.
     */
    public double domainWith(Values other) {
      Values wide = domain >= other.domain ? this : other;
      double narrow = Math.min(domain, other.domain);
      return wide.domain > FAR_WIDER * narrow && wide.distinct < narrow ? narrow : wide.domain;
    }

    Values with(double newDistinct, double newDomain) {
      return new Values(
          Math.max(1, newDistinct),
          Math.max(1, newDomain),
          histogram,
          nullShare,
          bytes,
          table,
          tableRows,
          frequent);
    }

    /**
     * These estimates without their most common values, for rows that were chosen by their value,
     * or made distinct.
     */
    Values evenlySpread() {
      return new Values(distinct, domain, histogram, nullShare, bytes, table, tableRows, Map.of());
    }

    /** These estimates after a random {@code share} of {@code rows} rows is kept. */
    Values thinned(double rows, double share) {
      return share >= 1
          ? this
          : with(
              Math.min(
                  rows * share, distinct * (1 - Math.pow(1 - share, Math.max(1, rows / distinct)))),
              domain);
    }
  }

  public Estimate {
    rows = Math.clamp(rows, 1, 1e30);
  }

  public Values column(Variable variable) {
    Values known = columns.get(variable);
    return known == null ? Values.unknown(variable.type(), rows) : known;
  }

  /** A function has no more values than its arguments have together. */
  public Values of(Scalar scalar) {
    if (scalar instanceof Variable variable) {
      return column(variable);
    }
    if (Scalars.is(scalar, Kernel.CAST)
        || Scalars.is(scalar, Kernel.COLLATION_KEY)
        || Scalars.is(scalar, Kernel.COLLATION_FOLD)) {
      // Its frequent values would have the wrong type.
      return of(scalar.arguments().getFirst()).evenlySpread();
    }
    double distinct =
        Scalars.variables(scalar).stream()
            .mapToDouble(variable -> column(variable).distinct())
            .reduce(1, (left, right) -> left * right);
    double bound =
        scalar.type() instanceof Type.Bool
            ? 2
            : Scalars.is(scalar, Kernel.YEAR) ? Math.ceil(distinct / 365) : distinct;
    return Values.unknown(scalar.type(), Math.min(rows, bound));
  }

  public double bytes(List<Variable> variables) {
    return rows * (1 + variables.stream().mapToDouble(variable -> column(variable).bytes()).sum());
  }

  Estimate thinned(double share) {
    Map<Variable, Values> kept = new HashMap<>(columns);
    kept.replaceAll((_, values) -> values.thinned(rows, share));
    return new Estimate(rows * share, kept);
  }
}
