package dev.weft.catalog;

import java.util.List;

/**
 * The owners of the buckets of all tables with one bucket count. Sharing it is what colocates those
 * tables.
 *
 * @param owners a node's name for each bucket
 * @param epoch grows whenever an owner changes
 */
public record Placement(List<String> owners, long epoch) {}
