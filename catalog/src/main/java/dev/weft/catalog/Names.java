package dev.weft.catalog;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * Name resolution for all of SQL: a name matches exactly, or else case-insensitively if that match
 * is unique.
 */
public final class Names {
  private static final String SUGGESTING = "; did you mean ";

  private Names() {}

  /** The candidates that a name may mean. More than one makes it ambiguous. */
  public static <T> List<T> matches(
      String name, Collection<T> candidates, Function<T, String> nameOf) {
    List<T> exact =
        candidates.stream().filter(candidate -> nameOf.apply(candidate).equals(name)).toList();
    return exact.isEmpty()
        ? candidates.stream()
            .filter(candidate -> nameOf.apply(candidate).equalsIgnoreCase(name))
            .toList()
        : exact;
  }

  public static <T> Optional<T> find(String name, Map<String, T> byName) {
    List<String> keys = matches(name, byName.keySet(), key -> key);
    return keys.size() == 1 ? Optional.ofNullable(byName.get(keys.getFirst())) : Optional.empty();
  }

  /** A clause that suggests the nearest name, to end an error with; empty if none is near. */
  public static String suggestion(String name, Collection<String> candidates) {
    String wanted = name.toLowerCase(Locale.ROOT);
    int tolerance = Math.clamp(name.length() / 3, 1, 3);
    ToIntFunction<String> distance =
        candidate ->
            Math.abs(candidate.length() - name.length()) > tolerance
                ? Integer.MAX_VALUE
                : edits(wanted, candidate.toLowerCase(Locale.ROOT));
    return candidates.stream()
        .filter(candidate -> distance.applyAsInt(candidate) <= tolerance)
        .min(Comparator.comparingInt(distance).thenComparing(Comparator.naturalOrder()))
        .map(nearest -> SUGGESTING + nearest + "?")
        .orElse("");
  }

  public static String withoutSuggestion(String message) {
    return message.split(SUGGESTING, 2)[0];
  }

  /**
   * The Damerau-Levenshtein distance: insertions, deletions, replacements and swaps of neighbours.
   */
  private static int edits(String from, String to) {
    int[][] cost = new int[from.length() + 1][to.length() + 1];
    for (int left = 0; left <= from.length(); left++) {
      for (int right = 0; right <= to.length(); right++) {
        if (left == 0 || right == 0) {
          cost[left][right] = left + right;
          continue;
        }
        int replace =
            cost[left - 1][right - 1] + (from.charAt(left - 1) == to.charAt(right - 1) ? 0 : 1);
        int best = Math.min(replace, 1 + Math.min(cost[left - 1][right], cost[left][right - 1]));
        boolean swapped =
            left > 1
                && right > 1
                && from.charAt(left - 1) == to.charAt(right - 2)
                && from.charAt(left - 2) == to.charAt(right - 1);
        cost[left][right] = swapped ? Math.min(best, cost[left - 2][right - 2] + 1) : best;
      }
    }
    return cost[from.length()][to.length()];
  }
}
