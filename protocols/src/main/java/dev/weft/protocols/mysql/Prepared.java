package dev.weft.protocols.mysql;

import dev.weft.block.error.WeftException;
import dev.weft.sql.text.Placeholders;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A prepared statement, and what its client has sent for its next execution. */
final class Prepared {
  /** About what a placeholder and its type take of the heap. */
  private static final int SLOT_BYTES = 32;

  private final Placeholders placeholders;
  private final String database;
  private final Map<Integer, ByteArrayOutputStream> longData = new HashMap<>();
  private long longDataBytes;
  private int @Nullable [] types;
  private @Nullable WeftException longDataFailure;

  Prepared(Placeholders placeholders, String database) {
    this.placeholders = placeholders;
    this.database = database;
  }

  /** The database that it was prepared in. Its names keep that meaning after a USE. */
  String database() {
    return database;
  }

  long heldBytes() {
    return placeholders.sql().length()
        + (long) SLOT_BYTES * placeholders.slots().size()
        + longDataBytes;
  }

  void append(int slot, ByteBuffer piece) {
    if (slot >= placeholders.slots().size()) {
      throw Arguments.malformed("long data came for a parameter that the statement lacks");
    }
    if (longDataFailure == null) {
      longDataBytes += piece.remaining();
      longData
          .computeIfAbsent(slot, _ -> new ByteArrayOutputStream())
          .write(piece.array(), piece.arrayOffset() + piece.position(), piece.remaining());
    }
  }

  /** Long data has no answer, so its failure is that of the next execution. */
  void failLongData(WeftException failure) {
    forgetLongData();
    longDataFailure = failure;
  }

  void forgetLongData() {
    longData.clear();
    longDataBytes = 0;
    longDataFailure = null;
  }

  /**
   * Reads {@code [NULL bitmap][whether types follow][types: 2 each][values]}, and gives the
   * statement with those values. It uses the long data up.
   */
  String bind(Arguments input) {
    int count = placeholders.slots().size();
    try {
      byte[] nulls = input.bytes(Math.ceilDiv(count, Byte.SIZE));
      if (count > 0 && input.int1() != 0) {
        int[] sent = new int[count];
        Arrays.setAll(sent, _ -> input.int2());
        types = sent;
      }
      if (longDataFailure != null) {
        throw longDataFailure;
      }
      return placeholders.filled(
          index -> parameter(index, nulls, input).literal(placeholders.slots().get(index)));
    } finally {
      forgetLongData();
    }
  }

  private Parameter parameter(int index, byte[] nulls, Arguments input) {
    ByteArrayOutputStream pieces = longData.remove(index);
    if (pieces != null) {
      return new Parameter.Text(pieces.toByteArray());
    }
    if (((nulls[index / Byte.SIZE] >> (index % Byte.SIZE)) & 1) != 0) {
      return new Parameter.Null();
    }
    if (types == null) {
      throw Arguments.malformed("no execution has named the types of the parameters");
    }
    return Parameter.read(types[index], input);
  }
}
