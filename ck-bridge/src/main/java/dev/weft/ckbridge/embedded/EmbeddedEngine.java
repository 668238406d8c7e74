package dev.weft.ckbridge.embedded;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.ReadSampler;
import dev.weft.plan.message.ReadCounts;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * ClickHouse inside this process, loaded from the library that {@code WEFT_ENGINE} names. A process
 * can have one open at a time. Its time zone is the {@link ServerZone}, it has one all-powerful
 * user, and it keeps the setting {@code log_comment} for itself.
 *
 * <p>A process may exit as usual once the engine is closed. One that may still be running queries
 * must end through {@link #exitProcess}.
 */
public final class EmbeddedEngine implements LocalEngine {
  /**
   * The settings that a table's definition may have needed. They are on, so that a node can make
   * any table that a master has accepted.
   */
  public static final List<String> LENIENCIES =
      List.of(
          "allow_suspicious_low_cardinality_types",
          "allow_suspicious_fixed_string_types",
          "allow_suspicious_variant_types",
          "allow_suspicious_codecs",
          "allow_suspicious_ttl_expressions",
          "allow_suspicious_primary_key");

  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedEngine.class);
  private static final Pattern FORMAT_NAME = Pattern.compile("\\w+");
  private static final AtomicBoolean IN_USE = new AtomicBoolean();

  /** A KILL that overtakes its query finds nothing, so it is repeated while the call runs. */
  private static final Duration KILL_INTERVAL = Duration.ofMillis(25);

  private final ConnectionPool pool;

  /** Runs the KILLs, and keeps the engine up while no other connection is open. */
  private final Connection control;

  private final Set<ConnectionLease> leases = ConcurrentHashMap.newKeySet();
  private final Set<PipeFeed> unclaimedFeeds = ConcurrentHashMap.newKeySet();
  private final TaskGroup killer = TaskGroup.serial(Pools.BLOCKING);
  private final ReadWriteLock closing = new ReentrantReadWriteLock();
  private final ReadSampler sampler = new ReadSampler(this::readByCalls);
  private final CollationFunctions collations = new CollationFunctions(this::define);
  private boolean closed;

  private EmbeddedEngine(ConnectionPool pool) {
    this.pool = pool;
    control = pool.take(EngineCall.internal());
  }

  public static EmbeddedEngine open(Path folder, long memoryBytes, int threads) {
    return open(folder, new EngineSetup(memoryBytes, threads, null, null, null));
  }

  /** Opens or creates a data folder. */
  public static EmbeddedEngine open(Path folder, EngineSetup setup) {
    return open(folder, setup, false);
  }

  /** Opens a folder on a local disk to look at it: nothing is merged, and no part is removed. */
  public static EmbeddedEngine openStill(Path folder, EngineSetup setup) {
    return open(folder, setup, true);
  }

  private static EmbeddedEngine open(Path folder, EngineSetup setup, boolean still) {
    Chdb chdb = Chdb.load();
    if (!IN_USE.compareAndSet(false, true)) {
      throw new IllegalStateException("This process already has an open embedded engine");
    }
    try {
      Path root = Files.createDirectories(folder).toRealPath();
      Path configuration = root.resolve("engine.xml");
      Files.writeString(configuration, setup.xml(still));
      List<String> options =
          Stream.concat(
                  Stream.of(
                      "--path=" + root,
                      "--config-file=" + configuration,
                      "--max_threads=" + setup.threads(),
                      "--enable_filesystem_cache_on_write_operations=1",
                      "--use_cache_for_count_from_files=0"),
                  LENIENCIES.stream().map(name -> "--" + name + "=1"))
              .toList();
      return new EmbeddedEngine(new ConnectionPool(chdb, options, setup.memoryBytes()));
    } catch (IOException | WeftException failure) {
      IN_USE.set(false);
      throw new WeftException(
          ErrorCode.ENGINE_ERROR, "Cannot use " + folder + ": " + failure.getMessage(), failure);
    }
  }

  /**
   * Ends the process at once; call it last in a shutdown hook. {@code System.exit} and {@code
   * Runtime.halt} run the library's static destructors, which can crash under a running query.
   * Stored data is as safe as it is under {@code kill -9}.
   */
  public static void exitProcess(int status) {
    System.out.flush();
    System.err.flush();
    Libc.exit(status);
  }

  /**
   * Replaces the database {@code default}, which reads any file whose path is given as a table's
   * name, with one that is empty at each start. Call it before any other call.
   */
  public void closeDefaultToFiles() {
    control.execute("USE system");
    control.execute("DETACH DATABASE default");
    try {
      control.execute("ATTACH DATABASE default");
    } catch (WeftException _) {
      // This is the folder's first start.
      control.execute("CREATE DATABASE default ENGINE = Memory");
    }
  }

  /** The calls, streams, inserts and feeds that are open, for tests of leaks. */
  public int openStreams() {
    return leases.size() + unclaimedFeeds.size();
  }

  @Override
  public void execute(EngineCall call, String sql) {
    // The statement may be SET or USE, so its connection is not reused.
    try (ConnectionLease lease = start(call, sql, Function.identity())) {
      lease.run(() -> lease.connection().execute(lease.resolve(sql)));
    }
  }

  @Override
  public BlockStream stream(EngineCall call, String sql) {
    return start(call, sql, lease -> new EmbeddedStream(lease, sql));
  }

  @Override
  public EncodedBlocks blocks(EngineCall call, String sql) {
    return start(call, sql, lease -> new EmbeddedStream(lease, sql));
  }

  @Override
  public ReadCounts readSoFar(String queryId) {
    return sampler.of(queryId);
  }

  private Map<String, ReadCounts> readByCalls() {
    List<ConnectionLease> before = List.copyOf(leases);
    Map<String, ReadCounts> byTag = new HashMap<>();
    for (List<Value> row :
        rows(
            EngineCall.internal(),
            "SELECT " + Connection.TAG + ", read_rows, read_bytes FROM system.processes")) {
      byTag.merge(row.getFirst().toString(), ReadSampler.counts(row), ReadCounts::max);
    }
    // The connection of a call that has ended meanwhile may be running another.
    return before.stream()
        .filter(leases::contains)
        .collect(
            Collectors.toMap(
                ConnectionLease::queryId,
                lease -> byTag.getOrDefault(lease.connection().tag(), ReadCounts.NONE),
                ReadCounts::plus));
  }

  @Override
  public InsertStream insert(EngineCall call, String head, String format) {
    return start(call, head, lease -> new EmbeddedInsert(lease, head, checked(format)));
  }

  @Override
  public Feed feed(String format, String structure) {
    PipeFeed feed = new PipeFeed(format, structure, unclaimedFeeds);
    unclaimedFeeds.add(feed);
    return feed;
  }

  /** The engine's streams start the format anew for each block, so this goes through a pipe. */
  @Override
  public ReadCounts format(EngineCall call, String sql, String format, OutputStream output) {
    String name = checked(format);
    try (ConnectionLease lease = start(call, sql, Function.identity())) {
      Libc.Pipe pipe = Libc.pipe();
      String statement =
          "%s\nINTO OUTFILE '%s' APPEND FORMAT %s"
              .formatted(lease.resolve(sql), Libc.path(pipe.writing()), name);
      CompletableFuture<ReadCounts> query = new CompletableFuture<>();
      try (InputStream result = openReadingEnd(pipe)) {
        Pools.BLOCKING.schedule(Duration.ZERO, () -> runInto(pipe, lease, statement, query));
        result.transferTo(output);
        ReadCounts read = query.join();
        lease.markReusable();
        return read;
      } catch (IOException failure) {
        throw new WeftException(
            ErrorCode.NETWORK_ERROR, "Cannot write the result: " + failure.getMessage(), failure);
      } catch (CompletionException failure) {
        throw WeftException.from(failure);
      } finally {
        if (!query.isDone()) {
          cancel(lease);
        }
      }
    }
  }

  private static InputStream openReadingEnd(Libc.Pipe pipe) throws IOException {
    try {
      return new FileInputStream(Libc.path(pipe.reading()).toFile());
    } catch (IOException failure) {
      Libc.close(pipe.writing());
      throw failure;
    } finally {
      Libc.close(pipe.reading());
    }
  }

  private static void runInto(
      Libc.Pipe pipe,
      ConnectionLease lease,
      String statement,
      CompletableFuture<ReadCounts> outcome) {
    try {
      AtomicReference<ReadCounts> read = new AtomicReference<>();
      lease.run(() -> read.set(lease.connection().execute(statement)));
      outcome.complete(read.get());
    } catch (RuntimeException | Error failure) {
      outcome.completeExceptionally(failure);
    } finally {
      Libc.close(pipe.writing());
    }
  }

  private static String checked(String format) {
    if (!FORMAT_NAME.matcher(format).matches()) {
      throw new WeftException(ErrorCode.UNKNOWN_FORMAT, "Unknown format " + SqlText.string(format));
    }
    return format;
  }

  /** Returns at once: the calls fail soon after. */
  @Override
  public void cancel(String queryId) {
    leases.stream().filter(lease -> lease.queryId().equals(queryId)).forEach(this::cancel);
  }

  private void cancel(ConnectionLease lease) {
    if (lease.cancel()) {
      killer.schedule(Duration.ZERO, () -> kill(lease));
    }
  }

  private void kill(ConnectionLease lease) {
    try {
      control.execute(lease.connection().killStatement());
    } catch (WeftException failure) {
      LOG.warn("Cannot kill a statement of query {}: {}", lease.queryId(), failure.getMessage());
    }
    if (lease.busy()) {
      killWhileBusy(lease);
    }
  }

  private void killWhileBusy(ConnectionLease lease) {
    Runnable check =
        () -> {
          if (lease.busy()) {
            kill(lease);
          }
        };
    killer.schedule(KILL_INTERVAL, check);
  }

  /** Leases a connection with the call's settings and tables, and frees it if opening fails. */
  private <T> T start(EngineCall call, String sql, Function<ConnectionLease, T> opening) {
    collations.prepare(sql);
    ConnectionLease lease = lease(call, sql);
    try {
      call.tables().forEach(table -> EmbeddedInsert.load(lease, table));
      return opening.apply(lease);
    } catch (RuntimeException | Error failure) {
      lease.close();
      throw failure;
    }
  }

  private void define(String sql) {
    try (ConnectionLease lease = lease(EngineCall.internal(), "")) {
      lease.run(() -> lease.connection().execute(sql));
    }
  }

  private ConnectionLease lease(EngineCall call, String sql) {
    closing.readLock().lock();
    try {
      if (closed) {
        throw new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The engine is shutting down");
      }
      Connection connection = pool.take(call);
      List<PipeFeed> feeds = new ArrayList<>();
      for (PipeFeed feed : List.copyOf(unclaimedFeeds)) {
        if (sql.contains(feed.table()) && unclaimedFeeds.remove(feed)) {
          feeds.add(feed);
        }
      }
      ConnectionLease lease =
          new ConnectionLease(call, connection, pool, feeds, this::killWhileBusy, leases::remove);
      leases.add(lease);
      return lease;
    } finally {
      closing.readLock().unlock();
    }
  }

  /** Cancels whatever is running, and waits for it. */
  @Override
  public void close() {
    closing.writeLock().lock();
    try {
      if (closed) {
        return;
      }
      closed = true;
    } finally {
      closing.writeLock().unlock();
    }
    leases.forEach(this::cancel);
    leases.forEach(ConnectionLease::close);
    unclaimedFeeds.forEach(PipeFeed::close);
    killer.shutdown();
    killer.awaitTermination();
    pool.close();
    control.close();
    IN_USE.set(false);
  }
}
