package dev.weft.plan.physical;

/** A scan of a plan, by its place among {@link Stage#operators}. */
public record ScanId(int stage, int operator) {}
