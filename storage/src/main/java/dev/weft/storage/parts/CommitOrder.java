package dev.weft.storage.parts;

import java.util.Comparator;

/** The place of a commit among a table's commits. It is a stored format. */
public record CommitOrder(long time, String insert) implements Comparable<CommitOrder> {
  private static final Comparator<CommitOrder> ORDER =
      Comparator.comparingLong(CommitOrder::time).thenComparing(CommitOrder::insert);

  @Override
  public int compareTo(CommitOrder other) {
    return ORDER.compare(this, other);
  }

  public boolean isAfter(CommitOrder other) {
    return compareTo(other) > 0;
  }
}
