package dev.weft.initiator.mysql;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.initiator.port.ClientChannel;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.initiator.session.Submitted;
import dev.weft.plan.settings.Dialect;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.Statement;
import dev.weft.plan.statement.Statements;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers the commands of a client that has logged in. */
final class Commands {
  private static final int QUIT = 0x01;
  private static final int INIT_DB = 0x02;
  private static final int QUERY = 0x03;
  private static final int FIELD_LIST = 0x04;
  private static final int STATISTICS = 0x09;
  private static final int PING = 0x0E;
  private static final int STMT_PREPARE = 0x16;
  private static final int STMT_SEND_LONG_DATA = 0x18;
  private static final int STMT_CLOSE = 0x19;
  private static final int SET_OPTION = 0x1B;
  private static final int RESET_CONNECTION = 0x1F;

  private final StatementExecutor executor;
  private final ClientConnection connection;
  private final Session session;
  private final ClientChannel<Packet> channel;
  private final PacketWriter packets;
  private final ResultWriter results;
  private boolean multiStatements;
  private long statements;

  Commands(
      StatementExecutor executor,
      ClientConnection connection,
      Session session,
      ClientChannel<Packet> channel,
      PacketWriter packets,
      Capabilities capabilities) {
    this.executor = executor;
    this.connection = connection;
    this.session = session;
    this.channel = channel;
    this.packets = packets;
    this.results = new ResultWriter(channel, packets, capabilities);
    this.multiStatements = capabilities.has(Capabilities.MULTI_STATEMENTS);
  }

  /** Confirms the login, and serves until the client leaves. */
  void serve(Supplier<String> statistics) throws InterruptedException {
    results.ok(0, status());
    while (true) {
      connection.describe(session.state());
      packets.flush();
      long idleSeconds =
          Long.parseLong(MySqlVariables.value("wait_timeout", session.state().settings()));
      Packet packet =
          channel.awaitRoom()
              ? channel.receive(Duration.ofSeconds(Math.max(1, idleSeconds)))
              : null;
      if (packet == null || Arrays.equals(packet.payload(), new byte[] {QUIT})) {
        return;
      }
      packets.answer(packet);
      try {
        answer(packet.payload(), statistics);
      } catch (RuntimeException | OutOfMemoryError | StackOverflowError failure) {
        packets.error(WeftException.from(failure));
      }
    }
  }

  private void answer(byte @Nullable [] payload, Supplier<String> statistics) {
    if (payload == null) {
      throw Statements.tooLong();
    }
    ByteBuffer argument = ByteBuffer.wrap(payload);
    int command = argument.hasRemaining() ? Byte.toUnsignedInt(argument.get()) : 0;
    switch (command) {
      case QUERY -> query(Statements.decode(argument));
      case INIT_DB -> {
        executor.use(session, Statements.decode(argument));
        results.ok(0, status());
      }
      case FIELD_LIST -> {
        String database = session.state().database();
        String table = Statements.decode(argument).split("\0", 2)[0];
        results.fieldList(database, table, executor.columns(session.state(), table), status());
      }
      case STATISTICS -> packets.begin().text(statistics.get()).end();
      case PING -> results.ok(0, status());
      case SET_OPTION -> {
        multiStatements = argument.hasRemaining() && argument.get() == 0;
        results.end(status());
      }
      case RESET_CONNECTION -> {
        session.reset();
        results.ok(0, status());
      }
      // The protocol has no answer to these two.
      case STMT_SEND_LONG_DATA, STMT_CLOSE -> {}
      case STMT_PREPARE ->
          throw new WeftException(
              ErrorCode.NOT_IMPLEMENTED,
              "Weft does not prepare statements on the server; let the driver fill in the parameters");
      default ->
          throw new WeftException(
              ErrorCode.NOT_IMPLEMENTED, "Weft does not serve MySQL's command number " + command);
    }
  }

  private void query(String sql) {
    List<String> texts = multiStatements ? Statements.split(sql, dialect()) : List.of(sql);
    for (int index = 0; index < texts.size(); index++) {
      try (Execution execution = connection.begin(connection.id() + "-" + ++statements)) {
        statement(
            texts.get(index), index + 1 < texts.size() ? ResultWriter.MORE_RESULTS : 0, execution);
      }
    }
  }

  private void statement(String sql, int more, Execution execution) {
    execution.describe(sql);
    Submitted submitted = executor.submit(sql, session.state(), null, List.of());
    if (submitted.statement() instanceof Statement.Reading reading
        && reading.clauses().format() != null) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The MySQL port has one format; use the HTTP port for a FORMAT clause");
    }
    switch (executor.execute(submitted, session, execution)) {
      case Result.Done(long rowsWritten) -> results.ok(rowsWritten, status() | more);
      case Result.Rows rows -> {
        try (rows) {
          if (rows.fields().isEmpty()) {
            results.ok(0, status() | more);
          } else {
            results.rows(rows, status() | more, execution);
          }
        }
      }
    }
  }

  private Dialect dialect() {
    return session.state().settings().get(Settings.SQL_DIALECT);
  }

  private int status() {
    return (session.autocommit() ? ResultWriter.AUTOCOMMIT : 0)
        | (session.inTransaction() ? ResultWriter.IN_TRANSACTION : 0);
  }
}
