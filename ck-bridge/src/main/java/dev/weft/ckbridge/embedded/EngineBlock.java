package dev.weft.ckbridge.embedded;

import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeReader;
import dev.weft.ckbridge.FetchedBlock;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A Native block in the engine's memory, which its result owns. */
record EngineBlock(Chdb chdb, Object result, ByteBuffer buffer) implements FetchedBlock {
  @Override
  public int rows() {
    return NativeReader.rows(buffer);
  }

  @Override
  public long bytes() {
    return buffer.remaining();
  }

  @Override
  public List<NativeBlock> decode(int mostRows) {
    List<NativeBlock> pieces = new ArrayList<>();
    for (ByteBuffer unread = buffer.duplicate(); unread.hasRemaining(); ) {
      pieces.addAll(NativeReader.readInPieces(unread, mostRows));
    }
    pieces.removeIf(piece -> piece.block().rows() == 0);
    return pieces;
  }

  @Override
  public byte[] encoded() {
    byte[] copy = new byte[buffer.remaining()];
    buffer.get(buffer.position(), copy);
    return copy;
  }

  @Override
  public void close() {
    chdb.destroyResult.call(result);
  }
}
