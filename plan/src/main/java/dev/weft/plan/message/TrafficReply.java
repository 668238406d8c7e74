package dev.weft.plan.message;

import java.util.Map;

/**
 * What a process has received.
 *
 * @param received by kind of frame ({@code BLOCK}, {@code REPLY}, ...), and for requests by their
 *     record's name ({@code Plan}, {@code Run}, ...)
 * @param activeQueries how many queries have exchanges open in it now
 */
public record TrafficReply(Map<String, Count> received, int activeQueries) implements Reply {
  public record Count(long frames, long bytes) {
    public static final Count NONE = new Count(0, 0);

    public Count plus(Count other) {
      return new Count(frames + other.frames, bytes + other.bytes);
    }
  }

  public Count of(String kind) {
    return received.getOrDefault(kind, Count.NONE);
  }
}
