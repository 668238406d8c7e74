package dev.weft.plan.expression;

import dev.weft.block.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate function call. The planner splits an aggregate into its partial and final phases
 * and removes DISTINCT, so every call here just accumulates its input columns.
 *
 * @param filter a Bool column: only rows where it is true count
 */
public record AggregateCall(
    Function function, List<Integer> arguments, @Nullable Integer filter, Type type) {
  /** Unless noted, NULLs are skipped, and a group without values gives NULL. */
  public enum Function {
    /** Int64: the rows in which no argument is NULL. There may be no argument. */
    COUNT,
    /** Int64: the sum of partial counts, 0 for none. */
    SUM_OF_COUNTS,
    /**
     * Of Bools, integers or decimals: Decimal(38, their scale), where overflow is an error. Of
     * floats: Float64.
     */
    SUM,
    /** Of any type that has an order. */
    MIN,
    MAX,
    /** Of any type: one of the values. */
    ANY_VALUE,
    /**
     * Of two Float64, x and y, over the rows where neither is NULL: a Tuple of six Float64, all 0
     * for no rows. They are the count, the means of x and y, and the sums of (x - mean)², (y -
     * mean)² and (x - mean)(y - mean).
     */
    MOMENTS,
    /** Of such Tuples: the one for all their rows. */
    MERGED_MOMENTS
  }
}
