package dev.weft.worker.aggregate;

/**
 * Decides, while a partial aggregation runs, whether grouping pays. The first rows of any input are
 * mostly new groups, so it judges the trend: the share of new groups among the latest rows must
 * fall as it would for about a million keys, which a table can hold. After a failed trial rows pass
 * ungrouped, for twice as long each time.
 */
final class ReductionTrial {
  /** Checks come at this many rows in a table, and then at each doubling. */
  private static final long FIRST_CHECK_ROWS = 1 << 16;

  /** The share of new groups that is tolerated would reach 0 at this many rows. */
  private static final double TREND_ROWS = 1 << 21;

  /** A table that halves its rows always pays. */
  private static final double USEFUL_SHARE = 0.5;

  /** A table that was emptied with more groups for each row than this did not pay. */
  private static final double USELESS_SHARE = 0.8;

  private static final long FIRST_BYPASS_ROWS = 1 << 21;
  private static final long LONGEST_BYPASS_ROWS = 1 << 25;

  private long rows;
  private long rowsAtCheck;
  private long groupsAtCheck;
  private long rowsToBypass;
  private long nextBypass = FIRST_BYPASS_ROWS;

  /** Whether these rows are to pass ungrouped. */
  boolean bypasses(int count) {
    if (rowsToBypass <= 0) {
      return false;
    }
    rowsToBypass -= count;
    return true;
  }

  /** Notes that more rows were grouped, and returns whether the table should go on. */
  boolean goesOn(int count, int groups) {
    rows += count;
    if (rows < Math.max(FIRST_CHECK_ROWS, 2 * rowsAtCheck)) {
      return true;
    }
    double share = (double) (groups - groupsAtCheck) / (double) (rows - rowsAtCheck);
    boolean first = rowsAtCheck == 0;
    rowsAtCheck = rows;
    groupsAtCheck = groups;
    if (first || share <= Math.max(USEFUL_SHARE, 1 - (double) rows / TREND_ROWS)) {
      return true;
    }
    fail();
    return false;
  }

  /** Notes that the table was emptied of its groups, for whatever reason. */
  void emptied(int groups) {
    if (rowsToBypass <= 0) {
      if (groups > USELESS_SHARE * (double) rows) {
        fail();
      } else {
        nextBypass = FIRST_BYPASS_ROWS;
      }
    }
    rows = 0;
    rowsAtCheck = 0;
    groupsAtCheck = 0;
  }

  private void fail() {
    rowsToBypass = nextBypass;
    nextBypass = Math.min(2 * nextBypass, LONGEST_BYPASS_ROWS);
  }
}
