package dev.weft.ckbridge.embedded;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.ReadCounts;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A query's blocks, each decoded straight from the engine's memory. */
final class EmbeddedStream implements BlockStream, LocalEngine.EncodedBlocks {
  private static final String NOT_STREAMABLE = "Streaming query is not supported";

  private final ConnectionLease lease;
  private final Connection connection;
  private final Chdb chdb;
  private final Queue<NativeBlock> decoded = new ArrayDeque<>();
  private List<Field> fields = List.of();
  private ReadCounts read = ReadCounts.NONE;

  /** The engine's stream, until it has ended. */
  private @Nullable Object stream;

  EmbeddedStream(ConnectionLease lease, String sql) {
    this.lease = lease;
    connection = lease.connection();
    chdb = connection.chdb();
    lease.run(() -> open(lease.resolve(sql)));
  }

  private void open(String sql) {
    Object opened = connection.start(chdb.streamQuery, sql, "Native");
    lease.onClose(
        () -> {
          if (stream != null) {
            chdb.cancelStream.call(connection.handle(), opened);
          }
          chdb.destroyResult.call(opened);
        });
    try {
      Chdb.throwIfError(chdb.resultError.call(opened));
      stream = opened;
    } catch (WeftException refused) {
      if (!refused.getMessage().startsWith(NOT_STREAMABLE)) {
        throw refused;
      }
      // DESCRIBE, SHOW and EXPLAIN come only whole.
      chdb.consume(connection.start(chdb.query, sql, "Native"), bytes -> take(bytes, this::decode));
    }
  }

  @Override
  public @Nullable Block next() {
    while (decoded.isEmpty() && stream != null) {
      lease.run(() -> fetch(this::decode));
    }
    NativeBlock next = decoded.poll();
    if (next == null) {
      return null;
    }
    fields = next.fields();
    return next.block();
  }

  /** Like {@link #next}, without decoding. Each fetch is exactly one block. */
  @Override
  public byte @Nullable [] nextEncoded() {
    NativeBlock whole = decoded.poll();
    if (whole != null) {
      return NativeWriter.toBytes(whole.fields(), whole.block());
    }
    List<byte[]> fetched = new ArrayList<>();
    if (stream != null) {
      lease.run(
          () ->
              fetch(
                  bytes -> {
                    fetched.add(new byte[bytes.remaining()]);
                    bytes.get(fetched.getFirst());
                  }));
    }
    return fetched.isEmpty() ? null : fetched.getFirst();
  }

  private void fetch(Consumer<ByteBuffer> reader) {
    Object result = chdb.fetch.call(connection.handle(), requireNonNull(stream));
    read =
        read.plus(
            new ReadCounts((long) chdb.rowsRead.call(result), (long) chdb.bytesRead.call(result)));
    if (!chdb.consume(result, bytes -> take(bytes, reader))) {
      stream = null;
      lease.markReusable();
    }
  }

  private static boolean take(ByteBuffer bytes, Consumer<ByteBuffer> reader) {
    boolean any = bytes.hasRemaining();
    if (any) {
      reader.accept(bytes);
    }
    return any;
  }

  private void decode(ByteBuffer bytes) {
    while (bytes.hasRemaining()) {
      NativeBlock block = NativeReader.read(bytes);
      if (block.block().rows() > 0) {
        decoded.add(block);
      }
    }
  }

  @Override
  public List<Field> fields() {
    return fields;
  }

  @Override
  public ReadCounts read() {
    return read;
  }

  @Override
  public void close() {
    lease.close();
  }
}
