package dev.weft.block.type;

import java.time.LocalDate;

/**
 * The years that a Date32 and a DateTime64 have. ClickHouse stores and computes with all of them,
 * but reads a Date32 from text or a number only within the usual ones.
 */
public enum Years {
  /** Those of ClickHouse's own columns. */
  USUAL(1900, 2299),
  /** Those of MySQL's columns, and of a computed value. */
  ALL(1, 9999);

  private final int first;
  private final int last;
  private final long firstDay;
  private final long lastDay;

  Years(int first, int last) {
    this.first = first;
    this.last = last;
    firstDay = LocalDate.of(first, 1, 1).toEpochDay();
    lastDay = LocalDate.of(last, 12, 31).toEpochDay();
  }

  public int first() {
    return first;
  }

  public int last() {
    return last;
  }

  /** In days since 1970. */
  public long firstDay() {
    return firstDay;
  }

  public long lastDay() {
    return lastDay;
  }

  public boolean hasDay(long day) {
    return day >= firstDay && day <= lastDay;
  }
}
