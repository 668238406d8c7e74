package dev.weft.ckbridge.embedded;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.InsertStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** An INSERT through the engine's streaming API. */
final class EmbeddedInsert implements InsertStream {
  private final ConnectionLease lease;
  private final Chdb chdb;
  private Object stream = MemorySegment.NULL;
  private boolean ended;

  EmbeddedInsert(ConnectionLease lease, String head, String format) {
    this.lease = lease;
    chdb = lease.connection().chdb();
    lease.run(
        () -> {
          stream = lease.connection().start(chdb.insert, head, format);
          lease.onClose(this::free);
          Chdb.throwIfError(chdb.insertError.call(stream));
        });
  }

  /** Creates and fills a table that only the lease's connection sees. */
  static void load(ConnectionLease lease, EngineCall.TemporaryTable table) {
    lease.run(() -> lease.connection().execute(EngineSql.create(table)));
    if (table.blocks().isEmpty()) {
      return;
    }
    EmbeddedInsert insert =
        new EmbeddedInsert(lease, "INSERT INTO " + SqlText.identifier(table.name()), "Native");
    table.blocks().forEach(block -> insert.write(ClickHouseForm.encode(table.fields(), block)));
    lease.run(insert::end);
  }

  @Override
  public void write(ByteBuffer data) {
    if (data.hasRemaining()) {
      lease.run(() -> append(data));
    }
  }

  private void append(ByteBuffer data) {
    requireUnfinished();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = MemorySegment.ofBuffer(data);
      MemorySegment offHeap =
          bytes.isNative()
              ? bytes
              : arena.allocateFrom(JAVA_BYTE, bytes, JAVA_BYTE, 0, bytes.byteSize());
      if ((int) chdb.append.call(stream, offHeap, offHeap.byteSize()) != 0) {
        Chdb.throwIfError(chdb.insertError.call(stream));
        throw new WeftException(ErrorCode.ENGINE_ERROR, "ClickHouse refused the INSERT's data");
      }
    }
    data.position(data.limit());
  }

  @Override
  public void finish() {
    lease.run(this::end);
    lease.markReusable();
  }

  private void end() {
    requireUnfinished();
    ended = true;
    try {
      chdb.check(chdb.finishInsert.call(stream));
    } finally {
      free();
      lease.onClose(() -> {});
    }
  }

  private void requireUnfinished() {
    if (ended) {
      throw new IllegalStateException("The INSERT has ended");
    }
  }

  private void free() {
    if (!ended) {
      chdb.cancelInsert.call(stream);
    }
    chdb.destroyInsert.call(stream);
  }

  @Override
  public void close() {
    lease.close();
  }
}
