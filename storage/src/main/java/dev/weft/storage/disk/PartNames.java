package dev.weft.storage.disk;

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The names of buckets' parts: {@code PARTITION_FIRST_LAST_LEVEL}, by the blocks that each holds.
 */
final class PartNames {
  private record Range(String partition, long first, long last) {
    static Range of(String name) {
      List<String> fields = Splitter.on('_').splitToList(name);
      return new Range(fields.get(0), Long.parseLong(fields.get(1)), Long.parseLong(fields.get(2)));
    }
  }

  private PartNames() {}

  /**
   * The names of the active parts that meet a condition on {@code system.parts}, by their buckets'
   * names.
   */
  static SetMultimap<String, String> active(Engine engine, String condition) {
    SetMultimap<String, String> names = HashMultimap.create();
    engine
        .rows(
            EngineCall.internal(),
            "SELECT table, name FROM system.parts WHERE active AND database = %s AND %s"
                .formatted(SqlText.string(BucketTables.DATABASE), condition))
        .forEach(row -> names.put(row.getFirst().toString(), row.getLast().toString()));
    return names;
  }

  /** The wanted parts that are neither present nor merged into a present one. */
  static List<String> missing(Set<String> wanted, Set<String> there) {
    Multimap<String, Range> ranges =
        Multimaps.index(there.stream().map(Range::of).toList(), Range::partition);
    return Sets.difference(wanted, there).stream()
        .filter(
            name -> {
              Range part = Range.of(name);
              return ranges.get(part.partition).stream()
                  .noneMatch(other -> other.first <= part.first && part.last <= other.last);
            })
        .sorted()
        .toList();
  }

  static Set<String> outside(Set<String> names, Set<String> partitions) {
    return names.stream()
        .filter(name -> !partitions.contains(Range.of(name).partition()))
        .collect(Collectors.toSet());
  }
}
