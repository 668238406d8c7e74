package dev.weft.protocols.tcp;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeInput;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.CompressedFrames;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.initiator.session.Execution;
import dev.weft.plan.message.ReadCounts;
import dev.weft.protocols.port.ClientChannel;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A client of the native protocol, as packets. One thread reads at a time; any may send. */
final class Peer {
  private static final Duration HELLO_PATIENCE = Duration.ofSeconds(10);
  private static final Duration PATIENCE = Duration.ofHours(1);
  private static final Duration QUIET = Duration.ofSeconds(1);
  private static final int WARNING_LEVEL = 4;
  private static final int LONGEST_HELLO = 64 << 10;

  /** A block is held several times over while it is read, decoded and routed. */
  private static final long LONGEST_PACKET = Runtime.getRuntime().maxMemory() / 8;

  /** A block of a table that comes with a query, or of an INSERT. The last has no columns. */
  record Data(int type, String table, NativeBlock block) {
    boolean isLast() {
      return block.fields().isEmpty();
    }
  }

  private final ClientChannel<byte[]> channel;
  private final NativeInput input = new NativeInput(new Incoming()).limit(LONGEST_HELLO);

  /**
   * The deadline for the whole greeting, so that a trickle of bytes cannot keep an unauthenticated
   * client connected.
   */
  private @Nullable Instant helloDeadline = Instant.now().plus(HELLO_PATIENCE);

  private int revision;
  private boolean compressed;
  private volatile boolean cancelled;

  /** The statement in progress, until its last packet has been sent. */
  private volatile @Nullable Execution running;

  Peer(ClientChannel<byte[]> channel) {
    this.channel = channel;
  }

  Hello hello(int offered) {
    input.startBlock();
    Hello hello = Hello.read(input, offered);
    revision = hello.revision();
    return hello;
  }

  void welcome(Packet answer) {
    send(answer);
    // Checking the login may have taken a while.
    helloDeadline = Instant.now().plus(HELLO_PATIENCE);
    if (revision >= Revision.ADDENDUM) {
      input.name();
    }
    helloDeadline = null;
    input.limit(LONGEST_PACKET);
  }

  int revision() {
    return revision;
  }

  /** The type of the next packet, or -1 if the client has left. */
  int next() {
    return input.startBlock() ? input.varint() : -1;
  }

  QueryPacket query(Predicate<String> isNumber) {
    QueryPacket query = QueryPacket.read(input, revision, isNumber);
    compressed = query.compressed();
    return query;
  }

  Data data(int type) {
    if (type != Packet.DATA && type != Packet.SCALAR) {
      throw type == Packet.CANCEL
          ? EngineErrors.cancelled()
          : type < 0
              ? new WeftException(ErrorCode.NETWORK_ERROR, "The client left before its last block")
              : unexpected(type);
    }
    String table = input.name();
    NativeInput source =
        compressed
            ? new NativeInput(CompressedFrames.decompressing(input)).limit(LONGEST_PACKET)
            : input;
    for (int field = source.varint(); field != 0; field = source.varint()) {
      source.bytes(field == 1 ? 1 : Integer.BYTES);
    }
    return new Data(type, table, NativeReader.read(source, isFlagged()));
  }

  /** ClickHouse asks before it sends a query. No table is a replica that could lag. */
  void answerTablesStatus() {
    int count = input.varint();
    Packet reply = new Packet().number(Packet.TABLES_STATUS_REPLY).number(count);
    for (int index = 0; index < count; index++) {
      reply.text(input.name()).text(input.name()).number(0);
    }
    send(reply);
  }

  static WeftException unexpected(int type) {
    return new WeftException(
        ErrorCode.UNEXPECTED_PACKET_FROM_CLIENT, "Unexpected packet of type " + type);
  }

  void begin(Execution execution) {
    running = execution;
    cancelled = false;
  }

  /** From now until the statement's end, the client can send nothing but a cancellation. */
  void watchForCancel(Execution execution) {
    channel.watch(
        bytes -> {
          if (bytes.length > 0 && bytes[0] == Packet.CANCEL) {
            cancelled = true;
            execution.cancel(EngineErrors.cancelled());
          }
        });
  }

  /** Whether the client cancelled the statement, and so expects it to end without an error. */
  boolean wasCancelled() {
    return cancelled;
  }

  /** Adds a block to a packet for a server, as the client sent it. */
  Packet repeat(Data data, Packet packet) {
    return packet
        .number(data.type())
        .text(data.table())
        .block(encode(data.block().fields(), data.block().block()), compressed);
  }

  private ByteBuffer encode(List<Field> fields, Block block) {
    return NativeWriter.encode(fields, block, isFlagged());
  }

  void sendBlock(List<Field> fields, Block block) {
    sendEncoded(encode(ClickHouseForm.fields(fields), ClickHouseForm.block(fields, block)));
  }

