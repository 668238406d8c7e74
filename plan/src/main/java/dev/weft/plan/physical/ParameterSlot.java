package dev.weft.plan.physical;

import dev.weft.block.type.Type;

/**
 * A constant that a plan leaves open, so that it can be cached. The initiator binds it once for
 * each run.
 */
public record ParameterSlot(Source source, Type type) {
  public enum Source {
    /** The query's start, as a DateTime64(6). */
    NOW,
    /** The session's user, as a String. */
    USER,
    /** The session's number, as an Int64. */
    CONNECTION_ID
  }
}
