package dev.weft.protocols.mysql;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.protocols.port.ClientChannel;
import dev.weft.sql.text.Scripts;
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
  private static final int PROCESS_KILL = 0x0C;
  private static final int PING = 0x0E;
  private static final int CHANGE_USER = 0x11;
  private static final int STMT_PREPARE = 0x16;
  private static final int STMT_EXECUTE = 0x17;
  private static final int STMT_SEND_LONG_DATA = 0x18;
  private static final int STMT_CLOSE = 0x19;
  private static final int STMT_RESET = 0x1A;
  private static final int SET_OPTION = 0x1B;
  private static final int STMT_FETCH = 0x1C;
  private static final int RESET_CONNECTION = 0x1F;

  private final StatementExecutor executor;
  private final ClientConnection connection;
  private final Session session;
  private final ClientChannel<Packet> channel;
  private final PacketWriter packets;
  private final ResultWriter results;
  private final StatementRunner runner;
  private final PreparedStatements prepared;
  private boolean multiStatements;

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
    this.runner =
        new StatementRunner(
            executor,
            connection,
            session,
            path ->
                capabilities.has(Capabilities.LOCAL_FILES)
                    ? new LocalFile(channel, packets, path, timeout("net_read_timeout"))
                    : null);
    session.counts().countMatches(capabilities.has(Capabilities.FOUND_ROWS));
    this.prepared = new PreparedStatements(runner, results);
    this.multiStatements = capabilities.has(Capabilities.MULTI_STATEMENTS);
  }

  /**
   * Confirms the login, and serves until the client leaves or asks to change its user.
   *
   * @return that request, after the command's number; or null if the client has left
   */
  @Nullable ByteBuffer serve(Supplier<String> statistics) throws InterruptedException {
    channel.send(PacketDecoder.Signal.LOGGED_IN);
    results.ok(0, runner.status());
    try (prepared;
        session) {
      for (Packet packet = next(); packet != null; packet = next()) {
        packets.answer(packet);
        if (packet.payload() == null) {
          // It may have been a command that has no answer, so the two sides are out of step.
          packets.error(
              new WeftException(
                  ErrorCode.LIMIT_EXCEEDED,
                  "The packet is longer than the limit of %d MiB; send long INSERT data over HTTP"
                      .formatted(Packet.LONGEST_COMMAND >> 20)));
          packets.flush();
          return null;
        }
        if (packet.payload().length > 0 && packet.payload()[0] == CHANGE_USER) {
          return ByteBuffer.wrap(packet.payload()).position(1);
        }
        try {
          answer(new Arguments(packet.payload()), statistics);
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError failure) {
          packets.error(WeftException.from(failure));
        }
      }
    }
    return null;
  }

  /** Sends the last answer, and gives the next command, or null if the client has left. */
  private @Nullable Packet next() throws InterruptedException {
    connection.describe(session.state());
    packets.flush();
    Packet packet = channel.awaitRoom() ? channel.receive(timeout("wait_timeout")) : null;
    return packet == null || Arrays.equals(packet.payload(), new byte[] {QUIT}) ? null : packet;
  }

  private void answer(Arguments input, Supplier<String> statistics) {
    int command = input.int1();
    switch (command) {
      case QUERY -> query(runner.text(input.rest()));
      case STMT_PREPARE -> prepared.prepare(input);
      case STMT_EXECUTE -> prepared.execute(input);
      case STMT_FETCH -> prepared.fetch(input);
      case STMT_SEND_LONG_DATA -> prepared.sendLongData(input);
      case STMT_RESET -> prepared.reset(input);
      case STMT_CLOSE -> prepared.deallocate(input);
      case INIT_DB -> {
        executor.use(session, Scripts.decode(input.rest()));
        results.ok(0, runner.status());
      }
      case FIELD_LIST -> {
        String table = Scripts.decode(input.rest()).split("\0", 2)[0];
        results.fieldList(
            runner.database(), table, executor.columns(session.state(), table), runner.status());
      }
      case STATISTICS -> packets.begin().text(statistics.get()).end();
      case PROCESS_KILL -> query("KILL " + input.unsigned(Integer.BYTES));
      case PING -> results.ok(0, runner.status());
      case SET_OPTION -> {
        multiStatements = input.int2() == 0;
        results.end(runner.status());
      }
      case RESET_CONNECTION -> {
        prepared.close();
        session.reset();
        results.ok(0, runner.status());
      }
      default ->
          throw new WeftException(
              ErrorCode.UNKNOWN_COMMAND, "Weft does not serve MySQL's command number " + command);
    }
  }

  private void query(String sql) {
    List<String> texts = multiStatements ? Scripts.split(sql, runner.dialect()) : List.of(sql);
    for (int index = 0; index < texts.size(); index++) {
      try (Execution execution = runner.begin()) {
        String text = texts.get(index);
        int more = index + 1 < texts.size() ? ResultWriter.MORE_RESULTS : 0;
        execution.perform(
            () -> {
              Result result = runner.start(text, runner.database(), execution);
              results.result(result, RowFormat.TEXT, runner.status() | more, execution);
            });
        if (more != 0 && packets.unsentBytes() >= RowStream.SEND_BYTES) {
          channel.awaitRoom(execution);
          packets.flush();
        }
      }
    }
  }

  private Duration timeout(String variable) {
    return Duration.ofSeconds(
        Math.max(1, Long.parseLong(MySqlVariables.value(variable, session.state().settings()))));
  }
}
