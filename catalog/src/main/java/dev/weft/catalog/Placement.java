package dev.weft.catalog;

import java.util.List;

/**
 * Who owns the buckets of all tables that have this many.
 *
 * @param owners a node's name for each bucket
 * @param epoch grows whenever an owner changes
 */
public record Placement(List<String> owners, long epoch) {}
