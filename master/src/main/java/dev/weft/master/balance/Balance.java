package dev.weft.master.balance;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Move;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongBiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans a rebalance: works out which buckets should move. A query waits for the node with the most
 * bytes of its tables, so each placement is evened out by itself; and then the nodes' disks are.
 *
 * @param bytes of all tables in a bucket, given the placement's number of buckets and the bucket's
 *     own
 */
record Balance(Catalog catalog, ToLongBiFunction<Integer, Integer> bytes) {
  /** Every bucket weighs this much more, so that small ones are spread by their number. */
  private static final double LEAST_WEIGHT = 32 << 20;

  /**
   * A move must gain this share of what its bucket weighs, so that buckets do not wander as tables
   * grow.
   */
  private static final double LEAST_GAIN = 0.25;

  /** Between nodes that have as many buckets, the loads must differ by this share. */
  private static final double TOLERATED_SKEW = 0.2;

  /**
   * The fewest moves that empty some nodes.
   *
   * @param takers the nodes that may get buckets, of which there is one at least
   */
  List<Move> emptying(Set<String> leaving, List<String> takers) {
    return moves(leaving, takers, false);
  }

  /** The moves that empty some nodes and even out the rest. */
  List<Move> evening(Set<String> leaving, List<String> takers) {
    return moves(leaving, takers, true);
  }

  private List<Move> moves(Set<String> leaving, List<String> takers, boolean even) {
    Map<String, Double> disks = new HashMap<>();
    List<Spread> spreads =
        new TreeMap<>(catalog.placements())
            .values().stream().map(placement -> new Spread(placement.owners(), disks)).toList();
    for (Spread spread : spreads) {
      spread.empty(leaving, takers);
    }
    // Each move lowers the sum of the loads' squares, so this ends.
    boolean moved = even;
    while (moved) {
      moved = false;
      for (Spread spread : spreads) {
        moved |= spread.improve(takers);
      }
    }
    return spreads.stream().flatMap(Spread::moves).toList();
  }

  /** One placement's owners. */
  private final class Spread {
    private final List<String> before;
    private final List<String> owners;
    private final Multiset<String> counts = HashMultiset.create();
    private final Map<String, Double> loads = new HashMap<>();
    private final Map<String, Double> disks;

    Spread(List<String> before, Map<String, Double> disks) {
      this.before = before;
      this.owners = new ArrayList<>(before);
      this.disks = disks;
      IntStream.range(0, before.size()).forEach(bucket -> count(bucket, 1));
    }

    void empty(Set<String> leaving, List<String> takers) {
      IntStream.range(0, owners.size())
          .boxed()
          .filter(bucket -> leaving.contains(owners.get(bucket)))
          .sorted(Comparator.comparingDouble(this::size).reversed())
          .toList()
          .forEach(bucket -> give(bucket, lightest(takers)));
    }

    /** Makes the move that gains most, if any gains enough. */
    boolean improve(List<String> takers) {
      String taker = lightest(takers);
      int best = -1;
      double most = 0;
      for (int bucket = owners.size() - 1; bucket >= 0; bucket--) {
        String giver = owners.get(bucket);
        double size = size(bucket);
        double weight = size + LEAST_WEIGHT;
        double gap = load(giver) - load(taker);
        double gain = weight * (gap - weight) + size * (disk(giver) - disk(taker) - size);
        boolean skewed =
            counts.count(giver) > counts.count(taker) + 1 || gap > TOLERATED_SKEW * load(giver);
        if (takers.contains(giver)
            && skewed
            && gain > Math.max(most, LEAST_GAIN * weight * weight)) {
          best = bucket;
          most = gain;
        }
      }
      if (best >= 0) {
        give(best, taker);
      }
      return best >= 0;
    }

    Stream<Move> moves() {
      return IntStream.range(0, before.size())
          .filter(bucket -> !before.get(bucket).equals(owners.get(bucket)))
          .mapToObj(
              bucket -> new Move(before.size(), bucket, before.get(bucket), owners.get(bucket)));
    }

    private String lightest(List<String> takers) {
      return Collections.min(
          takers, Comparator.comparingDouble(this::load).thenComparingDouble(this::disk));
    }

    private void give(int bucket, String taker) {
      count(bucket, -1);
      owners.set(bucket, taker);
      count(bucket, 1);
    }

    private void count(int bucket, int sign) {
      String owner = owners.get(bucket);
      counts.setCount(owner, counts.count(owner) + sign);
      loads.merge(owner, sign * (size(bucket) + LEAST_WEIGHT), Double::sum);
      disks.merge(owner, sign * size(bucket), Double::sum);
    }

    private double size(int bucket) {
      return (double) bytes.applyAsLong(owners.size(), bucket);
    }

    private double load(String node) {
      return loads.getOrDefault(node, 0.0);
    }

    private double disk(String node) {
      return disks.getOrDefault(node, 0.0);
    }
  }
}
