package dev.weft.worker.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.FetchedBlock;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.text.Scripts;
import dev.weft.storage.snapshot.Snapshot;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.scheduling.QueryThreads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Runs one query's statements on a node, each through the reader for its kind of table. */
public final class ScanStatements {
  /** Each statement has an id of its own, so that a LIMIT can cancel it alone. */
  private static final AtomicLong STARTED = new AtomicLong();

  private final LocalEngine engine;
  private final TableReaders readers;
  private final QueryRequest.Run run;

  private final Executor threads;
  private final QueryThreads.Share queryThreads;
  private final Snapshot snapshot;

  /** A table's id for each scan that may yet open a statement on it. */
  private final Multiset<Long> unopened = HashMultiset.create();

  private final AtomicReference<ReadCounts> read = new AtomicReference<>(ReadCounts.NONE);
  private final Map<String, String> settings = new HashMap<>();

  /** The settings of a {@link SqlTemplate.UserQuery}. */
  private final Map<String, String> asWritten;

  /**
   * Prepares a query's statements.
   *
   * @param threads runs a job that blocks, and fails the query if the job throws
   */
  public ScanStatements(
      LocalEngine engine,
      TableReaders readers,
      QueryRequest.Run run,
      Executor threads,
      QueryThreads.Share queryThreads,
      Snapshot snapshot) {
    this.engine = engine;
    this.readers = readers;
    this.run = run;

    this.threads = threads;
    Settings session = run.session().settings();
    settings.putAll(ScanTuning.settings(session.get(Settings.BLOCK_ROWS).intValue()));
    this.queryThreads = queryThreads;
    this.snapshot = snapshot;
    settings.putAll(session.ofClickHouse());
    if (session.get(Settings.MAX_MEMORY_USAGE) > 0) {
      settings.put(
          Settings.MAX_MEMORY_USAGE.name(), session.get(Settings.MAX_MEMORY_USAGE).toString());
    }
    asWritten = new HashMap<>(Map.of("max_query_size", Integer.toString(4 * Scripts.LONGEST_SQL)));
    asWritten.putAll(Maps.filterKeys(settings, session.changed()::containsKey));
    settings.keySet().removeAll(SqlTemplate.OF_WHOLE_QUERY);
    settings.putAll(SqlTemplate.PINNED_SETTINGS);
  }

  /** By the statements that have ended. */
  public ReadCounts read() {
    return requireNonNull(read.get());
  }

  /**
   * Call it for every scan before any starts. The result is to be run once the scan opens no more
   * statements.
   */
  Runnable expect(SqlTemplate template) {
    synchronized (unopened) {
      unopened.addAll(template.tableIds());
    }
    AtomicBoolean done = new AtomicBoolean();
    return () -> {
      // A recursion makes scans anew in each round.
      if (!template.tableIds().isEmpty()
          && !done.getAndSet(true)
          && run.plan().stages().stream()
              .flatMap(Stage::operators)
              .noneMatch(PlanNode.Recursion.class::isInstance)) {
        synchronized (unopened) {
          template.tableIds().forEach(unopened::remove);
          snapshot.keepOnly(Set.copyOf(unopened));
        }
      }
    };
  }

  void inBackground(Runnable job) {
    threads.execute(job);
  }

  LocalEngine.Feed feed(List<Field> fields) {
    return engine.feed("Native", ClickHouseForm.fields(fields));
  }

  /** The splits of each statement that a task needs to read all of its own. */
  List<List<Integer>> batches(SqlTemplate template, List<Integer> splits) {
    return template.parts().getFirst() instanceof SqlTemplate.EachSplit
        ? Lists.partition(splits, 1)
        : readers.of(template, engine).batches(splits);
  }

  /**
   * Runs a statement for a sink, waiting for room, until its rows end or are unwanted.
   *
   * @param taker puts a block into the sink, and sees that it is closed
   * @return the nanoseconds that it took, without those waits
   */
  long pump(
      SqlTemplate template,
      ScanCall.Bindings bindings,
      Map<String, String> moreSettings,
      Sink sink,
      Consumer<FetchedBlock> taker) {
    return pump(template, bindings, moreSettings, sink, taker, () -> {});
  }

  /** The same, and tells when the statement has chosen its parts. */
  long pump(
      SqlTemplate template,
      ScanCall.Bindings bindings,
      Map<String, String> moreSettings,
      Sink sink,
      Consumer<FetchedBlock> taker,
      Runnable onOpen) {
    if (sink.unwanted().isDone()) {
      return 0;
    }
    long start = System.nanoTime();
    String id = run.query() + "/" + STARTED.incrementAndGet();
    Map<String, String> all =
        new HashMap<>(
            template.parts().getFirst() instanceof SqlTemplate.UserQuery ? asWritten : settings);
    all.putAll(moreSettings);
    // Rows that are fed to a statement were counted when they were read.
    boolean reads = bindings.input().isEmpty();
    if (!reads) {
      all.putAll(SqlTemplate.ANY_TYPE);
      // A fed block may have a String column as LowCardinality.
      all.put("input_format_native_allow_types_conversion", "1");
      all.keySet().removeAll(ReadCounts.CAPS);
    }
    TableReader reader = readers.of(template, engine);
    CompletableFuture<?> cancelling = sink.unwanted().thenRun(() -> reader.cancel(id));
    try (ReadMeter.Statement metered = bindings.meter().begin(() -> reader.readSoFar(id, engine));
        BlockStream stream =
            metered.open(
                () ->
                    reader.open(
                        new ScanCall(
                            id,
                            template,
                            bindings,
                            run,
                            all,
                            queryThreads,
                            snapshot,
                            sink.unwanted())))) {
      onOpen.run();
      while (!sink.unwanted().isDone()) {
        CompletableFuture<?> room = sink.ready();
        if (!room.isDone()) {
          long paused = System.nanoTime();
          room.join();
          start += System.nanoTime() - paused;
          continue;
        }
        FetchedBlock block = metered.fetch(stream);
        if (block == null) {
          break;
        }
        taker.accept(block);
      }
      if (reads) {
        read.accumulateAndGet(stream.read(), ReadCounts::plus)
            .requireWithin(run.session().settings());
      }
    } catch (WeftException failure) {
      if (!sink.unwanted().isDone()) {
        throw reader.explain(failure, template);
      }
    } finally {
      cancelling.cancel(false);
    }
    return System.nanoTime() - start;
  }
}
