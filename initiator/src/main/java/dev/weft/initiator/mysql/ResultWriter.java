package dev.weft.initiator.mysql;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.text.TextBuffer;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.initiator.port.ClientChannel;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import java.util.List;

/** Writes the answers to commands, in the form that the client asked for. */
final class ResultWriter {
  static final int IN_TRANSACTION = 1;
  static final int AUTOCOMMIT = 2;
  static final int MORE_RESULTS = 8;

  private static final int SEND_BYTES = 64 << 10;
  private static final int NULL_CELL = 0xFB;
  private static final int END_MARK = 0xFE;
  private static final int FIXED_COLUMN_BYTES = 12;

  private interface Cells {
    void write(int row);
  }

  private final ClientChannel<Packet> channel;
  private final PacketWriter packets;
  private final boolean endsWithOk;

  ResultWriter(ClientChannel<Packet> channel, PacketWriter packets, Capabilities capabilities) {
    this.channel = channel;
    this.packets = packets;
    this.endsWithOk = capabilities.has(Capabilities.DEPRECATE_EOF);
  }

  void ok(long rowsWritten, int status) {
    packets.begin().int1(0).count(rowsWritten).count(0).int2(status).int2(0).end();
  }

  /** Ends a list of rows or of columns. */
  void end(int status) {
    if (endsWithOk) {
      packets.begin().int1(END_MARK).count(0).count(0).int2(status).int2(0).end();
    } else {
      packets.begin().int1(END_MARK).int2(0).int2(status).end();
    }
  }

  void fieldList(String database, String table, List<Field> fields, int status) {
    // Each column ends with its default value.
    fields.forEach(field -> column(database, table, field).int1(NULL_CELL).end());
    end(status);
  }

  /** Streams rows. If it throws, an error packet may follow whatever it has written. */
  void rows(Result.Rows rows, int status, Execution execution) {
    List<Field> fields = rows.fields();
    Block first = rows.next();
    packets.begin().count(fields.size()).end();
    fields.forEach(field -> column("", "", field).end());
    if (!endsWithOk) {
      end(status);
    }
    for (Block block = first; block != null; block = rows.next()) {
      block(fields, block, execution);
    }
    end(status);
  }

  private PacketWriter column(String database, String table, Field field) {
    ColumnKind kind = ColumnKind.of(field.type());
    return packets
        .begin()
        .counted("def")
        .counted(database)
        .counted(table)
        .counted(table)
        .counted(field.name())
        .counted(field.name())
        .count(FIXED_COLUMN_BYTES)
        .int2(kind.collation())
        .int4(kind.length())
        .int1(kind.type())
        .int2(kind.flags())
        .int1(kind.decimals())
        .zeros(2);
  }

  private void block(List<Field> fields, Block block, Execution execution) {
    TextBuffer text = new TextBuffer();
    Cells[] cells = new Cells[fields.size()];
    byte[][] nulls = new byte[fields.size()][];
    for (int index = 0; index < cells.length; index++) {
      cells[index] = cells(fields.get(index).type().bare(), block.column(index), text);
      nulls[index] = block.column(index).nulls();
    }
    for (int row = 0; row < block.rows(); row++) {
      packets.begin();
      for (int index = 0; index < cells.length; index++) {
        if (nulls[index] != null && nulls[index][row] != 0) {
          packets.int1(NULL_CELL);
        } else {
          cells[index].write(row);
        }
      }
      packets.end();
      if (packets.unsentBytes() >= SEND_BYTES) {
        channel.awaitRoom(execution);
        packets.flush();
      }
    }
  }

  private Cells cells(Type type, Column column, TextBuffer text) {
    if (type instanceof Type.Nothing) {
      return _ -> packets.int1(NULL_CELL);
    }
    if (column instanceof DictionaryColumn(Column dictionary, int[] ids, _)) {
      Cells entries = cells(type, dictionary, text);
      return row -> entries.write(ids[row]);
    }
    if (column instanceof BytesColumn strings) {
      return row -> packets.counted(strings.data(), strings.offsets()[row], strings.length(row));
    }
    ValueFormatter formatter =
        ValueFormatter.of(type instanceof Type.Bool ? Types.UINT8 : type, column);
    Cells formatted =
        row -> {
          text.clear();
          formatter.append(row, text);
          packets.counted(text.array(), 0, text.length());
        };
    return switch (column) {
      case DoubleColumn(double[] values, _) -> row -> floating(values[row], formatted, row);
      case FloatColumn(float[] values, _) -> row -> floating(values[row], formatted, row);
      default -> formatted;
    };
  }

  /** MySQL has no such values. Java's drivers read "NaN" and "Infinity", but not "nan" or "inf". */
  private void floating(double value, Cells finite, int row) {
    if (Double.isFinite(value)) {
      finite.write(row);
    } else {
      packets.counted(Double.toString(value));
    }
  }
}
