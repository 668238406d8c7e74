package dev.weft.storage.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.storage.parts.CommitOrder;
import dev.weft.storage.simulation.Schedules;
import dev.weft.storage.simulation.SimulatedEngine;
import dev.weft.storage.simulation.Simulation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;

/**
 * Under every schedule tried, a query sees exactly the inserts that committed up to its time, no
 * task waits forever, and no copy of a table is left.
 */
class TimelineInterleavingTest {
  private enum Fate {
    COMMITS,
    COMMITS_LAZILY,
    ABORTS,
    FAILS_ONCE
  }

  @Test
  void oneInsertAndOneQuery() {
    int schedules =
        Schedules.enumerate(
            Integer.MAX_VALUE,
            simulation -> {
              Node node = new Node(simulation, 2);
              node.insert("a", 1, 0, Fate.COMMITS);
              node.query(Set.of(1L), 0);
              node.check();
            });
    assertThat(schedules).isGreaterThan(100);
  }

  @Test
  void twoInsertsThatMayCommitOutOfOrderAndOneQuery() {
    int schedules =
        Schedules.enumerate(
            3,
            simulation -> {
              Node node = new Node(simulation, 1);
              node.insert("a", 1, 10, Fate.COMMITS);
              node.insert("b", 1, 0, Fate.COMMITS);
              node.query(Set.of(1L), 0);
              node.check();
            });
    assertThat(schedules).isGreaterThan(100);
  }

  @Test
  void smallInsertsWaitForAQueryAndAreThenPublishedTogether() {
    Schedules.enumerate(
        3,
        simulation -> {
          Node node = new Node(simulation, 1);
          node.insert("a", 1, 10, Fate.COMMITS_LAZILY);
          node.insert("b", 1, 0, Fate.COMMITS_LAZILY);
          node.statements.forEach(simulation::join);
          assertThat(node.batches).isEmpty();
          node.query(Set.of(1L), 0);
          node.check();
          assertThat(node.batches)
              .singleElement()
              .asInstanceOf(InstanceOfAssertFactories.LIST)
              .hasSize(2);
        });
  }

  @Test
  void anInsertInDoubtDelaysNoOtherTable() {
    Schedules.enumerate(
        3,
        simulation -> {
          Node node = new Node(simulation, 1);
          node.timeline.prepare("in doubt", 2);
          node.insert("a", 1, 0, Fate.COMMITS);
          node.query(Set.of(1L), 0);
          node.check();
        });
  }

  @Test
  void aBucketThatHasMovedAwayIsDroppedWhileItsTableIsCopied() {
    Schedules.enumerate(
        5,
        simulation -> {
          Node node = new Node(simulation, 1);
          node.insert("a", 1, 10, Fate.COMMITS);
          node.query(Set.of(1L), 0);
          node.dropStrayBucket(1);
          node.check();
        });
  }

  @Test
  void manyInsertsQueriesAndBackupsWithSkewedClocksAndFailures() {
    Schedules.sample(
        1000,
        (simulation, random) -> {
          Node node = new Node(simulation, 2);
          for (int index = 0; index < 4; index++) {
            node.insert(
                "i" + index,
                1 + random.nextInt(2),
                random.nextInt(5),
                random.nextBoolean() ? Fate.COMMITS_LAZILY : Fate.values()[random.nextInt(4)]);
            node.query(
                List.of(Set.of(1L), Set.of(2L), Set.of(1L, 2L)).get(random.nextInt(3)),
                random.nextInt(-5, 6));
          }
          node.backUp(1);
          node.check();
        });
  }

  /** Tables 1 and 2, and the statements that run on them. An insert puts its id in every bucket. */
  private static final class Node {
    private record Commit(String id, long tableId, long time) {}

    private record Read(long tableId, long time, List<String> rows) {}

    private final Simulation simulation;
    private final SimulatedEngine engine;
    private final Timeline timeline;
    private final List<Integer> buckets;
    private final List<CompletableFuture<?>> statements = new ArrayList<>();
    private final List<Commit> commits = new ArrayList<>();
    private final List<Read> reads = new ArrayList<>();
    private final List<List<CommitOrder>> batches = new ArrayList<>();
    private final Set<Long> failedTables = new HashSet<>();

    Node(Simulation simulation, int bucketCount) {
      this.simulation = simulation;
      engine = SimulatedEngine.modelled(simulation);
      timeline = SimulatedTimeline.of(engine, simulation);
      buckets = IntStream.range(0, bucketCount).boxed().toList();
      for (long tableId : List.of(1L, 2L)) {
        buckets.forEach(
            bucket ->
                engine.runAtOnce(
                    "CREATE TABLE "
                        + BucketTables.qualifiedName(tableId, bucket)
                        + " "
                        + SimulatedEngine.DEFINITION));
      }
    }

