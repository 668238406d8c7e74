package dev.weft.initiator.watch;

/**
 * A tuning hint for a query, as the console shows it.
 *
 * @param statement the one that applies it; empty if none does
 */
public record Advice(Kind kind, int stage, String text, String statement) {
  public enum Kind {
    SPILL,
    SKEW,
    SHUFFLE,
    ESTIMATE
  }
}
