package dev.weft.initiator.keys;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.codec.NativeBlock;
import dev.weft.catalog.Table;
import dev.weft.sql.tree.OnDuplicate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.function.ToLongBiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides, row by row as MySQL does, what becomes of some new rows and of the stored rows whose
 * keys they repeat. It writes nothing.
 */
final class Resolution {
  /** One key of one row. */
  private record Key(NativeBlock keys, int row, long hash) {
    @Override
    public boolean equals(@Nullable Object other) {
      if (!(other instanceof Key that) || hash != that.hash) {
        return false;
      }
      for (int column = 0; column < keys.fields().size(); column++) {
        if (KeyColumns.differ(keys, row, that.keys, that.row, column)) {
          return false;
        }
      }
      return true;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(hash);
    }
  }

  /** Some rows with their keys. */
  private final class Source {
    final NativeBlock rows;
    final List<NativeBlock> values;
    final List<long[]> hashes;
    final List<BitSet> whole;

    /** The keys for which the table was searched for all of these rows. */
    final BitSet sought = new BitSet();

    Source(NativeBlock rows) {
      this.rows = rows;
      values = keys.stream().map(key -> key.of(rows)).toList();
      hashes = values.stream().map(KeyColumns::hashes).toList();
      whole = values.stream().map(KeyColumns::whole).toList();
    }
  }

  private record Place(Source source, int row) {
    /** Null if it has a NULL, and so equals no other. */
    @Nullable Key key(int key) {
      return source.whole.get(key).get(row)
          ? new Key(source.values.get(key), row, source.hashes.get(key)[row])
          : null;
    }
  }

  /** A row of the table. */
  private static final class Row {
    /** As it is stored; null for a new one. */
    final @Nullable Place stored;

    Place now;
    boolean replaced;
    int updates;

    Row(@Nullable Place stored, Place now) {
      this.stored = stored;
      this.now = now;
    }

    boolean isAsStored() {
      return !replaced && now.equals(stored);
    }
  }

  /**
   * @param given the new row that repeats one of its keys
   */
  private record Update(Row row, Place given) {}

  private final Table table;
  private final List<KeyColumns> keys;
  private final DuplicateRules rules;
  private final StoredRows stored;
  private final Source given;
  private final ToLongBiFunction<Block, Integer> id;
  private boolean oneByOne;
  private final List<Row> rows = new ArrayList<>();
  private final List<Map<Key, Row>> holders = new ArrayList<>();

  /** The stored rows that it has met, each by its first key that has no NULL. */
  private final List<Set<Key>> met = new ArrayList<>();

  /**
   * A row's first update is in the first round, and so on. Each round is one call of the engine.
   */
  private final List<List<Update>> rounds = new ArrayList<>();

  private final BitSet inserted = new BitSet();
  private final BitSet unchanged = new BitSet();

  /** For each new row, how many rows MySQL would count. */
  private final int[] affected;

  private final BitSet updating = new BitSet();

  /** For each new row that made an update, the id that this left in the table. */
  private final long[] updatedIds;

  /**
   * For each new row whose update was in the first round, the row before and after it. That spares
   * computing it again one by one.
   */
  private final @Nullable Place[] firstBefore;

  private final @Nullable Place[] firstAfter;

  private boolean changedKey;

  private Resolution(
      Table table,
      List<KeyColumns> keys,
      DuplicateRules rules,
      StoredRows stored,
      NativeBlock given,
      ToLongBiFunction<Block, Integer> id) {
    this.table = table;
    this.keys = keys;
    this.rules = rules;
    this.stored = stored;
    this.id = id;
    this.given = new Source(given);
    affected = new int[given.block().rows()];
    updatedIds = new long[affected.length];
    firstBefore = new Place[affected.length];
    firstAfter = new Place[affected.length];
  }

  /**
   * Throws for the first row that repeats a key, unless the rules allow that.
   *
   * @param found the stored rows that have any of the new rows' keys. They have all columns if the
   *     rules overwrite, and else those of the keys
   * @param id gives the AUTO_INCREMENT column's value in a row of a block
   */
  static Resolution of(
      Table table,
      List<KeyColumns> keys,
      DuplicateRules rules,
      StoredRows stored,
      NativeBlock given,
      List<NativeBlock> found,
      ToLongBiFunction<Block, Integer> id) {
    Resolution resolution = new Resolution(table, keys, rules, stored, given, id);
    List<Source> sources = found.stream().map(rows -> resolution.new Source(rows)).toList();
    resolution.run(sources);
    if (resolution.changedKey) {
      // Which row a later one meets then depends on the values of earlier updates.
      resolution.oneByOne = true;
      resolution.run(sources);
    }
    return resolution;
  }

