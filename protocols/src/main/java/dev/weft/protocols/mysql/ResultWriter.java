package dev.weft.protocols.mysql;

import com.google.common.collect.Streams;
import dev.weft.block.Field;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.protocols.port.ClientChannel;
import java.util.List;

/** Writes the answers to commands, in the form that the client asked for. */
final class ResultWriter {
  static final int IN_TRANSACTION = 1;
  static final int AUTOCOMMIT = 2;
  static final int MORE_RESULTS = 8;
  static final int CURSOR_EXISTS = 64;
  static final int LAST_ROW_SENT = 128;

  private static final int END_MARK = 0xFE;
  private static final int FIXED_COLUMN_BYTES = 12;

  /** The answer to PREPARE counts them in two bytes. */
  private static final int MOST_PREPARED_COLUMNS = 0xFFFF;

  private final ClientChannel<Packet> channel;
  private final PacketWriter packets;
  private final boolean endsWithOk;
  private final boolean countsMatches;

  ResultWriter(ClientChannel<Packet> channel, PacketWriter packets, Capabilities capabilities) {
    this.channel = channel;
    this.packets = packets;
    this.countsMatches = capabilities.has(Capabilities.FOUND_ROWS);
    this.endsWithOk = capabilities.has(Capabilities.DEPRECATE_EOF);
  }

  void ok(long rowsWritten, int status) {
    ok(rowsWritten, 0, status);
  }

  private void ok(long rowsWritten, long insertId, int status) {
    packets.begin().int1(0).count(rowsWritten).count(insertId).int2(status).int2(0).end();
  }

  /** Ends a list of columns. */
  void end(int status) {
    end(status, 0);
  }

  /** Ends a query's rows. */
  void end(int status, Execution execution) {
    end(status, execution.warning().isPresent() ? 1 : 0);
  }

  private void end(int status, int warnings) {
    if (endsWithOk) {
      packets.begin().int1(END_MARK).count(0).count(0).int2(status).int2(warnings).end();
    } else {
      packets.begin().int1(END_MARK).int2(warnings).int2(status).end();
    }
  }

  void fieldList(String database, String table, List<Field> fields, int status) {
    // Each column ends with its default value.
    fields.forEach(
        field ->
            column(database, table, field, ColumnKind.of(field.type(), RowFormat.TEXT))
                .int1(RowStream.NULL_CELL)
                .end());
    end(status);
  }

  void prepared(int id, Signature signature, int status) {
    List<Field> columns =
        signature.columns().size() > MOST_PREPARED_COLUMNS ? List.of() : signature.columns();
    int parameters = signature.parameters().size();
    packets.begin().int1(0).int4(id).int2(columns.size()).int2(parameters).zeros(3).end();
    for (List<Field> fields : List.of(signature.parameters(), columns)) {
      columns(
          fields,
          fields.stream().map(field -> ColumnKind.of(field.type(), RowFormat.BINARY)).toList(),
          status);
    }
  }

  /** Sends a whole result, and closes it. If it throws, an error packet may follow. */
  void result(Result result, RowFormat format, int status, Execution execution) {
    switch (result) {
      case Result.Done(long written, long matched, long insertId) ->
          ok(countsMatches ? matched : written, insertId, status);
      case Result.Rows rows -> {
        try (RowStream stream = stream(rows, format)) {
          header(stream, status);
          stream.send(Long.MAX_VALUE, execution);
        }
        end(status, execution);
      }
    }
  }

  /** It takes over the closing of the rows, also if it throws. */
  RowStream stream(Result.Rows rows, RowFormat format) {
    try {
      return new RowStream(rows, format, channel, packets);
    } catch (RuntimeException | Error failure) {
      rows.close();
      throw failure;
    }
  }

  /** Describes rows that the client will fetch. The columns have an ending in both styles. */
  void cursor(RowStream stream, int status) {
    header(stream, status | CURSOR_EXISTS);
    if (endsWithOk) {
      end(status | CURSOR_EXISTS);
    }
  }

  private void header(RowStream stream, int status) {
    packets.begin().count(stream.fields().size()).end();
    columns(stream.fields(), stream.kinds(), status);
  }

  private void columns(List<Field> fields, List<ColumnKind> kinds, int status) {
    Streams.forEachPair(
        fields.stream(), kinds.stream(), (field, kind) -> column("", "", field, kind).end());
    if (!endsWithOk && !fields.isEmpty()) {
      end(status);
    }
  }

  private PacketWriter column(String database, String table, Field field, ColumnKind kind) {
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
}
