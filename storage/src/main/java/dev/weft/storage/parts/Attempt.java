package dev.weft.storage.parts;

import java.util.Map;
import java.util.Set;

/**
 * What is recorded before logged rows are written into their buckets, so that they get there
 * exactly once. One statement gives a partition one part, whose block number is above all earlier
 * ones, and merges keep the highest. It is a stored format.
 *
 * @param through the last commit that is being written
 */
public record Attempt(CommitOrder through, Map<Integer, Mark> buckets) {
  /**
   * @param lastBlock the highest block number that the bucket had
   * @param done the partitions that an earlier attempt had reached
   */
  public record Mark(long lastBlock, Set<String> done) {}
}
