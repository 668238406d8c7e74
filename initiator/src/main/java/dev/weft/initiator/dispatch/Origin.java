package dev.weft.initiator.dispatch;

/** The client's connection and statement that a query belongs to. */
public record Origin(long connectionId, String queryId) {
  public static final Origin NONE = new Origin(0, "");
}
