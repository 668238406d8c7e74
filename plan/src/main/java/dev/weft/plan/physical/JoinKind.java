package dev.weft.plan.physical;

/** The left side is the probe and the right side the build. */
public enum JoinKind {
  INNER,
  LEFT,
  RIGHT,
  FULL,
  /** The left rows that have a match. */
  SEMI,
  /** The left rows that have none. */
  ANTI,
  /** The right rows that have a match. */
  RIGHT_SEMI,
  /** The right rows that have none. */
  RIGHT_ANTI,
  /**
   * A mark join: every left row, with a Bool that says whether it has a match, and is never NULL.
   */
  MARK
}
