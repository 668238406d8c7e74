package dev.weft.block.collation;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The weight tables of a family of collations. Each is read when it is first needed. */
enum Weighting {
  BYTES(),
  GENERAL("general"),
  SWEDISH("swedish"),
  UCA_400("uca400"),
  UCA_520("uca520"),
  UCA_900_PRIMARY("uca900_1"),
  UCA_900_SECONDARY("uca900_1", "uca900_2"),
  UCA_900_TERTIARY("uca900_1", "uca900_2", "uca900_3");

  private static final Map<String, WeightTable> TABLES = new ConcurrentHashMap<>();
  private static final Map<Weighting, WeightTable> FOLDINGS = new ConcurrentHashMap<>();

  private final ImmutableList<String> levels;

  Weighting(String... levels) {
    this.levels = ImmutableList.copyOf(levels);
  }

  List<WeightTable> levels() {
    return levels.stream().map(name -> TABLES.computeIfAbsent(name, WeightTable::load)).toList();
  }

  List<WeightTable> folding() {
    return levels.isEmpty()
        ? List.of()
        : List.of(FOLDINGS.computeIfAbsent(this, _ -> WeightTable.folding(levels())));
  }
}
