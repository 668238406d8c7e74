package dev.weft.plan.physical;

/**
 * A line of EXPLAIN, and the part of the plan that it describes.
 *
 * @param operator the index among the stage's operators, or {@link #STAGE} or {@link #DETAIL}
 */
public record ExplainLine(String text, int stage, int operator) {
  public static final int STAGE = -1;
  public static final int DETAIL = -2;
}
