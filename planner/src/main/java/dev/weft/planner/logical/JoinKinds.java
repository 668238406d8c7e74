package dev.weft.planner.logical;

import dev.weft.plan.physical.JoinKind;
import java.util.Optional;

/** What each kind of join does with the rows of its sides. */
public final class JoinKinds {
  private JoinKinds() {}

  /** Whether a left row without a match gives a row. */
  public static boolean keepsUnmatchedLeft(JoinKind kind) {
    return kind == JoinKind.LEFT
        || kind == JoinKind.FULL
        || kind == JoinKind.ANTI
        || kind == JoinKind.MARK;
  }

  public static boolean keepsUnmatchedRight(JoinKind kind) {
    return kind == JoinKind.RIGHT || kind == JoinKind.FULL || kind == JoinKind.RIGHT_ANTI;
  }

  /**
   * Whether the right side may be broadcast: the left rows divided among tasks that each have all
   * the right rows.
   */
  public static boolean allowsCopiesOfRight(JoinKind kind) {
    return !keepsUnmatchedRight(kind) && kind != JoinKind.RIGHT_SEMI;
  }

  public static boolean allowsCopiesOfLeft(JoinKind kind) {
    return !keepsUnmatchedLeft(kind) && kind != JoinKind.SEMI;
  }

  /** The same join with its sides swapped. A mark join has none. */
  public static Optional<JoinKind> mirrored(JoinKind kind) {
    return Optional.ofNullable(
        switch (kind) {
          case INNER, FULL -> kind;
          case LEFT -> JoinKind.RIGHT;
          case RIGHT -> JoinKind.LEFT;
          case SEMI -> JoinKind.RIGHT_SEMI;
          case RIGHT_SEMI -> JoinKind.SEMI;
          case ANTI -> JoinKind.RIGHT_ANTI;
          case RIGHT_ANTI -> JoinKind.ANTI;
          case MARK -> null;
        });
  }
}
