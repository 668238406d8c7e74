package dev.weft.ittests.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeInput;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Value;
import dev.weft.plan.message.ReadCounts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A client of the native protocol that takes the steps of clickhouse-driver from 0.2.7, and of
 * clickhouse-go. Neither can be installed from Debian or conda-forge.
 */
public final class NativeClient implements AutoCloseable {
  private static final int REVISION = 54_460;
  private static final int DATA = 1;
  private static final int EXCEPTION = 2;
  private static final int PROGRESS = 3;
  private static final int END = 5;
  private static final int PROFILE_INFO = 6;
  private static final int TABLE_COLUMNS = 11;
  private static final int PROFILE_EVENTS = 14;

  private final Socket socket;
  private final NativeInput input;
  private final ByteArrayOutputStream packet = new ByteArrayOutputStream();
  private final List<NativeBlock> blocks = new ArrayList<>();
  private ReadCounts read = ReadCounts.NONE;

  public NativeClient(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(20_000);
    input = new NativeInput(socket.getInputStream());
    numbers(0);
    texts("test");
    numbers(22, 9, REVISION);
    texts("", "default", "");
    send();
    assertThat(next()).isZero();
    input.name();
    skipNumbers(3);
    input.name();
    input.name();
    skipNumbers(1);
    texts("");
    send();
  }

  /**
   * Waits for profile events after each block, the last and empty one too, and then takes nothing
   * but progress before the end.
   */
  public void insert(String head, List<Field> fields, Block... rows) throws IOException {
    query(head);
    await(DATA, Set.of(TABLE_COLUMNS, PROGRESS));
    for (Block block : rows) {
      data(fields, block);
      await(PROFILE_EVENTS, Set.of(PROGRESS));
    }
    data(List.of(), new Block(List.of(), 0));
    await(PROFILE_EVENTS, Set.of(PROGRESS));
    await(END, Set.of(PROGRESS));
  }

  public void execute(String sql) throws IOException {
    query(sql);
    await(END, Set.of(PROGRESS, PROFILE_EVENTS));
  }

  /** The first value of a query's result. */
  public Value value(String sql) throws IOException {
    blocks.clear();
    query(sql);
    await(END, Set.of(DATA, PROGRESS, PROFILE_INFO, PROFILE_EVENTS));
    NativeBlock first =
        blocks.stream().filter(block -> block.block().rows() > 0).findFirst().orElseThrow();
    return Columns.valueAt(first.fields().getFirst().type(), first.block().column(0), 0);
  }

  /** The sum of all progress packets so far. */
  public ReadCounts read() {
    return read;
  }

  private void query(String sql) throws IOException {
    numbers(1);
    texts("");
    // Who asks, and how.
    numbers(1);
    texts("", "", "0.0.0.0:0");
    packet.writeBytes(new byte[Long.BYTES]);
    numbers(1);
    texts("me", "here", "test");
    numbers(22, 9, REVISION);
    texts("");
    numbers(0, 0, 0, 0, 0, 0);
    texts("", "");
    numbers(2, 0);
    texts(sql, "");
    data(List.of(), new Block(List.of(), 0));
  }

  private void data(List<Field> fields, Block block) throws IOException {
    numbers(2);
    texts("");
    packet.writeBytes(new byte[] {1, 0, 2, -1, -1, -1, -1, 0});
    ByteBuffer encoded = NativeWriter.encode(fields, block, true);
    packet.write(encoded.array(), encoded.arrayOffset(), encoded.limit());
    send();
  }

  private void await(int wanted, Set<Integer> allowed) {
    int type;
    do {
      type = next();
      assertThat(type == wanted || allowed.contains(type))
          .as("a packet of type %d comes before one of type %d", type, wanted)
          .isTrue();
      switch (type) {
        case DATA -> blocks.add(block());
        case PROFILE_EVENTS -> block();
        case PROGRESS -> {
          read = read.plus(new ReadCounts(input.longVarint(), input.longVarint()));
          skipNumbers(4);
        }
        case PROFILE_INFO -> skipNumbers(6);
        case TABLE_COLUMNS -> {
          input.name();
          input.name();
        }
        default -> {}
      }
    } while (type != wanted);
  }

  private int next() {
    assertThat(input.startBlock()).as("the connection is open").isTrue();
    int type = input.varint();
    if (type == EXCEPTION) {
      input.bytes(Integer.BYTES);
      input.name();
      throw new AssertionError(input.name());
    }
    return type;
  }

  private NativeBlock block() {
    input.name();
    input.bytes(8);
    return NativeReader.read(input, true);
  }

  private void skipNumbers(int count) {
    for (int index = 0; index < count; index++) {
      input.longVarint();
    }
  }

  private void numbers(int... values) {
    for (int value : values) {
      int rest = value;
      for (; rest >>> 7 != 0; rest >>>= 7) {
        packet.write(rest | 0x80);
      }
      packet.write(rest);
    }
  }

  private void texts(String... values) {
    for (String value : values) {
      numbers(value.getBytes(UTF_8).length);
      packet.writeBytes(value.getBytes(UTF_8));
    }
  }

  private void send() throws IOException {
    packet.writeTo(socket.getOutputStream());
    packet.reset();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
