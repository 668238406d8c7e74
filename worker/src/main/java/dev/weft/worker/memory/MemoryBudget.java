package dev.weft.worker.memory;

/** The bytes that all queries on a node may hold together. Safe for many threads. */
public final class MemoryBudget {
  private final long limit;
  private long reserved;

  public MemoryBudget(long limit) {
    this.limit = limit;
  }

  /**
   * Opens a query's account.
   *
   * @param queryLimit the query's own limit, or 0 for none
   */
  public QueryMemory open(long queryLimit) {
    return new QueryMemory(this, queryLimit == 0 ? Long.MAX_VALUE : queryLimit);
  }

  public synchronized long reserved() {
    return reserved;
  }

  public long limit() {
    return limit;
  }

  synchronized boolean tryReserve(long bytes, long keptFree) {
    if (bytes > limit - reserved - keptFree) {
      return false;
    }
    reserved += bytes;
    return true;
  }

  synchronized void release(long bytes) {
    reserved -= bytes;
  }
}
