package dev.weft.plan.settings;

/** When rows of an attached table are taken to lie where its sharding key puts them. */
public enum Colocation {
  CHECKED,
  DECLARED,
  NEVER
}
