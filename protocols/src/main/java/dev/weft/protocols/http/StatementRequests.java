package dev.weft.protocols.http;

import com.google.common.primitives.Longs;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.login.Authenticator;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.initiator.session.SubmittedStatement;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the statement that a request holds, and writes its result into the response. */
final class StatementRequests implements AutoCloseable {
  private static final String SCANNED_PERCENT = "X-Weft-Scanned-Percent";
  private static final int HELD_BYTES = 1 << 20;
  private static final int HELD_BYTES_ON_REQUEST = 32 << 20;

  /** ClickHouse's default, and the least that Weft takes, since each report asks every node. */
  private static final long PROGRESS_MILLIS = 100;

  /** A request, and where its answer goes. */
  record Exchange(
      RequestOptions options,
      boolean readOnly,
      InputStream body,
      Response response,
      ClientConnection connection,
      Execution execution) {}

  private final StatementExecutor executor;
  private final Authenticator authenticator;
  private final LocalEngine engine;
  private final OutputFormats formats;
  private final @Nullable HttpRelay relay;
  private final NamedSessions sessions = new NamedSessions();

  StatementRequests(StatementExecutor executor, Authenticator authenticator, LocalEngine engine) {
    this.authenticator = authenticator;
    this.executor = executor;
    this.engine = engine;
    formats = new OutputFormats(engine);
    relay = executor.ownEngine().relayTarget().map(HttpRelay::new).orElse(null);
  }

  /** Leaves the response unfinished: the session must be free before the client can ask again. */
  void run(Exchange exchange) throws IOException {
    RequestOptions options = exchange.options();
    if (options.flag("compress")) {
      exchange.response().frame();
    }
    try (NamedSessions.Lease lease =
        sessions.acquire(
            options,
            authenticator.logIn(exchange.connection(), options.login(), Settings.DEFAULTS))) {
      SubmittedStatement submitted = submit(exchange, lease.session().state());
      long startNanos = System.nanoTime();
      reportProgress(submitted, exchange, startNanos);
      if (relay != null && submitted.forClickHouse()) {
        exchange.execution().trace().relayed();
        relay.pass(submitted, exchange);
        if (submitted.statement() instanceof Statement.Definition) {
          executor.defined();
        }
      } else if (submitted.statement() instanceof Statement.Reading reading) {
        read(submitted, reading, lease.session(), exchange);
        summarize(exchange, 0, startNanos);
      } else {
        check(submitted.statement(), exchange.readOnly());

        Result.Done done =
            (Result.Done) executor.execute(submitted, lease.session(), exchange.execution());
        summarize(exchange, done.rowsWritten(), startNanos);
        SessionHeaders.describe(
            submitted.statement(), lease.session().state(), exchange.response().headers());
      }
    }
  }

  private SubmittedStatement submit(Exchange exchange, SessionState kept) throws IOException {
    RequestOptions options = exchange.options();
    InputStream body = options.decode(exchange.body());
    List<EngineCall.TemporaryTable> tables =
        Form.isIn(options) ? Form.read(options, body, engine) : List.of();
    // On an attached cluster, whoever runs the statement checks the name.
    String database =
        options
            .parameterOrHeader("database", "X-ClickHouse-Database")
            .map(name -> relay == null ? executor.ownEngine().database(kept, name) : name)
            .orElse(kept.database());
    SessionState state = executor.overlay(kept.in(database), options.settings());
    exchange.connection().describe(state);
    RequestText text =
        RequestText.read(
            options.query(),
            body,
            state.settings().get(Settings.SQL_DIALECT),
            relay != null
                && !state.settings().get(Settings.USE_MPP_ENGINE)
                && !exchange.readOnly()
                && tables.isEmpty());
    if (text.isUnread()) {
      exchange.execution().trace().submitted(state.settings(), true);
      return new SubmittedStatement(
          "", new Statement.Empty(), state, text.data(), tables, ResultForm.FORMATTED, true, null);
    }
    return executor.submit(
        text.sql(), state, text.data(), tables, ResultForm.FORMATTED, exchange.execution());
  }

