package dev.weft.protocols.tcp;

import com.google.common.collect.Iterators;
import com.google.common.primitives.Bytes;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.TableColumn;
import dev.weft.initiator.login.Authenticator;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.initiator.session.SubmittedStatement;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Statement;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the statements of one client's session. */
final class ClientConversation implements Conversation {
  private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(200);

  private final StatementExecutor executor;
  private final Peer peer;
  private final ClientConnection connection;
  private final Session session;

  /**
   * Null if there is no server, or if the client or the server is too old for packets to be passed
   * between them.
   */
  private final @Nullable TcpRelay relay;

  private volatile boolean insideData;

  /**
   * Whether the last statement was DDL that went to the server. Its end shows only by what follows.
   */
  private boolean passedDefinition;

  ClientConversation(
      StatementExecutor executor,
      Authenticator authenticator,
      Hello hello,
      Peer peer,
      ClientConnection connection) {
    this.executor = executor;
    this.peer = peer;
    this.connection = connection;
    session = authenticator.logIn(connection, hello.login(), Settings.DEFAULTS);
    if (!hello.database().isEmpty()) {
      executor.use(session, hello.database());
    }
    connection.describe(session.state());
    relay =
        executor
            .ownEngine()
            .relayTarget()
            .filter(_ -> hello.revision() >= Revision.SETTINGS_AS_TEXT)
            .filter(servers -> servers.onOwn(false, servers::capabilities).takesRelayedPackets())
            .map(servers -> new TcpRelay(servers, hello, peer))
            .orElse(null);
  }

  @Override
  public void answer(QueryPacket query, List<Peer.Data> tables, Execution execution) {
    if (relay != null) {
      relay.rest();
    }
    noteDefinition();
    SessionState state = executor.overlay(session.state(), query.changes(executor::isSetting));
    connection.describe(state);
    SubmittedStatement submitted =
        executor.submit(
            query.sql(),
            state,
            null,
            Conversation.tables(tables),
            ResultForm.ROWS_AND_TOTALS,
            execution);
    boolean awaitsRows =
        submitted.statement() instanceof Statement.Insert(String sql, InsertHead head)
            && head.hasData()
            && sql.substring(head.dataStart()).matches("[\\s;]*");
    if (relay != null && submitted.forClickHouse()) {
      execution.trace().relayed();
      peer.release();
      passedDefinition = submitted.statement() instanceof Statement.Definition;
      relay.pass(query, submitted, tables);
      return;
    }
    query.requireComplete();
    Progress progress = new Progress(peer, execution);
    if (awaitsRows) {
      long written = insert(submitted, execution);
      peer.acknowledgeBlock();
      if (peer.revision() >= Revision.WRITTEN_ROWS) {
        progress.report(written);
      }
    } else {
      peer.watchForCancel(execution);
      execution.reportProgress(PROGRESS_INTERVAL, () -> progress.report(0));
      try {
        run(submitted, progress, execution);
      } catch (WeftException failure) {
        if (!peer.wasCancelled() || !(submitted.statement() instanceof Statement.Reading)) {
          throw failure;
        }
        execution.trace().failed(failure);
      }
    }
    peer.end();
  }

  private void noteDefinition() {
    if (passedDefinition) {
      passedDefinition = false;
      executor.defined();
    }
  }

  private void run(SubmittedStatement submitted, Progress progress, Execution execution) {
    switch (executor.execute(submitted, session, execution)) {
      case Result.Done(long rowsWritten, _, _) -> progress.report(rowsWritten);
      case Result.Rows rows -> {
        try (rows) {
          if (submitted.marksTotals()) {
            sendWithTotals(rows);
          } else {
            send(rows);
          }
          progress.report(0);
          execution.warning().ifPresent(text -> peer.sendWarning(execution.queryId(), text));
        }
      }
    }
  }

  private void send(Result.Rows rows) {
    Block first = rows.next();
    if (!rows.fields().isEmpty()) {
      peer.sendHeader(rows.fields());
    }
    for (Block block = first; block != null; block = rows.next()) {
      peer.sendBlock(rows.fields(), block);
    }
  }

  private void sendWithTotals(Result.Rows rows) {
    Block first = rows.next();
    int width = rows.fields().size() - 1;
    List<Field> fields = rows.fields().subList(0, width);
    peer.sendHeader(fields);
    Block totals = null;
    for (Block marked = first; marked != null; marked = rows.next()) {
      Block block = new Block(marked.columns().subList(0, width), marked.rows());
      ByteColumn marks = (ByteColumn) marked.column(width).flat();
      int row = Bytes.indexOf(marks.values(), (byte) 1);
      totals = row < 0 ? totals : block.slice(row, 1);
      for (Block part :
          row < 0
              ? List.of(block)
              : List.of(block.slice(0, row), block.slice(row + 1, block.rows() - row - 1))) {
        if (part.rows() > 0) {
          peer.sendBlock(fields, part);
        }
      }
    }
    if (totals != null) {
      peer.sendTotals(fields, totals);
    }
  }

  /** The client parses the rows itself, by the columns that it is sent. */
  private long insert(SubmittedStatement submitted, Execution execution) {
    List<TableColumn> columns = executor.columns(submitted);
    List<Field> fields =
        columns.stream().map(column -> new Field(column.name(), column.type())).toList();
    if (peer.revision() >= Revision.SETTINGS_AS_TEXT) {
      peer.send(new Packet().number(Packet.TABLE_COLUMNS).text("").text(described(columns)));
    }
    peer.sendHeader(fields);
    insideData = true;
    Iterator<InputStream> blocks =
        Stream.generate(() -> peer.data(peer.next()))
            .takeWhile(data -> insideData = !data.isLast())
            .<InputStream>map(
                data -> {
                  peer.acknowledgeBlock();
                  return new ByteArrayInputStream(
                      NativeWriter.toBytes(data.block().fields(), data.block().block()));
                })
            .iterator();
    return ((Result.Done)
            executor.execute(
                submitted.withBlocks(new SequenceInputStream(Iterators.asEnumeration(blocks))),
                session,
                execution))
        .rowsWritten();
  }

  /** Lets the client fill in the defaults of the fields that its input leaves out. */
  private static String described(List<TableColumn> columns) {
    return columns.stream()
        .map(
            column ->
                SqlText.identifier(column.name())
                    + " "
                    + escaped(ClickHouseForm.type(column.type()).sql())
                    + (column.defaultExpression().isEmpty()
                        ? ""
                        : "\tDEFAULT\t" + escaped(column.defaultExpression()))
                    + "\n")
        .collect(
            Collectors.joining(
                "", "columns format version: 1\n" + columns.size() + " columns:\n", ""));
  }

  private static String escaped(String text) {
    String quoted = SqlText.string(text);
    return quoted.substring(1, quoted.length() - 1);
  }

  @Override
  public boolean isInsideData() {
    return insideData;
  }

  @Override
  public void stray(Peer.Data data) {
    if (relay != null) {
      relay.pass(data);
    }
  }

  @Override
  public void cancel() {
    if (relay != null) {
      relay.cancel();
    }
  }

  @Override
  public void close() {
    session.close();
    if (relay != null) {
      relay.close();
    }
    noteDefinition();
  }
}
