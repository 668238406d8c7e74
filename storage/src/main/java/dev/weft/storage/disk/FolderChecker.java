package dev.weft.storage.disk;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks a data folder against its ledgers before the node opens it for work, and puts each damaged
 * bucket in {@link Quarantine}. Its files stay as they were found, so putting the right ones back
 * repairs it at the next start.
 */
public final class FolderChecker {
  private static final Pattern BUCKET = Pattern.compile("t(\\d+)_(\\d+)");
  private static final Pattern STAGED = Pattern.compile("(?:v1|done)_\\p{XDigit}+_(\\d+)_\\d+");

  /** The prefix under which ClickHouse detaches a part that it cannot load. */
  private static final String BROKEN = "broken-on-start_";

  private final Engine engine;
  private final Quarantine quarantine;
  private final Ledgers ledgers;

  /** Actions to run once the engine is closed. */
  private final List<Runnable> afterwards = new ArrayList<>();

  private FolderChecker(Engine engine, Quarantine quarantine, Path dataFolder) {
    this.engine = engine;
    this.quarantine = quarantine;
    ledgers = new Ledgers(dataFolder, FolderIdentity.read(engine));
  }

  /**
   * Checks a folder.
   *
   * @param opening opens an engine on the folder that merges nothing and removes no part
   */
  public static void run(Path dataFolder, Path engineFolder, Supplier<? extends Engine> opening) {
    Quarantine quarantine = new Quarantine(engineFolder);
    if (!quarantine.hasDatabase(BucketTables.DATABASE)) {
      return;
    }
    FolderChecker checker;
    try (Engine engine = open(quarantine, opening)) {
      checker = new FolderChecker(engine, quarantine, dataFolder);
      checker.staging();
      checker.buckets();
    }
    checker.afterwards.forEach(Runnable::run);
  }

  /**
   * Opens the engine. If that fails it does not say for which table, so all are quarantined, to be
   * attached one by one.
   */
  private static Engine open(Quarantine quarantine, Supplier<? extends Engine> opening) {
    try {
      return opening.get();
    } catch (WeftException _) {
      quarantine.putAll();
      return opening.get();
    }
  }

  /** Checks the staging tables too, since a staged insert may have committed. */
  private void staging() {
    List<String> unopened = takeBack(BucketTables.STAGING);
    for (String name : Iterables.concat(unopened, broken(BucketTables.STAGING).keySet())) {
      Matcher staged = STAGED.matcher(name);
      if (staged.matches()) {
        ledgers.change(
            Long.parseLong(staged.group(1)),
            ledger -> ledger.withLoss("the files of an INSERT that was under way are damaged"));
      }
    }
    unopened.forEach(name -> quarantine.discard(BucketTables.STAGING, name));
  }

  private void buckets() {
    Set<String> names = new HashSet<>(takeBack(BucketTables.DATABASE));
    Set<String> opened =
        rows("SELECT name FROM system.tables WHERE database = "
                + SqlText.string(BucketTables.DATABASE))
            .map(List::getFirst)
            .collect(Collectors.toSet());
    names.addAll(opened);
    ledgers
        .all()
        .forEach(
            (id, ledger) ->
                ledger
                    .parts()
                    .keySet()
                    .forEach(bucket -> names.add(BucketTables.name(id, bucket))));

    SetMultimap<Long, Integer> buckets = HashMultimap.create();
    for (String name : names) {
      Matcher bucket = BUCKET.matcher(name);
      if (bucket.matches()) {
        buckets.put(Long.parseLong(bucket.group(1)), Integer.parseInt(bucket.group(2)));
      } else {
        quarantine.discard(BucketTables.DATABASE, name);
      }
    }

    SetMultimap<String, String> all = PartNames.active(engine, "1");
    SetMultimap<String, String> filled = PartNames.active(engine, "rows > 0");
    SetMultimap<String, Path> broken = broken(BucketTables.DATABASE);
    for (long id : buckets.keySet()) {
      ledgers.change(
          id,
          before -> {
            Ledger ledger = before;
            for (int bucket : buckets.get(id)) {
              String name = BucketTables.name(id, bucket);
              ledger =
                  opened.contains(name)
                      ? compare(
                          ledger, id, bucket, all.get(name), filled.get(name), broken.get(name))
                      : ledger.damaged(
                          bucket,
                          "bucket %d, ClickHouse's table %s, is missing or cannot be opened"
                              .formatted(bucket, name));
            }
            return ledger;
          });
    }
  }

  /**
   * Compares a bucket's parts with its ledger, and returns the ledger with the outcome.
   *
   * @param all the bucket's parts, with those that merges have left empty
   * @param filled those that have rows
   */
  private Ledger compare(
      Ledger ledger,
      long tableId,
      int bucket,
      Set<String> all,
      Set<String> filled,
      Set<Path> broken) {
    Set<String> listed = ledger.parts().get(bucket);
    // Format 1 has no ledger. Only a part that ClickHouse has detached shows a loss there.
    Set<String> wanted =
        listed == null
            ? Sets.union(
                filled, broken.stream().map(FolderChecker::partName).collect(Collectors.toSet()))
            : listed;
    List<String> missing = PartNames.missing(wanted, all);
    if (missing.isEmpty()) {
      return listed == null && !broken.isEmpty()
          ? ledger
              .with(bucket, filled)
              .withLoss("a part of bucket " + bucket + " was found broken at an earlier start")
          : ledger.with(bucket, filled);
    }

    String name = BucketTables.name(tableId, bucket);
    afterwards.add(() -> quarantine.put(BucketTables.DATABASE, name));
    broken.stream()
        .filter(folder -> !PartNames.missing(Set.of(partName(folder)), all).isEmpty())
        .forEach(folder -> afterwards.add(() -> undetach(folder)));
    return ledger
        .with(bucket, wanted)
        .damaged(
            bucket,
            "the part %s of bucket %d, ClickHouse's table %s, is missing or broken%s"
                .formatted(
                    missing.getFirst(),
                    bucket,
                    name,
                    missing.size() == 1 ? "" : ", and so are " + (missing.size() - 1) + " more"));
  }

  /** Tries to attach a database's quarantined tables, and returns those that stay in quarantine. */
  private List<String> takeBack(String database) {
    return quarantine.tables(database).stream()
        .filter(name -> !quarantine.takeBack(engine, database, name))
        .toList();
  }

  /** The folders of the parts that ClickHouse could not load, by their tables' names. */
  private SetMultimap<String, Path> broken(String database) {
    SetMultimap<String, Path> folders = HashMultimap.create();
    rows("SELECT table, path FROM system.detached_parts WHERE database = %s AND startsWith(name, %s)"
            .formatted(SqlText.string(database), SqlText.string(BROKEN)))
        .forEach(row -> folders.put(row.getFirst(), Path.of(row.getLast())));
    return folders;
  }

  private Stream<List<String>> rows(String sql) {
    return engine.rows(EngineCall.internal(), sql).stream()
        .map(row -> row.stream().map(Value::toString).toList());
  }

  private static String partName(Path detached) {
    return detached.getFileName().toString().substring(BROKEN.length());
  }

  private static void undetach(Path detached) {
    Path place = requireNonNull(detached.getParent()).resolveSibling(partName(detached));
    try {
      if (!Files.exists(place)) {
        Files.move(detached, place);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
