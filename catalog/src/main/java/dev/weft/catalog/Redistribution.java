package dev.weft.catalog;

/**
 * A table's way to another layout. Its rows are copied, some buckets at a time, into a successor
 * that no query can name. Every write to a bucket that has been copied goes to the successor too,
 * in the same commit.
 *
 * @param grows see {@link Table#grows}
 * @param requested whether a user asked for it, and not the cluster's growth
 * @param copied the buckets below this number are in the successor
 */
public record Redistribution(
    long successorId, Distribution distribution, boolean grows, boolean requested, int copied) {
  public Redistribution withCopied(int buckets) {
    return new Redistribution(successorId, distribution, grows, requested, buckets);
  }
}
