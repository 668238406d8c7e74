package dev.weft.initiator.insert;

import dev.weft.ckbridge.input.Batch;
import java.io.IOException;
import java.util.function.Consumer;

/** Where the rows of an INSERT come from. */
public interface RowSource {
  /** Hands on every row, in order, and releases what it used. */
  void read(Consumer<Batch> sink) throws IOException;
}
