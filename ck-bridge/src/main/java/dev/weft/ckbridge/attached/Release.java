package dev.weft.ckbridge.attached;

import com.google.common.base.Splitter;
import java.util.Comparator;
import java.util.List;

/** A release of ClickHouse, such as 23.8. */
public record Release(int year, int month) implements Comparable<Release> {
  /** From the text of {@code version()}. */
  public static Release of(String version) {
    List<String> parts = Splitter.on('.').splitToList(version);
    return new Release(Integer.parseInt(parts.get(0)), Integer.parseInt(parts.get(1)));
  }

  public boolean isAtLeast(int otherYear, int otherMonth) {
    return compareTo(new Release(otherYear, otherMonth)) >= 0;
  }

  @Override
  public int compareTo(Release other) {
    return Comparator.comparingInt(Release::year)
        .thenComparingInt(Release::month)
        .compare(this, other);
  }

  @Override
  public String toString() {
    return year + "." + month;
  }
}
