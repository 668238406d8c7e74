package dev.weft.protocols.mysql;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.protocols.port.ClientChannel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A result's rows as packets, at the pace of the client. Closing it stops the query. */
final class RowStream implements AutoCloseable {
  static final int NULL_CELL = 0xFB;

  static final int SEND_BYTES = 64 << 10;

  /** A binary row's bitmap of NULLs begins with two unused bits. */
  private static final int FIRST_NULL_BIT = 2;

  private final Result.Rows rows;
  private final RowFormat format;
  private final ClientChannel<Packet> channel;
  private final PacketWriter packets;
  private final List<Field> fields;
  private final List<ColumnKind> kinds;
  private final Cells[] cells;
  private final byte[] @Nullable [] nulls;
  private int row;
  private int blockRows;
  private boolean ended;

  /** Waits for the first block, so that most failures come before any packet. */
  RowStream(
      Result.Rows rows, RowFormat format, ClientChannel<Packet> channel, PacketWriter packets) {
    this.rows = rows;
    this.format = format;
    this.channel = channel;
    this.packets = packets;
    fields = rows.fields();
    kinds =
        IntStream.range(0, fields.size())
            .mapToObj(
                index ->
                    ColumnKind.of(fields.get(index).type(), rows.declared().get(index), format))
            .toList();
    cells = new Cells[fields.size()];
    nulls = new byte[fields.size()][];
    hasRow();
  }

  List<Field> fields() {
    return fields;
  }

  List<ColumnKind> kinds() {
    return kinds;
  }

  /**
   * Sends up to so many rows, and tells whether more may follow. If it throws, an error packet may
   * follow whatever it has written.
   */
  boolean send(long most, Execution execution) {
    for (long sent = 0; sent < most && hasRow(); sent++, row++) {
      packets.begin();
      if (format == RowFormat.BINARY) {
        nullBitmap();
      }
      for (int index = 0; index < cells.length; index++) {
        if (!isNull(index)) {
          cells[index].write(row);
        } else if (format == RowFormat.TEXT) {
          packets.int1(NULL_CELL);
        }
      }
      packets.end();
      if (packets.unsentBytes() >= SEND_BYTES) {
        channel.awaitRoom(execution);
        packets.flush();
      }
    }
    return !ended;
  }

  @Override
  public void close() {
    rows.close();
  }

  private void nullBitmap() {
    packets.int1(0);
    int bits = 0;
    for (int index = 0; index < cells.length; index++) {
      int bit = (FIRST_NULL_BIT + index) % Byte.SIZE;
      bits |= isNull(index) ? 1 << bit : 0;
      if (bit == Byte.SIZE - 1 || index == cells.length - 1) {
        packets.int1(bits);
        bits = 0;
      }
    }
  }

  private boolean isNull(int column) {
    byte[] mask = nulls[column];
    return mask != null && mask[row] != 0;
  }

  private boolean hasRow() {
    while (row == blockRows && !ended) {
      Block block = rows.next();
      if (block == null) {
        ended = true;
      } else {
        turnTo(block);
      }
    }
    return !ended;
  }

  private void turnTo(Block block) {
    row = 0;
    blockRows = block.rows();
    for (int index = 0; index < cells.length; index++) {
      Type type = fields.get(index).type();
      cells[index] = Cells.of(type, kinds.get(index), block.column(index), format, packets);
      nulls[index] =
          type.bare() instanceof Type.Nothing ? allNull(blockRows) : block.column(index).nulls();
    }
  }

  private static byte[] allNull(int rows) {
    byte[] mask = new byte[rows];
    Arrays.fill(mask, (byte) 1);
    return mask;
  }
}
