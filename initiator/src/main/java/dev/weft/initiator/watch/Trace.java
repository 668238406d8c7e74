package dev.weft.initiator.watch;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.initiator.dispatch.AdmissionTicket;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.initiator.dispatch.TaskReports;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Secrets;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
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

  /** Tasks that fail report nothing, so this is all that is known of them. */
  private volatile List<QueryReply.TaskReport> lastSeen = List.of();

  private volatile LongSupplier rowsRead = () -> -1;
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
    lastSeen = List.of();
    rowsRead = attempt::rowsScannedSoFar;
  }

  public void countRowsBy(LongSupplier counter) {
    rowsRead = counter;
  }

  public void wrote(long rows) {
    writtenRows = rows;
  }

  public void failed(Throwable reason) {
    failure = reason;
  }

  /** So far, or -1 if that is not known. It may ask other nodes. */
  public long rowsRead() {
    return rowsRead.getAsLong();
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
    TaskReports last = query;
    WeftException reason = reason();
    List<QueryReply.TaskReport> reports =
        last == null ? List.of() : Stream.concat(lastSeen.stream(), last.ended().stream()).toList();
    QueryProfile profile = profile(outcome(reason), last, reports, -1);
    log.replace(this, profile);
    long millis = TimeUnit.NANOSECONDS.toMillis(profile.nanos());
    if (reason != null || millis >= settings.get(Settings.LOG_MILLISECONDS)) {
      // An error's text may quote the statement, and so a password.
      LOG.info(
          "Query {} by {} ended after {} ms{}",
          SqlText.string(id),
          SqlText.string(user),
          millis,
          reason == null ? "" : " with " + reason.clickHouseName());
    }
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
    TaskReports current = query;
    List<QueryReply.TaskReport> reports = current == null ? List.of() : current.soFar();
    lastSeen = reports;
    return profile(
        isQueued() ? QueryProfile.State.QUEUED : QueryProfile.State.RUNNING,
        current,
        reports,
        current == null ? rowsRead() : -1);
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

  private QueryProfile profile(
      QueryProfile.State state,
      @Nullable TaskReports attempt,
      List<QueryReply.TaskReport> reports,
      long engineRows) {
    // Its plan and its error may repeat what is hidden.
    boolean secret = Secrets.mayBeIn(sql);
    List<QueryProfile.Stage> stages =
        attempt == null
            ? List.of()
            : StageProfiles.of(attempt.run(), reports, log.catalog(), secret);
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
        state,
        startMillis,
        System.nanoTime() - startNanos,
        StageProfiles.totals(stages, engineRows, writtenRows),
        reason == null ? 0 : reason.clickHouseNumber(),
        reason == null
            ? ""
            : secret ? reason.clickHouseName() : Excerpt.of(reason.getMessage(), LONGEST_ERROR),
        stages);
  }
}