  private void run(List<Source> found) {
    Stream.of(rows, holders, met, rounds).forEach(List::clear);
    Stream.of(inserted, unchanged, updating).forEach(BitSet::clear);
    Arrays.fill(affected, 0);
    keys.forEach(
        _ -> {
          holders.add(new HashMap<>());
          met.add(new HashSet<>());
        });
    found.forEach(this::meet);
    for (int row = 0; row < affected.length; row++) {
      offer(new Place(given, row));
    }
    for (int round = 0; round < rounds.size() && !changedKey; round++) {
      update(rounds.get(round));
    }
  }

  private void meet(Source source) {
    for (int row = 0; row < source.rows.block().rows(); row++) {
      Place place = new Place(source, row);
      int key = firstKey(place);
      if (met.get(key).add(requireNonNull(place.key(key)))) {
        add(new Row(place, place));
      }
    }
  }

  private int firstKey(Place place) {
    int key = 0;
    while (place.key(key) == null) {
      key++;
    }
    return key;
  }

  private void offer(Place place) {
    for (int key = 0; key < keys.size(); key++) {
      Row holder = holders.get(key).get(place.key(key));
      if (holder == null) {
        continue;
      }
      if (rules.update() != null) {
        schedule(new Update(holder, place));
        return;
      }
      if (rules.mode() != OnDuplicate.Mode.REPLACE) {
        refuse(key, place);
        return;
      }
      // MySQL updates the last row in the way, and does not count that if it changes nothing.
      affected[place.row] += key == keys.size() - 1 && !differ(holder.now, place) ? 0 : 1;
      release(holder);
      holder.replaced = true;
    }
    add(new Row(null, place));
    inserted.set(place.row);
    affected[place.row]++;
  }

  private void refuse(int key, Place place) {
    if (rules.mode() != OnDuplicate.Mode.IGNORE) {
      throw keys.get(key).repeated(table, place.source.rows, place.row);
    }
  }

  private void add(Row row) {
    rows.add(row);
    hold(row);
  }

  private void hold(Row row) {
    for (int index = 0; index < keys.size(); index++) {
      Key key = row.now.key(index);
      if (key != null) {
        holders.get(index).put(key, row);
      }
    }
  }

  private void release(Row row) {
    for (int key = 0; key < keys.size(); key++) {
      holders.get(key).remove(row.now.key(key));
    }
  }

  private void schedule(Update update) {
    if (oneByOne) {
      update(List.of(update));
      return;
    }
    if (update.row.updates == rounds.size()) {
      rounds.add(new ArrayList<>());
    }
    rounds.get(update.row.updates++).add(update);
  }

  private void update(List<Update> round) {
    List<Place> before = round.stream().map(each -> each.row.now).toList();
    List<Place> after = compute(before, round.stream().map(Update::given).toList());
    for (int index = 0; index < round.size(); index++) {
      Row row = round.get(index).row;
      Place place = after.get(index);
      int cause = round.get(index).given.row;
      if (!differ(row.now, place)) {
        unchanged.set(cause);
      } else if (mayBecome(row, place)) {
        release(row);
        row.now = place;
        hold(row);
        affected[cause] = 2;
      } else {
        unchanged.set(cause);
        return;
      }
      updating.set(cause);
      updatedIds[cause] = id.applyAsLong(place.source.rows.block(), place.row);
    }
    if (rules.cascades().concernUpdates()) {
      rules.cascades().checkUpdate(gather(before), gather(after));
    }
  }

