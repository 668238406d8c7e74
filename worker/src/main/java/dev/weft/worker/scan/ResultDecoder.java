package dev.weft.worker.scan;

import dev.weft.block.Block;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.type.Type;
import dev.weft.ckbridge.FetchedBlock;
import dev.weft.worker.pipeline.BlockQueue;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the blocks of one statement's result into the plan's rows, on the threads that take them.
 * Safe for many threads.
 */
final class ResultDecoder {
  /**
   * Smaller pieces are cut one at a time by whoever needs them, since a block's pieces are all made
   * at once.
   */
  private static final int LEAST_PIECE_ROWS = 1024;

  /** Smaller blocks are decoded, so that they can be coalesced. */
  private static final int LEAST_FORWARDED_ROWS = 4096;

  private final List<Type> types;
  private final int pieceRows;
  private final @Nullable Consumer<ByteBuffer> forwarder;

  /** Whether a decoded block has shown that the others need no check. */
  private volatile boolean verbatim;

  /**
   * @param forwarder takes large blocks undecoded, which then give no rows here
   */
  ResultDecoder(List<Type> types, int pieceRows, @Nullable Consumer<ByteBuffer> forwarder) {
    this.types = types;
    this.pieceRows = Math.max(pieceRows, LEAST_PIECE_ROWS);
    this.forwarder = forwarder;
  }

  BlockQueue.Deferred deferred(FetchedBlock fetched) {
    return new BlockQueue.Deferred() {
      @Override
      public long bytes() {
        return fetched.bytes();
      }

      @Override
      public List<Block> decode() {
        return forward(fetched) ? List.of() : ResultDecoder.this.decode(fetched);
      }

      @Override
      public void close() {
        fetched.close();
      }
    };
  }

  List<Block> decode(FetchedBlock fetched) {
    List<NativeBlock> pieces = fetched.decode(pieceRows);
    List<Block> blocks =
        pieces.stream()
            .map(piece -> WireTypes.conform(piece.block(), piece.fields(), types))
            .toList();
    if (forwarder != null) {
      verbatim = WireTypes.alwaysConform(pieces.getFirst().fields(), types);
    }
    return blocks;
  }

  private boolean forward(FetchedBlock fetched) {
    if (forwarder == null || !verbatim || fetched.rows() < LEAST_FORWARDED_ROWS) {
      return false;
    }
    byte[] encoded = fetched.encoded();
    if (encoded != null) {
      forwarder.accept(ByteBuffer.wrap(encoded));
    }
    return encoded != null;
  }
}
