package dev.weft.planner.logical;

import dev.weft.block.type.Value;
import dev.weft.sql.tree.Expression;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Those of a statement's numbers and strings that are parameters of its plan, which so serves other
 * values too.
 */
public interface Parameterization {
  /** The literals that may differ in another statement with the same plan. */
  BitSet free();

  /** The parameters' values in this statement. */
  List<Value> values();

  /**
   * Their values in a statement that differs only in its free literals; or empty, if that needs
   * another plan.
   */
  Optional<List<Value>> valuesFor(List<Expression.Literal> others);
}
