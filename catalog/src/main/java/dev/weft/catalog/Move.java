package dev.weft.catalog;

import com.fasterxml.jackson.annotation.JsonIgnore;

/**
 * The transfer of one bucket number to another node, for all tables with that bucket count; or of
 * the copies of all broadcast tables, to a node that is joining.
 */
public record Move(int buckets, int bucket, String from, String to) {
  private static final int COPIES = 0;

  public static Move joining(String from, String to) {
    return new Move(COPIES, BucketTables.COPY, from, to);
  }

  @JsonIgnore
  public boolean isJoining() {
    return buckets == COPIES;
  }

  public boolean concerns(Table table) {
    return switch (table.distribution()) {
      case Distribution.Hash(_, int count, _) -> count == buckets;
      case Distribution.Random(int count) -> count == buckets;
      case Distribution.Broadcast _ -> isJoining();
      default -> false;
    };
  }
}
