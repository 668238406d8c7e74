package dev.weft.master.balance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Move;
import dev.weft.catalog.Placement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BalanceTest {
  @Test
  void spreadsEvenlyWithTheFewestMoves() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      List<String> nodes =
          IntStream.range(0, 2 + random.nextInt(8)).mapToObj(node -> "n" + node).toList();
      Set<String> leaving = Set.copyOf(nodes.subList(0, random.nextInt(nodes.size())));
      List<String> takers = nodes.subList(leaving.size(), nodes.size());
      List<String> before =
          random
              .ints(1 + random.nextInt(40), 0, 1 + random.nextInt(nodes.size()))
              .mapToObj(nodes::get)
              .toList();
      List<Move> moves =
          new Balance(
                  new Catalog(1, Map.of(), Map.of(before.size(), new Placement(before, 1))),
                  (_, _) -> 0)
              .evening(leaving, takers);

      List<String> after = new ArrayList<>(before);
      moves.forEach(move -> assertThat(after.set(move.bucket(), move.to())).isEqualTo(move.from()));
      int least = before.size() / takers.size();
      assertThat(after).isSubsetOf(takers);
      assertThat(takers)
          .allSatisfy(
              node -> assertThat(Collections.frequency(after, node)).isBetween(least, least + 1));
      int keptUpToLeast =
          takers.stream()
              .mapToInt(node -> Math.min(least, Collections.frequency(before, node)))
              .sum();
      long keptBeyond =
          Math.min(
              before.size() % takers.size(),
              takers.stream().filter(node -> Collections.frequency(before, node) > least).count());
      assertThat(moves).hasSize((int) (before.size() - keptUpToLeast - keptBeyond));
    }
  }

  @Test
  void evensOutBytesAndThenRests() {
    List<String> nodes = List.of("a", "b", "c");
    long[] gigabytes = {9, 1, 1, 9, 1, 1, 9, 1, 1};
    List<String> owners =
        new ArrayList<>(IntStream.range(0, 9).mapToObj(bucket -> nodes.get(bucket % 3)).toList());
    Supplier<List<Move>> plan =
        () ->
            new Balance(
                    new Catalog(1, Map.of(), Map.of(9, new Placement(List.copyOf(owners), 1))),
                    (_, bucket) -> gigabytes[bucket] << 30)
                .evening(Set.of(), nodes);
    plan.get().forEach(move -> owners.set(move.bucket(), move.to()));
    assertThat(nodes)
        .allSatisfy(
            node ->
                assertThat(
                        IntStream.range(0, 9)
                            .filter(bucket -> owners.get(bucket).equals(node))
                            .mapToLong(bucket -> gigabytes[bucket])
                            .sum())
                    .isBetween(10L, 12L));
    assertThat(plan.get()).isEmpty();
  }

  @Test
  void givesTheSpareBucketsOfTwoPlacementsToDifferentNodes() {
    Catalog catalog =
        new Catalog(
            1,
            Map.of(),
            Map.of(1, new Placement(List.of("a"), 1), 3, new Placement(List.of("a", "b", "a"), 1)));
    assertThat(new Balance(catalog, (_, _) -> 1L << 30).evening(Set.of(), List.of("a", "b")))
        .singleElement()
        .extracting(Move::to)
        .isEqualTo("b");
  }
}
