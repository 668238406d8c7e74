package dev.weft.plan.settings;

/** How the two sides of a join are brought together. */
public enum JoinDistribution {
  AUTO,
  SHUFFLE,
  BROADCAST
}
