package dev.weft.storage.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Runs a scenario under many schedules. */
public final class Schedules {
  private Schedules() {}

  /**
   * Runs it under every schedule that departs at most so many times from the default one, in which
   * a task runs until it waits and then the oldest goes on. Few faults need more than three
   * departures.
   *
   * @return the number of schedules
   */
  public static int enumerate(int departures, Consumer<Simulation> scenario) {
    DepthFirst search = new DepthFirst(departures);
    int count = 0;
    do {
      new Simulation(search).run("schedule " + count++, scenario);
    } while (search.backtrack());
    return count;
  }

  /** Runs it under one random schedule for each seed below the count. */
  public static void sample(int count, BiConsumer<Simulation, Random> scenario) {
    for (int seed = 0; seed < count; seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      new Simulation(new Weighted(random))
          .run("seed " + seed, simulation -> scenario.accept(simulation, random));
    }
  }

  /** Replays the last schedule up to its last choice that has an untried alternative. */
  private static final class DepthFirst implements Simulation.Chooser {
    private record Choice(int taken, int alternatives) {}

    private final List<Choice> path = new ArrayList<>();
    private final int mostDepartures;
    private int depth;
    private int departures;

    DepthFirst(int mostDepartures) {
      this.mostDepartures = mostDepartures;
    }

    @Override
    public int choose(List<Integer> candidates) {
      if (depth == path.size()) {
        path.add(new Choice(0, departures == mostDepartures ? 1 : candidates.size()));
      }
      int taken = path.get(depth++).taken();
      if (taken > 0) {
        departures++;
      }
      return taken;
    }

    boolean backtrack() {
      depth = 0;
      departures = 0;
      while (!path.isEmpty()) {
        Choice last = path.removeLast();
        if (last.taken() + 1 < last.alternatives()) {
          path.add(new Choice(last.taken() + 1, last.alternatives()));
          return true;
        }
      }
      return false;
    }
  }

  /**
   * Gives each task a speed, which changes now and then. With equal chances, no task would ever
   * fall far behind the others.
   */
  private static final class Weighted implements Simulation.Chooser {
    private final Random random;
    private final Map<Integer, Integer> speeds = new HashMap<>();

    Weighted(Random random) {
      this.random = random;
    }

    @Override
    public int choose(List<Integer> candidates) {
      int[] weights =
          candidates.stream()
              .mapToInt(id -> speeds.computeIfAbsent(id, _ -> 1 << (2 * random.nextInt(4))))
              .toArray();
      int choice = 0;
      for (int left = random.nextInt(IntStream.of(weights).sum());
          left >= weights[choice];
          choice++) {
        left -= weights[choice];
      }
      if (random.nextInt(4) == 0) {
        speeds.remove(candidates.get(choice));
      }
      return choice;
    }
  }
}
