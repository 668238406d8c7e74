package dev.weft.ckbridge.embedded;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.FetchedBlock;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.ReadCounts;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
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
      decode(chdb.open(connection.start(chdb.query, sql, "Native")));
    }
  }

  @Override
  public @Nullable Block next() {
    while (decoded.isEmpty()) {
      EngineBlock taken = take();
      if (taken == null) {
        return null;
      }
      decode(taken);
    }
    NativeBlock next = decoded.remove();
    fields = next.fields();
    return next.block();
  }

  @Override
  public @Nullable FetchedBlock fetch() {
    while (decoded.isEmpty()) {
      EngineBlock taken = take();
      if (taken == null || taken.rows() > 0) {
        return taken;
      }
      decode(taken);
    }
    return new FetchedBlock.Decoded(decoded.remove());
  }

  @Override
  public byte @Nullable [] nextEncoded() {
    NativeBlock whole = decoded.poll();
    if (whole != null) {
      return NativeWriter.toBytes(whole.fields(), whole.block());
    }
    try (EngineBlock taken = take()) {
      return taken == null ? null : taken.encoded();
    }
  }

  /** The engine's next result, which is exactly one block; or null after the last. */
  private @Nullable EngineBlock take() {
    Queue<EngineBlock> taken = new ArrayDeque<>(1);
    try {
      if (stream != null) {
        lease.run(() -> fetchInto(taken));
      }
      return taken.poll();
    } finally {
      // A call that was cancelled meanwhile fails although it has a result.
      taken.forEach(EngineBlock::close);
    }
  }

  private void fetchInto(Queue<EngineBlock> taken) {
    Object result = chdb.fetch.call(connection.handle(), requireNonNull(stream));
    read = read.plus(chdb.read(result));
    EngineBlock block;
    try {
      block = chdb.open(result);
    } catch (WeftException failure) {
      read = read.max(connection.lastRead());
      throw failure;
    }
    if (block.bytes() > 0) {
      taken.add(block);
    } else {
      block.close();
      stream = null;
      read = read.max(connection.lastRead());
      lease.markReusable();
    }
  }

  private void decode(EngineBlock block) {
    try (block) {
      decoded.addAll(block.decode(Integer.MAX_VALUE));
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