  private List<Place> compute(List<Place> before, List<Place> causes) {
    int first = causes.getFirst().row;
    if (oneByOne && before.getFirst().equals(firstBefore[first])) {
      return List.of(requireNonNull(firstAfter[first]));
    }
    Source source =
        new Source(
            new NativeBlock(
                given.rows.fields(),
                requireNonNull(rules.update())
                    .apply(gather(before).block(), gather(causes).block())));
    List<Place> after =
        IntStream.range(0, before.size()).mapToObj(row -> new Place(source, row)).toList();
    if (!oneByOne && first == rounds.getFirst().getFirst().given.row) {
      for (int row = 0; row < after.size(); row++) {
        firstBefore[causes.get(row).row] = before.get(row);
        firstAfter[causes.get(row).row] = after.get(row);
      }
    }
    return after;
  }

  /** False if an update changes a key, and is ignored or must be made one by one. */
  private boolean mayBecome(Row row, Place place) {
    for (int index = 0; index < keys.size(); index++) {
      Key key = place.key(index);
      if (!Objects.equals(key, row.now.key(index))) {
        changedKey = true;
        if (!oneByOne) {
          return false;
        }
        if (key != null) {
          if (!place.source.sought.get(index)) {
            place.source.sought.set(index);
            meet(
                new Source(
                    stored.find(
                        keys.get(index),
                        KeyColumns.take(key.keys, KeyColumns.whole(key.keys)),
                        given.rows.fields())));
          }
          if (holders.get(index).containsKey(key)) {
            refuse(index, place);
            return false;
          }
        }
      }
    }
    return true;
  }

  /** The rows at some places, in that order. */
  private NativeBlock gather(List<Place> places) {
    Map<Source, List<Integer>> bySource =
        IntStream.range(0, places.size())
            .boxed()
            .collect(Collectors.groupingBy(index -> places.get(index).source));
    List<Block> blocks = new ArrayList<>(List.of(given.rows.block().slice(0, 0)));
    int[] order = new int[places.size()];
    int position = 0;
    for (Map.Entry<Source, List<Integer>> share : bySource.entrySet()) {
      blocks.add(
          share
              .getKey()
              .rows
              .block()
              .take(
                  share.getValue().stream().mapToInt(index -> places.get(index).row).toArray(),
                  share.getValue().size()));
      for (int index : share.getValue()) {
        order[index] = position++;
      }
    }
    return new NativeBlock(
        given.rows.fields(), Block.concatenate(blocks).take(order, order.length));
  }

  private static boolean differ(Place one, Place other) {
    return IntStream.range(0, one.source.rows.fields().size())
        .anyMatch(
            column ->
                KeyColumns.differ(one.source.rows, one.row, other.source.rows, other.row, column));
  }

  /** The stored rows that must go, by the key that tells each from all others. */
  Map<KeyColumns, NativeBlock> outdated() {
    Map<Integer, List<Place>> byKey =
        rows.stream()
            .filter(row -> !row.isAsStored())
            .flatMap(row -> Stream.ofNullable(row.stored))
            .collect(Collectors.groupingBy(this::firstKey));
    return byKey.entrySet().stream()
        .collect(
            Collectors.toMap(each -> keys.get(each.getKey()), each -> gather(each.getValue())));
  }

  NativeBlock added() {
    return written(row -> row.stored == null);
  }

  /** The new versions of stored rows. */
  NativeBlock updated() {
    return written(row -> row.stored != null && !row.isAsStored());
  }

  private NativeBlock written(Predicate<Row> wanted) {
    return gather(
        rows.stream()
            .filter(row -> !row.replaced && wanted.test(row))
            .map(row -> row.now)
            .toList());
  }

  boolean changedKey() {
    return changedKey;
  }

  /**
   * What some of the new rows did.
   *
   * @param fresh the rows that were given a number
   */
  KeyedRows.Counts counts(int from, int to, BitSet fresh) {
    IntToLongFunction idOf =
        row ->
            row < from
                ? 0
                : updating.get(row) ? updatedIds[row] : id.applyAsLong(given.rows.block(), row);
    int lastUpdating = updating.previousSetBit(to - 1);
    return new KeyedRows.Counts(
        Arrays.stream(affected, from, to).asLongStream().sum(),
        unchanged.get(from, to).cardinality(),
        idOf.applyAsLong(
            IntStream.range(from, to)
                .filter(row -> fresh.get(row) && inserted.get(row))
                .findFirst()
                .orElse(-1)),
        idOf.applyAsLong(Math.max(lastUpdating, inserted.previousSetBit(to - 1))),
        idOf.applyAsLong(lastUpdating));
  }
}