  private void read(
      SubmittedStatement submitted, Statement.Reading reading, Session session, Exchange exchange)
      throws IOException {
    RequestOptions options = exchange.options();
    Execution execution = exchange.execution();
    OutputFormats.Format format =
        formats.find(
            Optional.ofNullable(reading.clauses().format())
                .or(() -> options.parameterOrHeader("default_format", "X-ClickHouse-Format"))
                .orElse("TabSeparated"));
    exchange
        .response()
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, format.contentType())
        .set("X-ClickHouse-Format", format.name());
    OutputStream body =
        exchange
            .response()
            .body(
                options.flag("wait_end_of_query") ? HELD_BYTES_ON_REQUEST : HELD_BYTES,
                options
                    .acceptedCoding()
                    .filter(_ -> submitted.state().settings().isOn("enable_http_compression")),
                execution);
    RevisedNative revised =
        format.name().equals("Native") && options.protocolRevision() > 0
            ? new RevisedNative(options.protocolRevision(), body)
            : null;
    if (revised != null
        && submitted.forClickHouse()
        && reading instanceof Statement.Select select) {
      readOnEngine(submitted, select, session, revised, execution);
      return;
    }
    // The engine writes nothing for a SHOW that it is to format itself.
    if (submitted.forClickHouse() && reading instanceof Statement.Select) {
      executor.format(submitted, format.name(), body, execution);
      return;
    }
    long least = submitted.state().settings().get(Settings.MIN_SCAN_PERCENT);
    if (least < 100) {
      exchange.response().revise(SCANNED_PERCENT, "at least " + least);
    }
    try (Result.Rows rows = (Result.Rows) executor.execute(submitted, session, execution)) {
      if (!rows.fields().isEmpty()) {
        formats.write(rows, submitted, format, revised, body, execution);
      }
      if (least < 100) {
        exchange.response().revise(SCANNED_PERCENT, Integer.toString(execution.scannedPercent()));
      }
    }
  }

  private void readOnEngine(
      SubmittedStatement submitted,
      Statement.Select select,
      Session session,
      RevisedNative output,
      Execution execution)
      throws IOException {
    if (select.find(Query.GroupBy.class).noneMatch(Query.GroupBy::withTotals)) {
      try (Result.Rows rows = (Result.Rows) executor.execute(submitted, session, execution)) {
        if (RevisedNative.encodes(rows.fields())) {
          output.write(rows);
          return;
        }
      }
    }
    try (LocalEngine.EncodedBlocks blocks = executor.blocks(submitted, execution)) {
      output.write(blocks);
      execution.trace().engineRead(blocks.read());
    }
  }

  /** Not while a body may still be coming, which the client may be waiting to be asked for. */
  private static void reportProgress(
      SubmittedStatement submitted, Exchange exchange, long startNanos) {
    if (submitted.data() == null
        && submitted.state().settings().isOn("send_progress_in_http_headers")) {
      Long asked =
          Longs.tryParse(
              submitted
                  .state()
                  .settings()
                  .changed()
                  .getOrDefault("http_headers_progress_interval_ms", ""));
      exchange
          .execution()
          .reportProgress(
              Duration.ofMillis(
                  Math.clamp(
                      Objects.requireNonNullElse(asked, 0L), PROGRESS_MILLIS, Integer.MAX_VALUE)),
              () ->
                  exchange
                      .response()
                      .progress(
                          "{%s\"elapsed_ns\":\"%d\"}"
                              .formatted(
                                  exchange
                                      .execution()
                                      .trace()
                                      .read()
                                      .map(StatementRequests::counters)
                                      .orElse(""),
                                  System.nanoTime() - startNanos)));
    }
  }

  private static void check(Statement statement, boolean readOnly) {
    if (statement instanceof Statement.Empty) {
      throw new WeftException(
          ErrorCode.SYNTAX_ERROR,
          "Empty query: put the SQL in the body, or in the URL's parameter query");
    }
    boolean changes =
        statement instanceof Statement.Insert
            || statement instanceof Statement.Definition
            || statement instanceof Statement.Export
            || statement instanceof Statement.Maintenance
            || (statement instanceof Statement.Assign assign && assign.isGlobal())
            || statement instanceof Statement.Kill
            || statement instanceof Statement.KillQuery;
    if (readOnly && changes) {
      throw new WeftException(
          ErrorCode.READONLY, "A GET request is read-only; send this statement with POST");
    }
  }

  /** It reaches the client only if the response has not begun. */
  private static void summarize(Exchange exchange, long rowsWritten, long startNanos) {
    exchange
        .response()
        .headers()
        .set(
            "X-ClickHouse-Summary",
            "{%s\"written_rows\":\"%d\",\"elapsed_ns\":\"%d\"}"
                .formatted(
                    counters(exchange.execution().trace().read().orElse(ReadCounts.NONE)),
                    rowsWritten,
                    System.nanoTime() - startNanos));
  }

  private static String counters(ReadCounts read) {
    return "\"read_rows\":\"%d\",\"read_bytes\":\"%d\",".formatted(read.rows(), read.bytes());
  }

  @Override
  public void close() {
    sessions.close();
    if (relay != null) {
      relay.close();
    }
  }
}
