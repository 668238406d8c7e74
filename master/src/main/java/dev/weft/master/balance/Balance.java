package dev.weft.master.balance;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Move;
import dev.weft.catalog.Placement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Plans a rebalance: works out which buckets should move. */
final class Balance {
  private Balance() {}

  /**
   * The fewest moves that empty some nodes.
   *
   * @param takers the nodes that may get buckets, of which there is one at least
   */
  static List<Move> emptying(Catalog catalog, Set<String> leaving, List<String> takers) {
    return moves(catalog, leaving, takers, false);
  }

  /**
   * The moves that empty some nodes and even out the rest, so that the takers' numbers of a table's
   * buckets differ by at most one.
   */
  static List<Move> evening(Catalog catalog, Set<String> leaving, List<String> takers) {
    return moves(catalog, leaving, takers, true);
  }

  private static List<Move> moves(
      Catalog catalog, Set<String> leaving, List<String> takers, boolean even) {
    List<Move> moves = new ArrayList<>();
    for (Placement placement : new TreeMap<>(catalog.placements()).values()) {
      List<String> before = placement.owners();
      List<String> after = new ArrayList<>(before);
      Multiset<String> counts = HashMultiset.create(before);
      Comparator<String> byCount = Comparator.comparingInt(counts::count);
      while (true) {
        String poorest = Collections.min(takers, byCount);
        String richest = Collections.max(takers, byCount);
        String giver =
            leaving.stream()
                .filter(counts::contains)
                .findAny()
                .orElse(even && counts.count(richest) > counts.count(poorest) + 1 ? richest : null);
        if (giver == null) {
          break;
        }
        after.set(after.lastIndexOf(giver), poorest);
        counts.remove(giver);
        counts.add(poorest);
      }
      IntStream.range(0, before.size())
          .filter(bucket -> !before.get(bucket).equals(after.get(bucket)))
          .forEach(
              bucket ->
                  moves.add(
                      new Move(before.size(), bucket, before.get(bucket), after.get(bucket))));
    }
    return moves;
  }
}
