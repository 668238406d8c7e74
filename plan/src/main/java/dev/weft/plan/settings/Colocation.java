package dev.weft.plan.settings;

/** When the planner trusts an attached table's sharding key for colocated joins. */
public enum Colocation {
  CHECKED,
  DECLARED,
  NEVER
}
