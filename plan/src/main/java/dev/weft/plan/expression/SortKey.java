package dev.weft.plan.expression;

/** One column of an order. Values compare as in {@link Kernel#LESS}. */
public record SortKey(int column, boolean descending, boolean nullsFirst) {}
