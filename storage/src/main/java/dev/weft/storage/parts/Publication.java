package dev.weft.storage.parts;

import java.util.List;
import java.util.Map;

/**
 * Commits that are about to reach a table's buckets together.
 *
 * @param inserts the ids of the inserts that each bucket gets
 * @param marks for logged rows, see {@link Attempt}; otherwise empty
 * @param replaced the partitions of each bucket whose parts go
 */
public record Publication(
    long tableId,
    CommitOrder last,
    Map<Integer, List<String>> inserts,
    Map<Integer, Attempt.Mark> marks,
    Map<Integer, List<String>> replaced) {}