  /**
   * As a line of the server's log, which is never compressed. Clients know its columns by their
   * places.
   */
  void sendWarning(String queryId, String text) {
    List<Field> fields =
        List.of(
            new Field("event_time", new Type.DateTime("")),
            new Field("event_time_microseconds", Types.UINT32),
            new Field("host_name", Types.STRING),
            new Field("query_id", Types.STRING),
            revision >= Revision.THREAD_ID
                ? new Field("thread_id", Types.UINT64)
                : new Field("thread_number", Types.UINT32),
            new Field("priority", new Type.Int(Byte.SIZE, true)),
            new Field("source", Types.STRING),
            new Field("text", Types.STRING));
    List<Value> row =
        List.of(
            Value.of(Instant.now().getEpochSecond()),
            Value.of(0),
            Value.of(""),
            Value.of(queryId),
            Value.of(0),
            Value.of(WARNING_LEVEL),
            Value.of("Weft"),
            Value.of(text));
    Block line =
        new Block(
            Streams.zip(
                    fields.stream(),
                    row.stream(),
                    (field, value) -> Columns.of(field.type(), List.of(value)))
                .toList(),
            1);
    send(new Packet().number(Packet.LOG).text("").block(encode(fields, line), false));
  }

  /**
   * A client may wait for profile events after each block of an INSERT. Weft counts none, so their
   * block is empty. It is never compressed.
   */
  void acknowledgeBlock() {
    if (revision >= Revision.EVENTS_IN_INSERT) {
      List<Field> fields =
          List.of(
              new Field("host_name", Types.STRING),
              new Field("current_time", new Type.DateTime("")),
              new Field("thread_id", Types.UINT64),
              new Field("type", TypeParser.parse("Enum8('increment' = 1, 'gauge' = 2)")),
              new Field("name", Types.STRING),
              new Field("value", Types.INT64));
      send(
          new Packet()
              .number(Packet.PROFILE_EVENTS)
              .text("")
              .block(encode(fields, noRows(fields)), false));
    }
  }

  private static Block noRows(List<Field> fields) {
    return new Block(fields.stream().map(field -> Columns.of(field.type(), List.of())).toList(), 0);
  }

  void sendTotals(List<Field> fields, Block row) {
    send(
        new Packet()
            .number(Packet.TOTALS)
            .text("")
            .block(
                encode(ClickHouseForm.fields(fields), ClickHouseForm.block(fields, row)),
                compressed));
  }

  void sendHeader(List<Field> fields) {
    sendBlock(fields, noRows(fields));
  }

  void sendEncoded(ByteBuffer block) {
    channel.awaitRoom(requireNonNull(running));
    send(new Packet().number(Packet.RESULT).text("").block(block, compressed));
  }

  /** The figures are those since the last report. It is dropped if the statement has ended. */
  synchronized void sendProgress(Execution of, ReadCounts read, long rowsWritten, long nanos) {
    if (of.equals(running)) {
      Packet progress =
          new Packet().number(Packet.PROGRESS).number(read.rows()).number(read.bytes()).number(0);
      if (revision >= Revision.WRITTEN_ROWS) {
        progress.number(rowsWritten).number(0);
      }
      send(revision >= Revision.ELAPSED ? progress.number(nanos) : progress);
    }
  }

  /** Ends the statement's share of the connection. */
  synchronized void release() {
    running = null;
    channel.watch(_ -> {});
  }

  void end() {
    release();
    send(new Packet().number(Packet.END_OF_STREAM));
  }

  void fail(WeftException failure) {
    release();
    send(
        new Packet()
            .number(Packet.EXCEPTION)
            .int32(failure.clickHouseNumber())
            .text("DB::Exception")
            .text("DB::Exception: " + failure.getMessage())
            .text("")
            .number(0));
  }

  void send(Packet packet) {
    channel.send(packet.buffer());
  }

  /**
   * Waits until the client has read enough. Answers would otherwise pile up for one that asks and
   * does not read.
   */
  void awaitRoom() throws InterruptedException {
    var _ = channel.awaitRoom();
  }

  /** Passes on a server's bytes, and tells whether the client is still there. */
  boolean forward(byte[] bytes) throws InterruptedException {
    channel.send(Unpooled.wrappedBuffer(bytes));
    return channel.awaitRoom();
  }

  /**
   * Discards what the client still sends, since closing on unread bytes could cost it the error
   * that it was sent.
   */
  void drain() throws InterruptedException {
    Instant deadline = Instant.now().plus(HELLO_PATIENCE);
    boolean sending = true;
    while (sending && Instant.now().isBefore(deadline)) {
      sending = channel.receive(QUIET) != null;
    }
  }

  void disconnect() {
    channel.close();
  }

  private boolean isFlagged() {
    return revision >= Revision.SERIALIZATION_FLAG;
  }

  private final class Incoming extends InputStream {
    private InputStream chunk = InputStream.nullInputStream();

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int from, int length) throws IOException {
      try {
        while (chunk.available() == 0) {
          Execution execution = running;
          Optional<byte[]> bytes = execution == null ? receive() : execution.await(this::receive);
          if (bytes.isEmpty()) {
            return -1;
          }
          chunk = new ByteArrayInputStream(bytes.get());
        }
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        return -1;
      }
      return chunk.read(target, from, length);
    }

    private Optional<byte[]> receive() throws InterruptedException {
      return Optional.ofNullable(
          channel.receive(
              helloDeadline == null ? PATIENCE : Duration.between(Instant.now(), helloDeadline)));
    }
  }
}
