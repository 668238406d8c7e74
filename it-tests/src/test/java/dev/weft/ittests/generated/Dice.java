package dev.weft.ittests.generated;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The generator's only source of chance. */
final class Dice {
  private final SplittableRandom random;

  /** Each stream of a seed is independent, so that one query can be made without the others. */
  Dice(long seed, long stream) {
    random = new SplittableRandom(new SplittableRandom(seed).nextLong() + stream);
  }

  boolean percent(int chance) {
    return random.nextInt(100) < chance;
  }

  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  String pick(String... choices) {
    return pick(List.of(choices));
  }

  <T> List<T> several(int least, int most, Supplier<T> maker) {
    return Stream.generate(maker).limit(between(least, most)).toList();
  }
}
