package dev.weft.initiator.watch;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.initiator.dispatch.AdmissionTicket;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.initiator.dispatch.TaskReports;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Secrets;
import dev.weft.sql.tree.Statement;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notes what becomes of one statement. Its own thread writes it, and any other may read it. Until
 * {@link #describe} has given it a text, it is in no list.
 */
public final class Trace implements QueryWatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Trace.class);
  private static final int LONGEST_SQL = 8_000;
  private static final int LONGEST_ERROR = 1_000;
  private static final int LONGEST_ID = 256;

  /**
   * The least and the most time between two samples of a statement. Between them, it is a quarter
   * of the statement's age.
   */
  private static final long LEAST_SAMPLING_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

  private static final long MOST_SAMPLING_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final QueryLog log;
  private final String id;
  private final long startMillis = System.currentTimeMillis();
  private final long startNanos = System.nanoTime();
  private final AtomicBoolean listed = new AtomicBoolean();
  private volatile String sql = "";
  private volatile String user = "";
  private volatile String database = "";
  private volatile Settings settings = Settings.DEFAULTS;
  private volatile boolean onClickHouse;
  private volatile String fallback = "";
  private volatile boolean relayed;
  private volatile boolean waitsForEngine;
  private volatile @Nullable AdmissionTicket ticket;
  private volatile @Nullable TaskReports query;

  private volatile @Nullable Supplier<ReadCounts> engineSampler;

  /** What it has read on ClickHouse's own engine; null if that is not known. */
  private final AtomicReference<@Nullable ReadCounts> engineRead = new AtomicReference<>();

  /** Set when it ends, and done once the nodes have told what they did. */
  private volatile @Nullable CompletableFuture<QueryProfile> last;

  private volatile long nextSampleNanos = LEAST_SAMPLING_NANOS;
  private volatile String destruction = "";
  private volatile int percent = -1;
  private volatile long writtenRows = -1;
  private volatile @Nullable Throwable failure;

  Trace(QueryLog log, String id) {
    this.log = log;
    this.id = Excerpt.of(id, LONGEST_ID);
  }

  public void describe(String text, SessionState state) {
    sql = Excerpt.of(text, LONGEST_SQL);
    user = state.user();
    database = state.database();
    listed.set(true);
    log.add(this);
  }

  /** For a statement that is only prepared. */
  public void withdraw() {
    listed.set(false);
    log.remove(this);
  }

  public void submitted(Settings chosen, boolean forClickHouse) {
    settings = chosen;
    onClickHouse = forClickHouse;
  }

  public void parsed(Statement statement) {
    destruction = Destruction.of(statement, database);
  }

  public void fellBack(String reason) {
    fallback = reason;
  }

  public void waitsForEngine(boolean waiting) {
    waitsForEngine = waiting;
  }

  public void relayed() {
    relayed = true;
  }

  @Override
  public void queued(AdmissionTicket place) {
    ticket = place;
  }

  @Override
  public void dispatched(TaskReports attempt) {
    query = attempt;
  }

  /**
   * @param sampler asks ClickHouse's own engine what the statement has read so far
   */
  public void sampleEngineBy(Supplier<ReadCounts> sampler) {
    engineSampler = sampler;
  }

  /** Takes what the statement has read on ClickHouse's own engine, so far or in all. */
  public void engineRead(ReadCounts counts) {
    engineRead.updateAndGet(known -> known == null ? counts : known.max(counts));
  }

  @Override
  public void advanced(int done) {
    percent = done;
  }

  public void wrote(long rows) {
    writtenRows = rows;
  }

  public void failed(Throwable reason) {
    failure = reason;
  }

  /**
   * What it has read from tables, as far as this node has heard. That is all of it once its last
   * row was taken.
   */
  public Optional<ReadCounts> read() {
    TaskReports attempt = query;
    return attempt == null
        ? Optional.ofNullable(engineRead.get())
        : Optional.of(
            attempt.known().stream()
                .map(QueryReply.TaskReport::read)
                .reduce(ReadCounts.NONE, ReadCounts::plus));
  }

  /** Asks the nodes or the engine that run it how far it is. It blocks. */
  public void refresh() {
    TaskReports attempt = query;
    Supplier<ReadCounts> sampler = engineSampler;
    if (attempt != null) {
      attempt.refresh().join();
    }
    if (sampler != null) {
      engineRead(sampler.get());
    }
  }

  /** The beginning of its text, up to where a password may follow. */
  public String sql() {
    return Secrets.hide(sql);
  }

  /** It does not block, and only the first call counts. */
  public void end() {
    if (!listed.getAndSet(false)) {
      return;
    }
    long nanos = System.nanoTime() - startNanos;
    WeftException reason = reason();
    TaskReports attempt = query;
    CompletableFuture<QueryProfile> profile =
        attempt == null || attempt.areComplete()
            ? CompletableFuture.completedFuture(profile(outcome(reason), nanos))
            : attempt
                .collectRemains()
                .thenApplyAsync(_ -> profile(outcome(reason), nanos), Pools.CLIENTS);
    last = profile;
    var _ = profile.thenAccept(whole -> log.replace(this, whole));
    logEnd(TimeUnit.NANOSECONDS.toMillis(nanos), reason);
  }

  private void logEnd(long millis, @Nullable WeftException reason) {
    if (reason == null
        && destruction.isEmpty()
        && millis < settings.get(Settings.LOG_MILLISECONDS)) {
      return;
    }
    String outcome =
        destruction.isEmpty() ? "" : (relayed ? ", and passed on " : ", and ran ") + destruction;
    if (reason != null) {
      // An error may quote the statement, also the part that was cut off, and so a password.
      boolean hidden = Secrets.mayBeIn(sql) || sql.length() >= LONGEST_SQL - 1;
      outcome =
          " with "
              + reason.clickHouseName()
              + (hidden
                  ? ""
                  : ": "
                      + CharMatcher.javaIsoControl()
                          .collapseFrom(Excerpt.of(reason.getMessage(), LONGEST_ERROR), ' '));
    }
    LOG.info(
        "Query {} by {} ended after {} ms{}",
        SqlText.string(id),
        SqlText.string(user),
        millis,
        outcome);
  }

  boolean hasEnded() {
    return last != null;
  }

  /** Whether it is time to {@link #refresh} it. If so, the next time is set. */
  boolean claimSample() {
    long age = System.nanoTime() - startNanos;
    if (age < nextSampleNanos || hasEnded()) {
      return false;
    }
    nextSampleNanos = age + Math.clamp(age / 4, LEAST_SAMPLING_NANOS, MOST_SAMPLING_NANOS);
    return true;
  }

  String id() {
    return id;
  }

  String user() {
    return user;
  }

  boolean isQueued() {
    AdmissionTicket place = ticket;
    return waitsForEngine || (place != null && !place.admitted().isDone());
  }

  /** It asks the nodes that run it. */
  QueryProfile soFar() {
    if (!hasEnded()) {
      refresh();
    }
    CompletableFuture<QueryProfile> whole = last;
    return whole != null
        ? whole.join()
        : profile(
            isQueued() ? QueryProfile.State.QUEUED : QueryProfile.State.RUNNING,
            System.nanoTime() - startNanos);
  }

  private QueryProfile.State outcome(@Nullable WeftException reason) {
    if (reason == null) {
      return relayed ? QueryProfile.State.RELAYED : QueryProfile.State.FINISHED;
    }
    return reason.code() == ErrorCode.QUERY_WAS_CANCELLED
        ? QueryProfile.State.CANCELLED
        : QueryProfile.State.FAILED;
  }

  /** The protocol logs a bug, as it tells the client. */
  private @Nullable WeftException reason() {
    return switch (failure) {
      case null -> null;
      case WeftException known -> known;
      case IOException _ ->
          new WeftException(ErrorCode.INCORRECT_DATA, "The request cannot be read");
      case OutOfMemoryError error -> WeftException.from(error);
      default -> new WeftException(ErrorCode.LOGICAL_ERROR, "Internal error in Weft");
    };
  }

  private QueryProfile profile(QueryProfile.State state, long nanos) {
    TaskReports attempt = query;
    // Its plan and its error may repeat what is hidden.
    boolean secret = Secrets.mayBeIn(sql);
    List<QueryProfile.Stage> stages =
        attempt == null
            ? List.of()
            : StageProfiles.of(attempt.run(), attempt.known(), log.catalog(), secret);
    WeftException reason = reason();
    AdmissionTicket place = ticket;
    return new QueryProfile(
        id,
        log.node(),
        user,
        database,
        sql(),
        onClickHouse,
        secret && !fallback.isEmpty() ? "[HIDDEN]" : Excerpt.of(fallback, LONGEST_ERROR),
        place == null ? "" : place.groupName(),
        Map.copyOf(
            Maps.filterKeys(settings.changed(), name -> Settings.declared(name).isPresent())),
        state,
        state == QueryProfile.State.FINISHED && percent >= 0 ? 100 : percent,
        startMillis,
        nanos,
        StageProfiles.totals(
            stages,
            engineRead.get(),
            writtenRows,
            reason == null ? -1 : EngineErrors.neededMemory(reason)),
        reason == null ? 0 : reason.clickHouseNumber(),
        reason == null
            ? ""
            : secret ? reason.clickHouseName() : Excerpt.of(reason.getMessage(), LONGEST_ERROR),
        stages);
  }
}
