package dev.weft.initiator.http;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.settings.Dialect;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.Statement;
import dev.weft.plan.statement.Statements;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;

/** Runs the statement that a request holds, and writes its result into the response. */
final class StatementRequests {
  private static final int HELD_BYTES = 1 << 20;
  private static final int HELD_BYTES_ON_REQUEST = 32 << 20;

  /** A request, and where its answer goes. */
  record Exchange(
      RequestOptions options,
      boolean readOnly,
      InputStream body,
      Response response,
      ClientConnection connection,
      Execution execution) {}

  private final StatementExecutor executor;
  private final OutputFormats formats;
  private final NamedSessions sessions = new NamedSessions();

  StatementRequests(StatementExecutor executor, OutputFormats formats) {
    this.executor = executor;
    this.formats = formats;
  }

  /** Leaves the response unfinished: the session must be free before the client can ask again. */
  void run(Exchange exchange) throws IOException {
    RequestOptions options = exchange.options();
    RequestOptions.Credentials credentials = options.credentials();
    Session fresh = Session.open(credentials.user(), credentials.withPassword(), Settings.DEFAULTS);
    try (NamedSessions.Lease lease = sessions.acquire(options, fresh)) {
      SessionState kept = lease.session().state();
      String database =
          options
              .parameterOrHeader("database", "X-ClickHouse-Database")
              .map(executor::databaseName)
              .orElse(kept.database());
      run(
          exchange,
          lease.session(),
          executor.overlay(
              new SessionState(kept.user(), database, kept.settings()), options.settings()));
    }
  }

  private void run(Exchange exchange, Session session, SessionState state) throws IOException {
    long startNanos = System.nanoTime();
    RequestOptions options = exchange.options();
    Execution execution = exchange.execution();
    Response response = exchange.response();
    exchange.connection().describe(state);
    Dialect dialect = state.settings().get(Settings.SQL_DIALECT);
    RequestText text = RequestText.read(options.query(), options.decode(exchange.body()), dialect);
    execution.describe(text.sql());
    Statement statement = Statements.parse(text.sql(), dialect);
    check(statement, exchange.readOnly());
    if (!(statement instanceof Statement.Reading reading)) {
      Result.Done done =
          (Result.Done) executor.execute(statement, session, state, text.data(), execution);
      summarize(response, 0, done.rowsWritten(), startNanos);
      return;
    }
    OutputFormats.Format format =
        formats.find(
            Optional.ofNullable(reading.clauses().format())
                .or(() -> options.parameterOrHeader("default_format", "X-ClickHouse-Format"))
                .orElse("TabSeparated"));
    SessionState own = executor.overlay(state, reading.clauses().settings());
    String compression = own.settings().changed().getOrDefault("enable_http_compression", "0");
    try (Result.Rows rows =
        (Result.Rows) executor.execute(statement, session, state, null, execution)) {
      response
          .headers()
          .set(HttpHeaderNames.CONTENT_TYPE, format.contentType())
          .set("X-ClickHouse-Format", format.name());
      OutputStream body =
          response.body(
              options.flag("wait_end_of_query") ? HELD_BYTES_ON_REQUEST : HELD_BYTES,
              options.acceptsGzip()
                  && (compression.equals("1") || compression.equalsIgnoreCase("true")),
              execution);
      formats.write(rows, format, own, body, execution);
      summarize(response, rows.rowsScanned(), 0, startNanos);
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
            || statement instanceof Statement.Kill
            || statement instanceof Statement.KillQuery;
    if (readOnly && changes) {
      throw new WeftException(
          ErrorCode.READONLY, "A GET request is read-only; send this statement with POST");
    }
  }

  /** It reaches the client only if the response has not begun. */
  private static void summarize(
      Response response, long rowsRead, long rowsWritten, long startNanos) {
    response
        .headers()
        .set(
            "X-ClickHouse-Summary",
            "{\"read_rows\":\"%d\",\"written_rows\":\"%d\",\"elapsed_ns\":\"%d\"}"
                .formatted(rowsRead, rowsWritten, System.nanoTime() - startNanos));
  }
}
