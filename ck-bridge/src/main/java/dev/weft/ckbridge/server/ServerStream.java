package dev.weft.ckbridge.server;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.plan.message.ReadCounts;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A query's blocks, decoded from the response as it comes. */
final class ServerStream implements BlockStream {
  private final ServerCall call;
  private final ResponseBody body;
  private final NativeReader reader;
  private final boolean readsAll;
  private List<Field> fields = List.of();

  /**
   * @param readsAll whether the statement reads all the rows that it selects from its tables
   */
  ServerStream(ServerCall call, ResponseBody body, boolean readsAll) {
    this.readsAll = readsAll;
    this.call = call;
    this.body = body;
    reader = new NativeReader(body);
  }

  @Override
  public @Nullable Block next() {
    return call.run(this::decode).orElse(null);
  }

  private Optional<Block> decode() {
    try {
      for (NativeBlock next = reader.next(); next != null; next = reader.next()) {
        if (next.block().rows() > 0) {
          fields = next.fields();
          return Optional.of(next.block());
        }
      }
      return Optional.empty();
    } catch (WeftException failure) {
      throw body.explain(failure);
    }
  }

  /** Copies the raw result, and returns what the server has read. */
  ReadCounts copyTo(OutputStream output) {
    call.run(() -> body.transferTo(output));
    return read();
  }

  /** Reads the raw result, and gives -1 at its end. */
  int readRaw(byte[] buffer) {
    return call.run(() -> body.read(buffer));
  }

  WeftException explain(WeftException undecodable) {
    return body.explain(undecodable);
  }

  @Override
  public List<Field> fields() {
    return fields;
  }

  @Override
  public ReadCounts read() {
    return readsAll && body.ended() ? body.countsAtEnd() : body.counts();
  }

  @Override
  public void close() {
    if (!body.ended()) {
      call.kill();
    }
    body.close();
    call.close();
  }
}
