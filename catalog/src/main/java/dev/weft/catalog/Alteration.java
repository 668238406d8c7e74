package dev.weft.catalog;

import org.jspecify.annotations.Nullable;

/**
 * One step in a table's life: the buckets of {@code toId} are a copy of those of {@code fromId},
 * altered. The old ones stay until the new ones are whole, so a step happens once whenever a node
 * dies, and a query sees all of it or none.
 *
 * @param originId the id that the table had when it was made or last truncated
 * @param fromDefinition that of {@code fromId}, for a node that takes over such a bucket
 * @param commands ClickHouse's SQL, as it follows {@code ALTER TABLE name}
 * @param rehearsal names the altered copies that nodes made before the commit; null in format 1
 */
public record Alteration(
    long originId,
    long fromId,
    long toId,
    String fromDefinition,
    String commands,
    @Nullable String rehearsal) {}
