package dev.weft.plan.physical;

import dev.weft.block.type.Type;

/**
 * A constant that a plan leaves open, so that it can be cached. The initiator binds it once for
 * each run.
 *
 * @param literal for {@link Source#LITERAL}, its index among the values that come with the plan
 */
public record PlanParameter(Source source, Type type, int literal) {
  public PlanParameter(Source source, Type type) {
    this(source, type, 0);
  }

  public enum Source {
    /** The query's start, as a DateTime64(6). */
    NOW,
    /** The session's user, as a String. */
    USER,
    /** The session's number, as an Int64. */
    CONNECTION_ID,
    /** A constant of the statement's text, which is never NULL. */
    LITERAL
  }
}