    /**
     * @param skew by how much another node's clock makes its time later than this node proposed
     */
    void insert(String id, long tableId, int skew, Fate fate) {
      statements.add(
          simulation.spawn(
              "insert " + id,
              () -> {
                long time = timeline.prepare(id, tableId) + skew;
                simulation.pause(fate + " at " + time);
                if (fate == Fate.ABORTS) {
                  timeline.abort(id);
                  return;
                }
                commits.add(new Commit(id, tableId, time));
                if (fate == Fate.COMMITS_LAZILY) {
                  timeline.commitLazily(
                      tableId,
                      new CommitOrder(time, id),
                      batch -> {
                        batches.add(batch);
                        batch.forEach(
                            commit ->
                                buckets.forEach(
                                    bucket ->
                                        engine.run(
                                            "INSERT INTO %s VALUES ('%s')"
                                                .formatted(
                                                    BucketTables.qualifiedName(tableId, bucket),
                                                    commit.insert()))));
                      });
                  return;
                }
                Deque<Integer> left = new ArrayDeque<>(buckets);
                AtomicBoolean failing = new AtomicBoolean(fate == Fate.FAILS_ONCE);
                Runnable publish =
                    () -> {
                      while (!left.isEmpty()) {
                        engine.run(
                            "INSERT INTO %s VALUES ('%s')"
                                .formatted(BucketTables.qualifiedName(tableId, left.remove()), id));
                        if (failing.getAndSet(false)) {
                          failedTables.add(tableId);
                          throw new WeftException(ErrorCode.ENGINE_ERROR, "The disk is full");
                        }
                      }
                    };
                while (!simulation.join(
                    timeline
                        .commit(id, tableId, time, publish)
                        .handle((_, failure) -> failure == null))) {
                  assertThat(failedTables).contains(tableId);
                }
                assertThat(left).isEmpty();
              }));
    }

    /**
     * @param skew by how much its initiator's clock is ahead
     */
    void query(Set<Long> tableIds, int skew) {
      reading(
          "query",
          tableIds,
          skew,
          reader -> {
            for (long tableId : new TreeSet<>(tableIds)) {
              reader.opening(Set.of(tableId), () -> scan(reader, tableId));
              reader.keepOnly(Sets.filter(tableIds, later -> later > tableId));
            }
          });
    }

    /** Adds a bucket that no query reads, and drops it at some point after a copy has begun. */
    void dropStrayBucket(long tableId) {
      String stray = BucketTables.qualifiedName(tableId, buckets.size());
      engine.runAtOnce("CREATE TABLE " + stray + " " + SimulatedEngine.DEFINITION);
      var _ =
          simulation.spawn(
              "sweep",
              () -> {
                simulation.await(
                    () ->
                        !engine.tables(BucketTables.STAGING).isEmpty()
                            || statements.stream().allMatch(CompletableFuture::isDone));
                engine.run("DROP TABLE IF EXISTS " + stray);
              });
    }

    void backUp(long tableId) {
      reading(
          "backup",
          Set.of(tableId),
          0,
          reader -> {
            reader.keep(tableId);
            scan(reader, tableId);
          });
    }

    private void reading(
        String name, Set<Long> tableIds, int skew, Consumer<Timeline.Reader> work) {
      statements.add(
          simulation.spawn(
              name,
              () -> {
                long time = timeline.now() + skew;
                simulation.pause("pins " + time);
                try (Timeline.Reader reader = timeline.read(time, tableIds)) {
                  assertThat(reader.time).isGreaterThanOrEqualTo(time);
                  if (simulation.join(reader.ready.handle((_, failure) -> failure == null))) {
                    work.accept(reader);
                  } else {
                    assertThat(failedTables).containsAnyElementsOf(tableIds);
                  }
                }
              }));
    }

    private boolean scan(Timeline.Reader reader, long tableId) {
      return reads.add(
          new Read(
              tableId,
              reader.time,
              engine.run("SELECT c FROM " + reader.source(tableId, buckets))));
    }

    /** Reads are judged at the end, so that an insert which commits too late for its time shows. */
    void check() {
      simulation.await(() -> statements.stream().allMatch(CompletableFuture::isDone));
      simulation.awaitIdle();
      for (Read read : reads) {
        assertThat(read.rows())
            .as("%s, of %s", read, commits)
            .isEqualTo(
                commits.stream()
                    .filter(
                        commit ->
                            commit.tableId() == read.tableId() && commit.time() <= read.time())
                    .flatMap(commit -> buckets.stream().map(_ -> commit.id()))
                    .sorted()
                    .toList());
      }
      assertThat(engine.tables(BucketTables.STAGING)).isEmpty();
    }
  }
}
