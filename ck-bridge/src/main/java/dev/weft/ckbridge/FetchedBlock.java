package dev.weft.ckbridge;

import dev.weft.block.codec.NativeBlock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A block that was taken from a stream, and that any one thread may decode later, also after the
 * stream is closed. It may hold the engine's memory, so it must be closed exactly once.
 */
public interface FetchedBlock extends AutoCloseable {
  int rows();

  /** The memory that it holds. */
  long bytes();

  /** The rows, in pieces of at most {@code mostRows} if that takes no further copy. */
  List<NativeBlock> decode(int mostRows);

  /** A copy of the block in the Native format; or null if it is already decoded. */
  byte @Nullable [] encoded();

  @Override
  void close();

  /** A block that its stream had to decode. */
  record Decoded(NativeBlock decoded) implements FetchedBlock {
    @Override
    public int rows() {
      return decoded.block().rows();
    }

    @Override
    public long bytes() {
      return decoded.block().bytes();
    }

    @Override
    public List<NativeBlock> decode(int mostRows) {
      return List.of(decoded);
    }

    @Override
    public byte @Nullable [] encoded() {
      return null;
    }

    @Override
    public void close() {}
  }
}
